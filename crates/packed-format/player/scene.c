/* Most of a frame is spent here. The rest of the player has no room to be built so. */
#pragma GCC optimize("O3")

#include "scene.h"

#include "geometry.h"
#include "machine.h"
#include "rdp.h"
#include "triangle.h"

/* The depth buffer is finest towards its far end, so the character is put there. */
enum { MIDDLE_DEPTH = 30700, DEPTH_RANGE = 3840 };
/* Full light. Each of the three lights has a field of LIGHT_BITS, about a zero of NO_LIGHT. */
enum { FULL_LIGHT = 256, AMBIENT = 102, LIGHT_BITS = 10, NO_LIGHT = 3 * 160 };
/* A corner's flags: the sides of the screen that it is beyond, and whether it is beyond GUARD. */
enum { LEFT = 1, RIGHT = 2, ABOVE = 4, BELOW = 8, TOO_FAR = 16 };

/* From a packed position to x, and to y and depth at once, each with 16 bits of fraction. The
 * last number is added. */
typedef struct {
    uint64_t x[4], y_depth[4];
} projection;

/* What each value of a packed normal's x, y and z adds to the key, fill and sky lights. */
typedef struct {
    uint32_t x[32], y[64], z[32];
} lighting;

/* A material, as its corners need it. */
typedef struct {
    uint32_t tint[3]; /* To 256. */
    int is_white, unlit, two_sided, is_textured, texel_offset;
} surface;

/* Sets a row of the projection, which puts the model's point `middle` at `offset`. */
static void set_row(int64_t row[4], const character *who, const float axis[3], float scale,
                    const float middle[3], int offset) {
    row[3] = (int64_t)offset * 65536 + 32768;
    for (int at = 0; at < 3; at++) {
        row[at] = (int64_t)clamp(axis[at] * scale / who->scale * 65536, -1e9f, 1e9f);
        row[3] -= (int64_t)((middle[at] - who->origin[at]) * who->scale * (float)(int32_t)row[at]);
    }
}

static void set_projection(projection *to, const character *who, const camera *view,
                           float axes[3][3]) {
    const float pixels = view->pixels * view->zoom;
    const float thickness = extent(&who->box, axes[2]) + 2 / who->scale;
    const float middle[3] = {middle_of(&who->box, 0), middle_of(&who->box, 1),
                             middle_of(&who->box, 2)};
    int64_t x[4], y[4], depth[4];
    set_row(x, who, axes[0], X_STEPS * pixels, view->middle, X_STEPS * WIDTH / 2);
    set_row(y, who, axes[1], -Y_STEPS * pixels, view->middle, Y_STEPS * HEIGHT / 2);
    set_row(depth, who, axes[2], -DEPTH_STEPS * DEPTH_RANGE / thickness, middle, 32768);
    for (int at = 0; at < 4; at++) {
        to->x[at] = (uint64_t)x[at];
        to->y_depth[at] = ((uint64_t)y[at] << 32) + (uint64_t)depth[at];
    }
}

static void fill_light_table(uint32_t *table, int size, float axes[3][3], int axis) {
    static const float lights[3][3] = {
        {-0.2346f, 0.2867f, 0.3649f}, {0.1548f, -0.0221f, 0.1548f}, {0.0f, 0.07f, 0.0f}};
    const float direction[3] = {axes[0][axis], axes[1][axis], axes[2][axis]};
    int steps[3]; /* In 65,536ths. */
    for (int light = 0; light < 3; light++)
        steps[light] = (int)(dot(lights[light], direction) * 131072 * FULL_LIGHT / (size - 1));
    for (int value = -size / 2; value < size / 2; value++) {
        uint32_t fields = 0;
        for (int light = 0; light < 3; light++)
            fields |= (uint32_t)(NO_LIGHT / 3 + ((steps[light] * value + 32768) >> 16))
                      << LIGHT_BITS * light;
        table[value & (size - 1)] = fields;
    }
}

static inline int light_on(const lighting *lights, uint16_t normal) {
    const uint32_t sum =
        lights->x[normal >> 11] + lights->y[normal >> 5 & 63] + lights->z[normal & 31];
    const int mask = (1 << LIGHT_BITS) - 1;
    const int key = (int)(sum & mask) - NO_LIGHT, fill = (int)(sum >> LIGHT_BITS & mask) - NO_LIGHT;
    const int sky = (int)(sum >> 2 * LIGHT_BITS) - NO_LIGHT;
    const int light = AMBIENT + sky + (key > 0 ? key : 0) + (fill > 0 ? fill : 0);
    return light < FULL_LIGHT ? light : FULL_LIGHT;
}

/* Sets x, y and depth, and returns the corner's flags. The camera never rolls, so the model's y has
 * no part in x. */
static inline int place_corner(screen_corner *corner, const projection *onto,
                               const int16_t *place) {
    const uint64_t *row = onto->y_depth;
    const uint64_t y_depth = row[0] * place[0] + row[1] * place[1] + row[2] * place[2] + row[3];
    const int64_t x = (int64_t)(onto->x[0] * place[0] + onto->x[2] * place[2] + onto->x[3]) >> 16;
    const int64_t y = (int64_t)y_depth >> 48;
    corner->depth = (int32_t)((uint32_t)y_depth >> 16) + DEPTH_STEPS * MIDDLE_DEPTH - 32768;
    corner->x = (int16_t)x;
    corner->y = (int16_t)y;
    if ((uint64_t)x < X_STEPS * WIDTH && (uint64_t)y < Y_STEPS * HEIGHT) return 0;
    if ((uint64_t)(x + X_STEPS * (GUARD - WIDTH / 2)) > 2 * X_STEPS * GUARD) return TOO_FAR;
    if ((uint64_t)(y + Y_STEPS * (GUARD - HEIGHT / 2)) > 2 * Y_STEPS * GUARD) return TOO_FAR;
    return (x < 0 ? LEFT : 0) | (x >= X_STEPS * WIDTH ? RIGHT : 0) | (y < 0 ? ABOVE : 0) |
           (y >= Y_STEPS * HEIGHT ? BELOW : 0);
}

