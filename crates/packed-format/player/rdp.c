#include "rdp.h"

#include "list.h"
#include "machine.h"

enum {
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
enum { FILL_MODE = 3 << 20, USE_PALETTE = 1 << 15, BILINEAR = 1 << 13 };
enum { RGB_TEXELS = 3 << 10, NO_ALPHA_DITHER = 3 << 4 };
/* Of the combiner's inputs. */
enum { TEXEL = 1, PRIMITIVE = 3, SHADE = 4, ONE = 6, ZERO_ALPHA = 7, ZERO_COLOR = 15 };
enum { LOADING_TILE = 7 << 24, PALETTE_ADDRESS = 256 };
/* In RGBA16. The background is that of `sinew render`. */
enum { BACKGROUND = 0xf7bb, INK = 0x294b, FARTHEST = 0xfffc };

static void command(uint32_t code, uint32_t high, uint32_t low) {
    *list_append(1) = (uint64_t)(code << 24 | high) << 32 | low;
}

/* A pair of coordinates in quarters of a pixel. */
static uint32_t pair(int x, int y) { return (uint32_t)(x << 14 | y << 2); }

void rdp_rectangle(int x, int y, int width, int height) {
    command(RECTANGLE, pair(x + width - 1, y + height - 1), pair(x, y));
}

static void fill_with(uint32_t color) {
    command(SYNC_PIPE, 0, 0);
    command(OTHER_MODES, FILL_MODE, 0);
    command(FILL_COLOR, 0, color << 16 | color);
}

void rdp_ink(void) { fill_with(INK); }

static void fill_buffer(uint32_t buffer, uint32_t color) {
    fill_with(color);
    command(COLOR_IMAGE, RGBA16 | (WIDTH - 1), buffer);
    rdp_rectangle(0, 0, WIDTH, HEIGHT);
}

void rdp_clear(uint32_t frame_buffer, uint32_t depth_buffer) {
    command(SCISSOR, 0, pair(WIDTH, HEIGHT));
    command(DEPTH_IMAGE, 0, depth_buffer);
    fill_buffer(depth_buffer, FARTHEST);
    fill_buffer(frame_buffer, BACKGROUND);
    list_send();
}

/* The RDP may still be using a tile's old settings, unless it is told to wait. */
static void set_tile(uint32_t high, uint32_t low) {
    command(SYNC_TILE, 0, 0);
    command(TILE, high, low);
}

static uint32_t format_of(const snw_texture *texture) {
    return texture->bits == 4 ? CI4 : texture->bits == 16 ? RGBA16 : RGBA32;
}

/* A row's length in texture memory. RGBA32 lies in two halves of that, at 16 bits each. */
static uint32_t row_of(const snw_texture *texture) {
    const int bytes = texture->bits == 4 ? texture->width / 2 : 2 * texture->width;
    return (uint32_t)(bytes + 7) / 8 << 9;
}

void rdp_load_texture(const snw_texture *texture) {
    /* Four-bit texels are loaded in pairs. */
    const int paletted = texture->bits == 4;
    const int width = paletted ? texture->width / 2 : texture->width;
    const uint32_t loaded_as = paletted ? CI8 : format_of(texture);
    command(SYNC_PIPE, 0, 0);
    if (paletted) {
        command(TEXTURE_IMAGE, RGBA16, physical(texture->palette));
        set_tile(PALETTE_ADDRESS, LOADING_TILE);
        command(SYNC_LOAD, 0, 0);
        command(LOAD_PALETTE, 0, LOADING_TILE | pair(15, 0));
    }
    command(TEXTURE_IMAGE, loaded_as | (uint32_t)(width - 1), physical(texture->texels));
    set_tile(loaded_as | row_of(texture), LOADING_TILE);
    command(SYNC_LOAD, 0, 0);
    command(LOAD_TILE, 0, LOADING_TILE | pair(width - 1, texture->height - 1));
}

/* A tile's ten bits for one axis. */
static uint32_t tile_axis(int side, snw_wrap wrap) {
    uint32_t mask = 0;
    while (side >> mask > 1) mask++;
    return (wrap == SNW_CLAMP ? 0x200 : wrap == SNW_MIRROR ? 0x100 : 0) | mask << 4;
}

/* In both cycles, the colour is `source` times the shade plus the primitive's, and the alpha is
 * `source` times the primitive's. */
static void combine(uint32_t source) {
    const uint32_t high = source << 20 | SHADE << 15 | source << 12 | PRIMITIVE << 9;
    const uint32_t alpha = source << 21 | PRIMITIVE << 18;
    const uint32_t added = PRIMITIVE << 6 | ZERO_ALPHA << 3 | ZERO_ALPHA;
    const uint32_t taken = (uint32_t)ZERO_COLOR << 28 | ZERO_COLOR << 24;
    command(COMBINE, high | source << 5 | SHADE, taken | alpha | added << 9 | added);
}

void rdp_material(const snw_material *material, const snw_shading *shading,
                  const snw_texture *texture) {
    /* Each tests depth. A cut-out also compares alpha with the blend colour's, and a translucent
     * surface is mixed with what lies behind it. */
    static const uint32_t blending[] = {0x00552230, 0x00550231, 0x00504a50};
    uint32_t modes = RGB_TEXELS | NO_ALPHA_DITHER, primitive = shading->tint[3];
    if (!material->point_filter) modes |= BILINEAR;
    if (texture && texture->bits == 4) modes |= USE_PALETTE;
    for (int part = 0; part < 3; part++)
        primitive |= (uint32_t)shading->glow[part] << (24 - 8 * part);
    command(SYNC_PIPE, 0, 0);
    command(OTHER_MODES, modes, blending[material->coverage]);
    command(BLEND_COLOR, 0, shading->least_alpha);
    command(PRIMITIVE_COLOR, 0, primitive);
    combine(texture ? TEXEL : ONE);
    if (!texture) return;
    const uint32_t down = tile_axis(texture->height, material->wrap_t);
    set_tile(format_of(texture) | row_of(texture),
             down << 10 | tile_axis(texture->width, material->wrap_s));
    command(TILE_SIZE, 0, pair(texture->width - 1, texture->height - 1));
}

void rdp_finish(void) {
    command(SYNC_FULL, 0, 0);
    list_finish();
}
