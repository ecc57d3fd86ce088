/* ---- Packing skinned vertices as tiny3d's or libultra's. */

typedef enum { TINY3D, LIBULTRA, LIBULTRA_LIT } layout;

/* Four numbers of 16 bits, to be stored at once. */
typedef uint64_t MAY_ALIAS packed_place;
typedef uint32_t MAY_ALIAS packed_shade;

typedef struct {
    int16_t place[2][4]; /* The fourth is the normal. */
    uint32_t color[2];
    int16_t st[2][2];
} tiny3d_pair;

typedef struct {
    int16_t place[4], st[2]; /* The fourth is zero. */
    uint8_t shade[4];
} libultra_vertex;

/* The nearest whole number from -half to half - 1. */
static inline int within(float value, int half) {
    if (!is_within(value, (float)(half - 1))) value = clamp(value, (float)-half, (float)(half - 1));
    return (int)(value + ((float)half + 0.5f)) - half;
}

/* Five, six and five bits, each with a sign. */
static inline int tiny3d_normal(int x, int y, int z) {
    return (x & 31) << 11 | (y & 63) << 5 | (z & 31);
}

SPECIALISED void pack_position(const snw_vertex *vertex, float scale, int16_t *place) {
    place[0] = (int16_t)within(flush(vertex->position[0]) * scale, 32768);
    place[1] = (int16_t)within(flush(vertex->position[1]) * scale, 32768);
    place[2] = (int16_t)within(flush(vertex->position[2]) * scale, 32768);
}

OUT_OF_LINE void pack_tiny3d(const snw_vertex *vertex, float scale, int16_t place[4]) {
    const float *n = vertex->normal;
    pack_position(vertex, scale, place);
    place[3] =
        (int16_t)tiny3d_normal(within(flush(n[0]) * 15.5f, 16), within(flush(n[1]) * 31.5f, 32),
                               within(flush(n[2]) * 15.5f, 16));
}

OUT_OF_LINE void pack_libultra(const snw_vertex *vertex, float scale, const float *light,
                               const uint8_t color[4], libultra_vertex *out) {
    const float n[3] = {flush(vertex->normal[0]), flush(vertex->normal[1]),
                        flush(vertex->normal[2])};
    pack_position(vertex, scale, out->place);
    if (light) {
        const float facing = dot(n, flush(light[0]), flush(light[1]), flush(light[2]));
        const float lit = clamp(flush(light[3]) + clamp(facing, 0.0f, 1.0f), 0.0f, 1.0f);
        out->shade[0] = (uint8_t)(int)add_product(0.5f, lit, color[0]);
        out->shade[1] = (uint8_t)(int)add_product(0.5f, lit, color[1]);
        out->shade[2] = (uint8_t)(int)add_product(0.5f, lit, color[2]);
    } else {
        out->shade[0] = (uint8_t)within(n[0] * 127.0f, 128);
        out->shade[1] = (uint8_t)within(n[1] * 127.0f, 128);
        out->shade[2] = (uint8_t)within(n[2] * 127.0f, 128);
    }
}

static inline void start_tiny3d(const snw_corner *corner, tiny3d_pair *pair, int which) {
    pair->color[which] = (uint32_t)corner->color[0] << 24 | (uint32_t)corner->color[1] << 16 |
                         (uint32_t)corner->color[2] << 8 | corner->color[3];
    pair->st[which][0] = corner->s;
    pair->st[which][1] = corner->t;
}

static inline void start_libultra(const snw_corner *corner, libultra_vertex *out) {
    out->place[3] = 0;
    out->st[0] = corner->s;
    out->st[1] = corner->t;
    out->shade[3] = corner->color[3];
}

void snw_pack_tiny3d(const snw_model *model, const snw_vertex *vertices, float scale, void *out) {
    tiny3d_pair *pairs = out;
    for (int at = 0; at < model->corner_count; at++) {
        const snw_corner corner = corner_at(model, at);
        start_tiny3d(&corner, pairs + at / 2, at % 2);
        pack_tiny3d(vertices + corner.vertex, flush(scale), pairs[at / 2].place[at % 2]);
    }
}

void snw_pack_libultra(const snw_model *model, const snw_vertex *vertices, float scale,
                       const float *light, void *out) {
    libultra_vertex *vtx = out;
    for (int at = 0; at < model->corner_count; at++, vtx++) {
        const snw_corner corner = corner_at(model, at);
        start_libultra(&corner, vtx);
        pack_libultra(vertices + corner.vertex, flush(scale), light, corner.color, vtx);
    }
}

void snw_start_tiny3d(const snw_model *model, void *out) {
    for (int at = 0; at < model->corner_count; at++) {
        const snw_corner corner = corner_at(model, at);
        start_tiny3d(&corner, (tiny3d_pair *)out + at / 2, at % 2);
    }
}

void snw_tint_tiny3d(const snw_model *model, int piece, const uint8_t tint[3], void *out) {
    for (int index = 0; index < model->batch_count; index++) {
        snw_batch batch;
        snw_get_batch(model, index, &batch);
        if (batch.piece != piece) continue;
        for (int at = batch.first_corner; at < batch.first_corner + batch.corner_count; at++) {
            snw_corner corner = corner_at(model, at);
            for (int part = 0; part < 3; part++)
                corner.color[part] = (uint8_t)(corner.color[part] * (tint[part] + 1) >> 8);
            start_tiny3d(&corner, (tiny3d_pair *)out + at / 2, at % 2);
        }
    }
}

void snw_start_libultra(const snw_model *model, void *out) {
    for (int at = 0; at < model->corner_count; at++) {
        const snw_corner corner = corner_at(model, at);
        start_libultra(&corner, (libultra_vertex *)out + at);
    }
}
