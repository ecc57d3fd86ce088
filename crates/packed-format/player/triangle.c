/* Most of a frame is spent here. The rest of the player has no room to be built so. */
#pragma GCC optimize("O3")

#include "triangle.h"

#include "list.h"

enum { SHADED_TRIANGLE = 0x0d, TEXTURED_TRIANGLE = 0x0f, LONG_EDGE_ON_LEFT = 1 << 23 };
enum { EDGE_WORDS = 4, BLOCK_WORDS = 8, DEPTH_WORDS = 2 };
/* A triangle is a sliver if it is thinner than one part in this many of a pixel. */
enum { SLIVER = 8 };

/* An attribute at the first row, and its slopes across, along the long edge, and down. */
typedef struct {
    uint64_t start, across, along, down;
} slopes;

/* For each slope, the weights of an attribute's changes from the top corner to the middle one and
 * to the bottom one. They have 24 bits of fraction. */
typedef struct {
    int64_t across[2], down[2], along[2], start[2];
} gradient;

static inline int magnitude(int value) { return value < 0 ? -value : value; }

/* 2 to the 30th over a height. A division takes as long as fifty instructions. */
static inline int32_t inverse_height(const screen_corner *from, const screen_corner *to) {
#define FOUR(n) (1 << 30) / (n), (1 << 30) / (n + 1), (1 << 30) / (n + 2), (1 << 30) / (n + 3)
#define SIXTEEN(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12)
    static const int32_t small[] = {0, SIXTEEN(1), SIXTEEN(17), SIXTEEN(33), SIXTEEN(49)};
    const int32_t height = to->y - from->y;
    return height <= 64 ? small[height] : (1 << 30) / height;
}

/* An edge's change of x in a quarter of a row, in 16.16. The RDP drops the lowest bit. */
static inline int32_t edge_step(const screen_corner *from, const screen_corner *to) {
    const int64_t run = (to->x - from->x) * (65536 / X_STEPS);
    return (int32_t)(run * inverse_height(from, to) >> 30) & ~1;
}

