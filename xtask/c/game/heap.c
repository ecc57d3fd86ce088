/* Prints what the heap grows by in snw_t3d_load and in snw_t3d_create:  heap FILE.snw BUFFERS
 *
 * Blocks grow as we read libdragon's source. memalign and free are renamed to those below. */
#include <assert.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "sinew_t3d.h"

enum { FIRST_CHUNK = 64, LARGEST_CHUNK = 8192, LONGEST_COMMAND = 16, MOST_BYTES = 1 << 20 };

static size_t heap;
static int chunk, used;
static bool has_rdp_chunk;

void *counted_memalign(size_t alignment, size_t bytes) {
    void *memory = aligned_alloc(alignment, bytes);
    heap += malloc_usable_size(memory);
    return memory;
}

void counted_free(void *memory) { heap -= malloc_usable_size(memory); }

void assertf(bool holds, const char *format, ...) { assert(holds && format); }

void *asset_load(const char *path, int *size) {
    static uint64_t bytes[MOST_BYTES / 8];
    FILE *file = fopen(path, "rb");
    assert(file);
    *size = (int)fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    heap += (size_t)*size;
    return bytes;
}

static void start_chunk(int words) {
    chunk = words, used = 0;
    heap += 4 * (size_t)words;
}

void rspq_block_begin(void) {
    start_chunk(FIRST_CHUNK);
    has_rdp_chunk = false;
}

rspq_block_t *rspq_block_end(void) { return NULL; }

void record_words(int count) {
    used += count;
    if (used > chunk - LONGEST_COMMAND) start_chunk(chunk < LARGEST_CHUNK ? 2 * chunk : chunk);
}

void record_rdp_command(void) {
    if (!has_rdp_chunk) heap += 4 * FIRST_CHUNK;
    has_rdp_chunk = true;
}

int main(int argc, char **argv) {
    static snw_t3d_model model;
    static snw_t3d_character character;
    if (argc != 3 || snw_t3d_load(&model, argv[1], SNW_T3D_OWN_UNITS)) return 1;
    const size_t shared = heap;
    snw_t3d_create(&character, &model, atoi(argv[2]));
    printf("%zu %zu\n", shared, heap - shared);
    return 0;
}
