#include "list.h"

/* The RDP holds two pieces, so a third is free to be written. Each lies over the lower half of the
 * cache, and so never pushes out the top of the stack, which lies over the upper half. */
enum { PIECES = 3, STRIDE = CACHE_BYTES / sizeof(uint64_t), PIECE = STRIDE / 2 };

static uint64_t *pieces, *start;
uint64_t *list_next, *list_end;

static void take_next_piece(void) {
    start += STRIDE;
    if (start == pieces + PIECES * STRIDE) start = pieces;
    list_next = start;
    list_end = start + PIECE;
}

void list_start(void) {
    const uint32_t memory = physical(allocate((PIECES + 1) * CACHE_BYTES));
    pieces = start = cached((memory + CACHE_BYTES - 1) / CACHE_BYTES * CACHE_BYTES);
    take_next_piece();
}

void list_send(void) {
    queue_rdp(start, list_next);
    take_next_piece();
}

void list_finish(void) {
    finish_rdp(start, list_next);
    take_next_piece();
}
