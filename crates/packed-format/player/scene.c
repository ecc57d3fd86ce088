#include "scene.h"

#include "machine.h"
#include "rdp.h"

/* A triangle with a corner this many pixels off the screen's middle is left out. */
#define GUARD 1000.0f
#define ONE 65536.0f

/* For an angle within 3 pi / 2 of zero. */
static float sine(float radians) {
    float sum = 0.0f, term = radians;
    for (int power = 2; power < 22; power += 2) {
        sum += term;
        term *= -radians * radians / (float)(power * (power + 1));
    }
    return sum;
}

/* The camera's right, up and back. */
static void axes_of(const camera *view, float axes[3][3]) {
    const float sy = sine(view->yaw), cy = sine(view->yaw + 1.5707963f);
    const float sp = sine(view->pitch), cp = sine(view->pitch + 1.5707963f);
    axes[0][0] = cy, axes[0][1] = 0.0f, axes[0][2] = -sy;
    axes[1][0] = -sp * sy, axes[1][1] = cp, axes[1][2] = -sp * cy;
    axes[2][0] = cp * sy, axes[2][1] = sp, axes[2][2] = cp * cy;
}

static inline float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void look_at(character *who, const camera *view, float low[3], float high[3]) {
    float axes[3][3], key[3], fill[3], sky[3], least[3], most[3];
    axes_of(view, axes);
    for (int at = 0; at < 3; at++) {
        key[at] = -0.2346f * axes[0][at] + 0.2867f * axes[1][at] + 0.3649f * axes[2][at];
        fill[at] = 0.1548f * axes[0][at] - 0.0221f * axes[1][at] + 0.1548f * axes[2][at];
        sky[at] = 0.07f * axes[1][at];
        least[at] = 1e30f, most[at] = -1e30f;
    }
    for (int at = 0; at < who->model.vertex_count; at++) {
        const float *p = who->vertices[at].position, *n = who->vertices[at].normal;
        const float from[3] = {p[0] - view->middle[0], p[1] - view->middle[1],
                               p[2] - view->middle[2]};
        const float place[3] = {dot(axes[0], from), dot(axes[1], from), dot(axes[2], from)};
        const float from_key = dot(key, n), from_fill = dot(fill, n);
        const float light = 0.4f + dot(sky, n) + (from_key > 0.0f ? from_key : 0.0f) +
                            (from_fill > 0.0f ? from_fill : 0.0f);
        who->seen[at] = (seen_vertex){place[0], place[1], place[2], light < 1.0f ? light : 1.0f};
        for (int axis = 0; axis < 3; axis++) {
            if (place[axis] < least[axis]) least[axis] = place[axis];
            if (place[axis] > most[axis]) most[axis] = place[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) low[axis] = least[axis], high[axis] = most[axis];
}

void follow(camera *view, const float low[3], const float high[3], float share) {
    float axes[3][3];
    axes_of(view, axes);
    for (int axis = 0; axis < 3; axis++)
        for (int at = 0; at < 3; at++)
            view->middle[at] += axes[axis][at] * share * (low[axis] + high[axis]) / 2;
}

/* Each bit of the result is a side of the screen that the corner is beyond; 16 is far beyond any.
 */
static inline int place_corner(rdp_corner *corner, const seen_vertex *seen, float pixels) {
    const float x = seen->x * pixels, y = -seen->y * pixels;
    const int on_screen = __builtin_fabsf(x) < WIDTH / 2 && __builtin_fabsf(y) < HEIGHT / 2;
    if (!on_screen && !(__builtin_fabsf(x) < GUARD && __builtin_fabsf(y) < GUARD)) return 16;
    corner->x = x + WIDTH / 2;
    corner->y = (float)((int)(4 * y + 8192.5f) - 8192 + 2 * HEIGHT) * 0.25f;
    return on_screen ? 0
                     : (x < -WIDTH / 2) | (x > WIDTH / 2) << 1 | (y < -HEIGHT / 2) << 2 |
                           (y > HEIGHT / 2) << 3;
}

static uint32_t *draw_batch(uint32_t *list, const character *who, const snw_batch *batch,
                            const snw_material *material, float pixels, float nearest,
                            float depth_scale) {
    static rdp_corner corners[256];
    static uint8_t outside[256];
    float tint[3];
    for (int part = 0; part < 3; part++) tint[part] = (float)material->color[part] * (ONE / 255);
    for (int at = 0; at < batch->corner_count; at++) {
        snw_corner stored;
        snw_get_corner(&who->model, batch->first_corner + at, &stored);
        const seen_vertex *seen = who->seen + stored.vertex;
        outside[at] = (uint8_t)place_corner(corners + at, seen, pixels);
        corners[at].depth = (nearest - seen->z) * depth_scale + 1000 * ONE;
        for (int part = 0; part < 3; part++)
            corners[at].color[part] = (float)stored.color[part] * tint[part] * seen->light;
        corners[at].st[0] = (float)stored.s * ONE;
        corners[at].st[1] = (float)stored.t * ONE;
    }
    const uint8_t *index = batch->triangles;
    for (int left = batch->triangle_count; left > 0; left--, index += 3) {
        const rdp_corner *a = corners + index[0], *b = corners + index[1], *c = corners + index[2];
        const int first = outside[index[0]], second = outside[index[1]], third = outside[index[2]];
        if ((first & second & third) || ((first | second | third) & 16)) continue;
        if (!material->two_sided && (b->x - a->x) * (c->y - a->y) >= (b->y - a->y) * (c->x - a->x))
            continue;
        list = rdp_triangle(list, a, b, c, material->texture >= 0);
    }
    return list;
}

uint32_t *draw_character(uint32_t *list, const character *who, const camera *view,
                         const float low[3], const float high[3]) {
    const float depth_scale = 28000 * ONE / (high[2] - low[2] + 1 / view->pixels);
    snw_material material = {0};
    snw_texture texture = {0};
    int current = -1, loaded = -1;
    for (int at = 0; at < who->model.batch_count; at++) {
        snw_batch batch;
        snw_get_batch(&who->model, at, &batch);
        if (batch.material != current) {
            current = batch.material;
            snw_get_material(&who->model, current, &material);
            if (material.texture >= 0 && material.texture != loaded) {
                loaded = material.texture;
                snw_get_texture(&who->model, loaded, &texture);
                list = rdp_texture(list, &texture);
            }
            list = rdp_material(list, &material, material.texture >= 0 && texture.bits == 4);
        }
        if (material.color[3] > 2)
            list = draw_batch(list, who, &batch, &material, view->pixels, high[2], depth_scale);
    }
    return list;
}
