#include "rdp.h"

#include "machine.h"

enum {
    SHADED_TRIANGLE = 0x0d,
    TEXTURED_TRIANGLE = 0x0f,
    SYNC_LOAD = 0x26,
    SYNC_PIPE = 0x27,
    SYNC_TILE = 0x28,
    SYNC_FULL = 0x29,
    SCISSOR = 0x2d,
    OTHER_MODES = 0x2f,
    LOAD_PALETTE = 0x30,
    TILE_SIZE = 0x32,
    LOAD_TILE = 0x34,
    TILE = 0x35,
    RECTANGLE = 0x36,
    FILL_COLOR = 0x37,
    BLEND_COLOR = 0x39,
    PRIMITIVE_COLOR = 0x3a,
    COMBINE = 0x3c,
    TEXTURE_IMAGE = 0x3d,
    DEPTH_IMAGE = 0x3e,
    COLOR_IMAGE = 0x3f
};
/* A format and a size of texel, as the image and tile commands have them. */
enum { RGBA16 = 2 << 19, RGBA32 = 3 << 19, CI4 = 2 << 21, CI8 = 2 << 21 | 1 << 19 };
/* Of the other modes. */
enum {
    FILL_MODE = 3 << 20,
    USE_PALETTE = 1 << 15,
    FILTER = 1 << 13 | 3 << 10,
    NO_ALPHA_DITHER = 3 << 4
};
enum { LOADING_TILE = 7 << 24, PALETTE_ADDRESS = 256 };
/* In RGBA16. The background is that of `sinew render`. */
enum { BACKGROUND = 0xf7bb, INK = 0x294b, FARTHEST = 0xfffc };

static uint32_t *command(uint32_t *list, uint32_t code, uint32_t high, uint32_t low) {
    list[0] = code << 24 | high;
    list[1] = low;
    return list + 2;
}

/* A pair of coordinates in quarters of a pixel. */
static uint32_t pair(int x, int y) { return (uint32_t)(x << 14 | y << 2); }

uint32_t *rdp_rectangle(uint32_t *list, int x, int y, int width, int height) {
    return command(list, RECTANGLE, pair(x + width - 1, y + height - 1), pair(x, y));
}

static uint32_t *fill_with(uint32_t *list, uint32_t color) {
    list = command(list, SYNC_PIPE, 0, 0);
    list = command(list, OTHER_MODES, FILL_MODE, 0);
    return command(list, FILL_COLOR, 0, color << 16 | color);
}

uint32_t *rdp_ink(uint32_t *list) { return fill_with(list, INK); }

uint32_t *rdp_clear(uint32_t *list, uint32_t frame_buffer, uint32_t depth_buffer) {
    list = command(list, SCISSOR, 0, pair(WIDTH, HEIGHT));
    list = command(list, DEPTH_IMAGE, 0, depth_buffer);
    for (int depth = 1; depth >= 0; depth--) {
        list = fill_with(list, depth ? FARTHEST : BACKGROUND);
        list =
            command(list, COLOR_IMAGE, RGBA16 | (WIDTH - 1), depth ? depth_buffer : frame_buffer);
        list = rdp_rectangle(list, 0, 0, WIDTH, HEIGHT);
    }
    return list;
}

static uint32_t log2_of(int side) {
    uint32_t power = 0;
    while (side >> power > 1) power++;
    return power;
}

uint32_t *rdp_texture(uint32_t *list, const snw_texture *texture) {
    const int paletted = texture->bits == 4;
    /* Four-bit texels are loaded in pairs. RGBA32 lies in two halves of the memory, at 16 bits
     * each. */
    const int width = paletted ? texture->width / 2 : texture->width;
    const uint32_t loaded_as = paletted ? CI8 : texture->bits == 16 ? RGBA16 : RGBA32;
    const uint32_t row = (uint32_t)((paletted ? width : 2 * width) + 7) / 8 << 9;
    list = command(list, SYNC_PIPE, 0, 0);
    if (paletted) {
        list = command(list, TEXTURE_IMAGE, RGBA16, physical(texture->palette));
        list = command(list, TILE, PALETTE_ADDRESS, LOADING_TILE);
        list = command(list, LOAD_PALETTE, 0, LOADING_TILE | pair(15, 0));
        list = command(list, SYNC_TILE, 0, 0);
    }
    list =
        command(list, TEXTURE_IMAGE, loaded_as | (uint32_t)(width - 1), physical(texture->texels));
    list = command(list, TILE, loaded_as | row, LOADING_TILE);
    list = command(list, SYNC_LOAD, 0, 0);
    list = command(list, LOAD_TILE, 0, LOADING_TILE | pair(width - 1, texture->height - 1));
    list = command(list, TILE, (paletted ? CI4 : loaded_as) | row,
                   log2_of(texture->height) << 14 | log2_of(texture->width) << 4);
    return command(list, TILE_SIZE, 0, pair(texture->width - 1, texture->height - 1));
}