static inline uint64_t halves(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

/* Whole steps from a corner give an edge the same x in both of its triangles, whichever of their
 * three edges it is. So no pixel falls between them. */
static inline void put_edges(uint64_t *words, const screen_corner *a, const screen_corner *b,
                             const screen_corner *c) {
    const int32_t lower = edge_step(b, c), whole = edge_step(a, c), upper = edge_step(a, b);
    const int32_t top_x = a->x * (65536 / X_STEPS), above = a->y & 3;
    words[1] = halves(b->x * (65536 / X_STEPS), 4 * lower);
    words[2] = halves(top_x - above * whole, 4 * whole);
    words[3] = halves(top_x - above * upper, 4 * upper);
}

static inline int64_t weight(float value) { return (int64_t)(value * 16777216.0f); }

/* Across a sliver, slopes are too steep for the RDP's numbers, and would leave specks of wrong
 * colour and depth. So its attributes change only along its longest edge. */
static gradient sliver_gradient(const screen_corner *a, const screen_corner *b,
                                const screen_corner *c) {
    const screen_corner *corners[3] = {a, b, c};
    float x = 0.0f, y = 0.0f, longest = 0.0f;
    int from = 0;
    for (int at = 0; at < 3; at++) {
        const screen_corner *next = corners[(at + 1) % 3];
        const float run = (float)(next->x - corners[at]->x) / X_STEPS;
        const float rise = (float)(next->y - corners[at]->y) / Y_STEPS;
        const float square = run * run + rise * rise;
        if (square > longest) x = run, y = rise, longest = square, from = at;
    }
    const float across = x / longest, down = y / longest;
    const float slope = (float)(c->x - a->x) * Y_STEPS / X_STEPS / (float)(c->y - a->y);
    const float along = down + across * slope;
    const float start = across * (float)(a->x - corners[from]->x) / X_STEPS +
                        down * (float)(a->y - corners[from]->y) / Y_STEPS;
    gradient of;
    for (int at = 0; at < 2; at++) {
        const int is_start = from == at + 1, is_end = from == at;
        const float sign = (float)(is_end - is_start);
        of.across[at] = weight(sign * across);
        of.down[at] = weight(sign * down);
        of.along[at] = weight(sign * along);
        of.start[at] = weight(sign * start + (float)is_start) - (a->y & 3) * (of.along[at] >> 2);
    }
    return of;
}

static inline gradient plane_gradient(const screen_corner *a, const screen_corner *b,
                                      const screen_corner *c, int32_t area) {
    const int64_t inverse = (int64_t)(0x1p44f / (float)area);
    const int64_t across = inverse * X_STEPS, down = inverse * Y_STEPS;
    const int64_t along = inverse_height(a, c) >> 4;
    return (gradient){{(c->y - a->y) * across >> 20, (a->y - b->y) * across >> 20},
                      {(a->x - c->x) * down >> 20, (b->x - a->x) * down >> 20},
                      {0, along},
                      {0, -(a->y & 3) * (int32_t)(along >> 2)}};
}

static inline uint64_t weigh(const int64_t weights[2], uint64_t near, uint64_t far) {
    return near * (uint64_t)((weights[0] + 128) >> 8) + far * (uint64_t)((weights[1] + 128) >> 8);
}

/* Of two attributes, each in 16.16. They start half a step up, so that no colour goes below 0. */
static inline slopes slopes_of(const gradient *of, uint64_t top, uint64_t middle, uint64_t bottom) {
    const uint64_t near = middle - top, far = bottom - top;
    return (slopes){(top << 16) + two(0x8000, 0x8000) + weigh(of->start, near, far),
                    weigh(of->across, near, far), weigh(of->along, near, far),
                    weigh(of->down, near, far)};
}

/* In a block of four attributes, whole parts and fractions lie apart. */
static inline void put_four(uint64_t *words, uint64_t first_third, uint64_t second_fourth) {
    const uint64_t wholes = 0xffff0000ffff0000u;
    words[0] = (first_third & wholes) | (second_fourth & wholes) >> 16;
    words[2] = (first_third << 16 & wholes) | (second_fourth & ~wholes);
}

static inline void put_block(uint64_t *block, slopes first_third, slopes second_fourth) {
    put_four(block, first_third.start, second_fourth.start);
    put_four(block + 1, first_third.across, second_fourth.across);
    put_four(block + 4, first_third.along, second_fourth.along);
    put_four(block + 5, first_third.down, second_fourth.down);
}

/* Depth needs all of the weights' bits. */
static inline uint32_t weigh_depth(const int64_t weights[2], int64_t near, int64_t far) {
    return (uint32_t)((uint64_t)(near * weights[0] + far * weights[1]) / (256 * DEPTH_STEPS));
}

/* Compiled once for planes, whose zeros then cost nothing, and once for slivers. */
__attribute__((always_inline)) static inline void
put_attributes(uint64_t *words, const gradient *of, const screen_corner *a, const screen_corner *b,
               const screen_corner *c, int textured) {
    put_block(words, slopes_of(of, a->red_blue, b->red_blue, c->red_blue),
              slopes_of(of, a->green_alpha, b->green_alpha, c->green_alpha));
    words += BLOCK_WORDS;
    if (textured) {
        /* The third, W, is not used without perspective. */
        const slopes st = slopes_of(of, a->s_t, b->s_t, c->s_t);
        put_block(words, st,
                  (slopes){st.start << 32, st.across << 32, st.along << 32, st.down << 32});
        words += BLOCK_WORDS;
    }
    const int32_t near = b->depth - a->depth, far = c->depth - a->depth;
    const uint32_t top = (uint32_t)a->depth * (65536 / DEPTH_STEPS);
    words[0] = halves(top + weigh_depth(of->start, near, far), weigh_depth(of->across, near, far));
    words[1] = halves(weigh_depth(of->along, near, far), weigh_depth(of->down, near, far));
}

__attribute__((noinline)) static void put_sliver(uint64_t *words, const screen_corner *a,
                                                 const screen_corner *b, const screen_corner *c,
                                                 int textured) {
    const gradient of = sliver_gradient(a, b, c);
    put_attributes(words, &of, a, b, c, textured);
}

void draw_triangle(const screen_corner *a, const screen_corner *b, const screen_corner *c,
                   int textured) {
    const screen_corner *other;
    if (b->y < a->y) other = a, a = b, b = other;
    if (c->y < b->y) other = b, b = c, c = other;
    if (b->y < a->y) other = a, a = b, b = other;
    const int32_t area = signed_area(a, b, c);
    if (area == 0) return;

    uint64_t *words = textured ? list_append(EDGE_WORDS + 2 * BLOCK_WORDS + DEPTH_WORDS)
                               : list_append(EDGE_WORDS + BLOCK_WORDS + DEPTH_WORDS);
    const uint32_t code = textured ? TEXTURED_TRIANGLE : SHADED_TRIANGLE;
    words[0] = halves(code << 24 | (area > 0 ? LONG_EDGE_ON_LEFT : 0) | (c->y & 0x3fff),
                      (b->y & 0x3fff) << 16 | (a->y & 0x3fff));
    put_edges(words, a, b, c);
    words += EDGE_WORDS;

    /* Its width and height, in the area's units. */
    const int run = magnitude(b->x - a->x) + magnitude(c->x - b->x) + magnitude(c->x - a->x);
    const int size = run * Y_STEPS / 2 + (c->y - a->y) * X_STEPS;
    if (SLIVER * magnitude(area) < size) {
        put_sliver(words, a, b, c, textured);
    } else {
        const gradient of = plane_gradient(a, b, c, area);
        put_attributes(words, &of, a, b, c, textured);
    }
}
