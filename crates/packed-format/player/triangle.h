/* Turns three corners into the RDP's command for a triangle. */
#ifndef TRIANGLE_H
#define TRIANGLE_H

#include <stdint.h>

/* The steps of x and y in a pixel, and of depth in one of the RDP's units. */
enum { X_STEPS = 16, Y_STEPS = 4, DEPTH_STEPS = 16 };
/* A corner is within so many pixels of the screen's middle. */
enum { GUARD = 800 };

typedef struct {
    int16_t x, y;
    int32_t depth;
    /* Each holds two numbers, so that one multiplication does for both. Colours go to 255, and S
     * and T are in 32nds of a texel. */
    uint64_t red_blue, green_alpha, s_t;
} screen_corner;

static inline uint64_t two(int32_t first, int32_t second) {
    return ((uint64_t)first << 32) + (uint64_t)second;
}

/* Twice the area, which is below zero if the corners go counter-clockwise. */
static inline int32_t signed_area(const screen_corner *a, const screen_corner *b,
                                  const screen_corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

void draw_triangle(const screen_corner *a, const screen_corner *b, const screen_corner *c,
                   int textured);

#endif