uint32_t *rdp_material(uint32_t *list, const snw_material *material, int paletted) {
    /* Each tests depth. A cut-out also compares alpha with the blend colour's, and a translucent
     * surface is mixed with what lies behind it. */
    static const uint32_t blending[] = {0x00552230, 0x00550231, 0x00504a50};
    const int textured = material->texture >= 0;
    list = command(list, SYNC_PIPE, 0, 0);
    list = command(list, OTHER_MODES, FILTER | NO_ALPHA_DITHER | (paletted ? USE_PALETTE : 0),
                   blending[material->coverage]);
    list = command(list, BLEND_COLOR, 0, 128);
    list = command(list, PRIMITIVE_COLOR, 0, material->color[3]);
    /* The colour is the texel times the shade, and the alpha the texel's times the primitive's. */
    return textured ? command(list, COMBINE, 0x121624, 0xff2fffff)
                    : command(list, COMBINE, 0xffffff, 0xfffe773b);
}

/* What turns the change of a value along two edges into its slopes. */
typedef struct {
    float across[2], down[2], along, to_first_row;
} plane;

/* A value at the first row, and its slopes across, along the long edge, and down. */
static inline void slopes(const plane *of, float top, float middle, float bottom, int32_t out[4]) {
    const float near = middle - top, far = bottom - top;
    const float across = near * of->across[0] + far * of->across[1],
                down = near * of->down[0] + far * of->down[1];
    const float along = far * of->along;
    /* The processor traps on a number that does not fit. A triangle that thin hardly shows. */
    if (__builtin_fabsf(across) + __builtin_fabsf(down) + __builtin_fabsf(along) > 2e9f) {
        out[0] = (int32_t)top;
        out[1] = out[2] = out[3] = 0;
        return;
    }
    out[0] = (int32_t)top + (int32_t)(along * of->to_first_row);
    out[1] = (int32_t)across;
    out[2] = (int32_t)along;
    out[3] = (int32_t)down;
}

/* Two values of a block of colours or texture coordinates, whose whole parts and fractions lie
 * apart. */
static inline void put_two(uint32_t *block, const int32_t first[4], const int32_t second[4]) {
    static const int places[4] = {0, 2, 8, 10};
    for (int at = 0; at < 4; at++) {
        block[places[at]] = ((uint32_t)first[at] & 0xffff0000u) | (uint32_t)second[at] >> 16;
        block[places[at] + 4] = (uint32_t)first[at] << 16 | ((uint32_t)second[at] & 0xffffu);
    }
}

static inline float inverse(float height) { return height > 0.0f ? 1.0f / height : 0.0f; }

/* Coordinates are within 1,000 pixels of the screen, and each y is a multiple of a quarter. */
uint32_t *rdp_triangle(uint32_t *list, const rdp_corner *a, const rdp_corner *b,
                       const rdp_corner *c, int textured) {
    static const int32_t nothing[4], opaque[4] = {255 << 16};
    const rdp_corner *other;
    if (b->y < a->y) other = a, a = b, b = other;
    if (c->y < b->y) other = b, b = c, c = other;
    if (b->y < a->y) other = a, a = b, b = other;
    const float far_x = c->x - a->x, far_y = c->y - a->y, near_x = b->x - a->x,
                near_y = b->y - a->y;
    const float area = far_x * near_y - far_y * near_x;
    if (__builtin_fabsf(area) < 1e-3f) return list;
    const int top = (int)(4 * a->y), middle = (int)(4 * b->y), bottom = (int)(4 * c->y);
    const float share = 1.0f / area, one = 65536.0f;
    const plane of = {{-far_y * share, near_y * share},
                      {far_x * share, -near_x * share},
                      1.0f / far_y,
                      (float)(top & 3) * -0.25f};
    const float far_slope = far_x * of.along * one, near_slope = near_x * inverse(near_y) * one;

    list[0] = (uint32_t)(textured ? TEXTURED_TRIANGLE : SHADED_TRIANGLE) << 24 |
              (area < 0.0f ? 1u << 23 : 0) | (bottom & 0x3fff);
    list[1] = (uint32_t)((middle & 0x3fff) << 16 | (top & 0x3fff));
    list[2] = (uint32_t)(int32_t)(b->x * one);
    list[3] = (uint32_t)(int32_t)((c->x - b->x) * inverse(c->y - b->y) * one);
    list[4] = (uint32_t)(int32_t)(a->x * one + of.to_first_row * far_slope);
    list[5] = (uint32_t)(int32_t)far_slope;
    list[6] = (uint32_t)(int32_t)(a->x * one + of.to_first_row * near_slope);
    list[7] = (uint32_t)(int32_t)near_slope;
    list += 8;

    int32_t first[4], second[4];
    slopes(&of, a->color[0], b->color[0], c->color[0], first);
    slopes(&of, a->color[1], b->color[1], c->color[1], second);
    put_two(list, first, second);
    slopes(&of, a->color[2], b->color[2], c->color[2], first);
    put_two(list + 1, first, opaque);
    list += 16;
    if (textured) {
        slopes(&of, a->st[0], b->st[0], c->st[0], first);
        slopes(&of, a->st[1], b->st[1], c->st[1], second);
        put_two(list, first, second);
        put_two(list + 1, nothing, nothing);
        list += 16;
    }
    slopes(&of, a->depth, b->depth, c->depth, (int32_t *)list);
    return list + 4;
}

uint32_t *rdp_finish(uint32_t *list) { return command(list, SYNC_FULL, 0, 0); }