static uint32_t tinted(uint32_t color, const surface *of) {
    uint32_t result = 0;
    for (int part = 0, shift = 24; part < 3; part++, shift -= 8)
        result |= (color >> shift & 0xff) * of->tint[part] >> 8 << shift;
    return result;
}

static inline void shade_corner(screen_corner *corner, const lighting *lights, const surface *of,
                                const corner_pair *pair, int which) {
    const int light = of->unlit ? FULL_LIGHT : light_on(lights, (uint16_t)pair->place[which][3]);
    const uint32_t color = of->is_white ? pair->color[which] : tinted(pair->color[which], of);
    /* Red and blue lie far enough apart to be multiplied at once. */
    const uint32_t red_blue = (color >> 8 & 0xff00ff) * (uint32_t)light;
    corner->red_blue = two((int32_t)(red_blue >> 24), red_blue >> 8 & 0xff);
    corner->green_alpha = two((int32_t)(color >> 16 & 0xff) * light >> 8, 0);
    corner->s_t = two(pair->st[which][0] + of->texel_offset, pair->st[which][1] + of->texel_offset);
}

static surface surface_of(const snw_material *material, const snw_shading *shading) {
    surface of = {.is_white = 1,
                  .unlit = material->unlit,
                  .two_sided = material->two_sided,
                  .is_textured = material->texture >= 0,
                  .texel_offset = shading->texel_offset};
    for (int part = 0; part < 3; part++) {
        of.tint[part] = shading->tint[part] + shading->tint[part] / 128;
        of.is_white &= shading->tint[part] == 255;
    }
    return of;
}

/* About half of the triangles face away, so only the others' corners are shaded. */
static void draw_batch(const snw_batch *batch, const corner_pair *pairs, const surface *material,
                       const projection *onto, const lighting *lights) {
    /* On the stack, and no larger than they must be, these stay in the cache. */
    screen_corner corners[batch->corner_count + 1];
    uint8_t flags[batch->corner_count + 1], is_used[batch->corner_count + 1];
    const uint8_t *facing[batch->triangle_count + 1];
    int count = 0;
    const projection local = *onto;
    for (int at = 0; at < batch->corner_count; at += 2) {
#pragma GCC unroll 2
        for (int which = 0; which < 2; which++) {
            flags[at + which] =
                (uint8_t)place_corner(corners + at + which, &local, pairs[at >> 1].place[which]);
            is_used[at + which] = 0;
        }
    }
    for (const uint8_t *index = batch->triangles, *end = index + 3 * batch->triangle_count;
         index < end; index += 3) {
        const int a = index[0], b = index[1], c = index[2];
        if (flags[a] & flags[b] & flags[c]) continue;
        if ((flags[a] | flags[b] | flags[c]) & TOO_FAR) continue;
        if (!material->two_sided && signed_area(corners + a, corners + b, corners + c) >= 0)
            continue;
        is_used[a] = is_used[b] = is_used[c] = 1;
        facing[count++] = index;
    }
    const surface of = *material;
    for (int at = 0; at < batch->corner_count; at += 2) {
        if (is_used[at]) shade_corner(corners + at, lights, &of, pairs + (at >> 1), 0);
        if (is_used[at + 1]) shade_corner(corners + at + 1, lights, &of, pairs + (at >> 1), 1);
    }
    for (int at = 0; at < count; at++)
        draw_triangle(corners + facing[at][0], corners + facing[at][1], corners + facing[at][2],
                      of.is_textured);
}

/* `loaded` is the texture that the RDP holds. */
static void use_material(const snw_model *model, const snw_material *material,
                         const snw_shading *shading, int *loaded) {
    if (material->texture < 0) {
        rdp_material(material, shading, NULL);
        return;
    }
    snw_texture texture;
    snw_get_texture(model, material->texture, &texture);
    if (material->texture != *loaded) rdp_load_texture(&texture);
    *loaded = material->texture;
    rdp_material(material, shading, &texture);
}

void draw_character(const character *who, const camera *view) {
    float axes[3][3];
    projection onto;
    lighting lights;
    camera_axes(view, axes);
    set_projection(&onto, who, view, axes);
    fill_light_table(lights.x, 32, axes, 0);
    fill_light_table(lights.y, 64, axes, 1);
    fill_light_table(lights.z, 32, axes, 2);

    snw_shading shading = {0};
    surface of = {0};
    int current = -1, loaded = -1;
    for (int at = 0; at < who->model.batch_count; at++) {
        snw_batch batch;
        snw_get_batch(&who->model, at, &batch);
        if (batch.material != current) {
            snw_material material;
            current = batch.material;
            snw_get_material(&who->model, current, &material);
            material.texture = snw_posed_texture(&who->model, who->pose, current);
            snw_get_shading(&material, &shading);
            use_material(&who->model, &material, &shading, &loaded);
            of = surface_of(&material, &shading);
        }
        if (shading.is_visible)
            draw_batch(&batch, who->pairs + batch.first_corner / 2, &of, &onto, &lights);
    }
}
