/* sinew's runtime. See sinew.h. MIT or Apache-2.0, at your option. */
#include "sinew.h"

/* ---- The file's records. Their numbers are big-endian, and are read by the functions below. */

enum {
    NAMES,
    TEXELS,
    NODES,
    PARTS,
    PART_NODES,
    POINTS,
    MATERIALS,
    TEXTURES,
    BATCHES,
    CORNERS,
    LOOKS,
    TRIANGLES,
    CLIPS,
    TRACKS,
    KEYS,
    SECTIONS, /* Format 1 has those above. */
    SURFACES = SECTIONS,
    BOUNDS,
    SOCKETS,
    PIECES,
    BATCH_PIECES,
    SWAPS,
    EVENTS,
    SKELETON,
    CURVES,
    BITS,
    MORPHS,
    OWN_NODES,
    TAGS
};
enum { IN_MODEL = 1, IN_CLIPS = 2 };
enum { JOINT, HELPER, HINGE_BASE, HINGE_TIP, MORPH };
enum { NONE = 0xffff, NO_AXIS = 3, CHANNELS = 9, PALETTE_BYTES = 32 };

typedef struct {
    uint32_t magic;
    uint16_t version, cache;
    uint32_t size, units_per_metre, step, sections;
} file_header;

/* Where a section is. One of these tables follows the header. */
typedef struct {
    uint32_t offset, count;
} file_entry_1;
typedef struct {
    char tag[4];
    uint32_t offset, bytes;
} file_entry_2;

typedef struct {
    uint32_t name;
    uint16_t parent, joint;
    uint8_t role, order[3];
    uint16_t shares[3];
    uint8_t axis, driven;
    uint32_t range[2];
    uint16_t before[4], after[4];
    uint32_t rest[CHANNELS];
} file_node;

typedef struct {
    uint16_t nodes, vertices, tables;
} file_part;
typedef struct {
    uint32_t name;
    uint8_t color[4];
    uint16_t texture;
    uint8_t coverage, two_sided;
} file_material;
typedef struct {
    uint16_t width, height;
    uint32_t bits, texels;
} file_texture;
typedef struct {
    uint16_t material;
    uint8_t corners, triangles;
    uint32_t first_corner, first_triangle;
} file_batch;
typedef struct {
    uint16_t vertex, look;
} file_corner;
typedef struct {
    uint16_t st[2];
    uint8_t color[4];
} file_look;
typedef struct {
    uint32_t name, rate;
    uint16_t frames, tracks;
    uint32_t first_track, first_key;
} file_clip;
typedef struct {
    uint16_t channel, keys;
    uint32_t step;
} file_track;
typedef struct {
    uint16_t frame, value;
} file_key;
typedef struct {
    uint8_t wrap_s, wrap_t, point_filter, unlit, emission[3], zero;
} file_surface;
typedef struct {
    uint32_t low[3], high[3];
} file_bounds;
typedef struct {
    uint32_t node, axes[3][3];
} file_socket;
typedef struct {
    uint16_t morph, material, texture;
} file_swap;
typedef struct {
    uint32_t name, clip, seconds;
} file_event;
typedef struct {
    uint32_t checksum, nodes;
} file_skeleton;
typedef struct {
    uint16_t channel, keys, middle;
    uint8_t bits;
    int8_t exponent;
} file_curve;

/* A curve's numbers are read four bytes at a time. */
enum { MOST_BITS = 25, BYTES_AFTER_BITS = 3, MOST_EXPONENT = 30 };

/* Points are in blocks: of LANES vertices in format 2, and of one in format 1. */
enum { POINT_BYTES = 10, LANES = 8, BYTES_AFTER_LANES = 16 };

static const struct {
    char tag[5];
    uint8_t record_bytes, files;
} kinds[TAGS] = {{"NAME", 1, IN_MODEL | IN_CLIPS},
                 {"TEXL", 1, IN_MODEL},
                 {"NODE", sizeof(file_node), IN_MODEL},
                 {"PART", sizeof(file_part), IN_MODEL},
                 {"PNOD", 2, IN_MODEL},
                 {"LANE", POINT_BYTES, IN_MODEL},
                 {"MATL", sizeof(file_material), IN_MODEL},
                 {"TEXR", sizeof(file_texture), IN_MODEL},
                 {"BTCH", sizeof(file_batch), IN_MODEL},
                 {"CORN", sizeof(file_corner), IN_MODEL},
                 {"LOOK", sizeof(file_look), IN_MODEL},
                 {"TRIS", 3, IN_MODEL},
                 {"CLIP", sizeof(file_clip), IN_MODEL | IN_CLIPS},
                 {"TRAK", sizeof(file_track), IN_MODEL},
                 {"KEYS", sizeof(file_key), IN_MODEL},
                 {"surf", sizeof(file_surface), IN_MODEL},
                 {"bnds", sizeof(file_bounds), IN_MODEL | IN_CLIPS},
                 {"sock", sizeof(file_socket), IN_MODEL},
                 {"piec", 4, IN_MODEL},
                 {"bpce", 2, IN_MODEL},
                 {"swap", sizeof(file_swap), IN_MODEL},
                 {"evnt", sizeof(file_event), IN_MODEL | IN_CLIPS},
                 {"SKEL", sizeof(file_skeleton), IN_CLIPS},
                 {"CURV", sizeof(file_curve), IN_CLIPS},
                 {"BITS", 1, IN_CLIPS},
                 {"MRPH", 4, IN_CLIPS},
                 {"node", 1, IN_CLIPS}};

/* Compilers work this out as they compile, so on the console the next three cost nothing. */
static inline int is_big_endian(void) {
    const union {
        uint16_t word;
        uint8_t bytes[2];
    } probe = {1};
    return probe.bytes[1];
}

static inline uint16_t u16(uint16_t stored) {
    return (uint16_t)(is_big_endian() ? stored : stored << 8 | stored >> 8);
}

static inline uint32_t u32(uint32_t stored) {
    return is_big_endian() ? stored
                           : (uint32_t)u16((uint16_t)stored) << 16 | u16((uint16_t)(stored >> 16));
}

typedef union {
    uint32_t word;
    float number;
} float_bits;

static inline uint32_t bits_of(float number) {
    float_bits both;
    both.number = number;
    return both.word;
}

static inline float float_of(uint32_t word) {
    const float_bits both = {word};
    return both.number;
}

/* Whether its size is at most `limit`. This is quicker than comparing floats, and never traps. */
static inline int is_within(float number, float limit) {
    return bits_of(number) << 1 <= bits_of(limit) << 1;
}

/* The console traps on a denormal. So every float from outside goes through flush(), which makes
 * zero of one below 1e-12, and so does a product before it is a factor again. The product of two
 * such floats is far from denormal, even after a sum cancels most of it. */
static inline float flush(float number) { return is_within(number, 1e-12f) ? 0.0f : number; }

static inline float f32(uint32_t stored) { return flush(float_of(u32(stored))); }

/* ---- Arithmetic. */

#ifdef __GNUC__
/* Such a function takes a constant that chooses what it does, and each use is compiled apart. */
#define SPECIALISED __attribute__((always_inline)) static inline
#define OUT_OF_LINE __attribute__((noinline)) static
#define MAY_ALIAS __attribute__((may_alias))
#else
#define SPECIALISED static inline
#define OUT_OF_LINE static
#define MAY_ALIAS
#endif

/* Each address has one place in the console's cache. The functions of one stage are linked side by
 * side, so that they cannot evict one another from it. */
#if defined(__mips__) && defined(__GNUC__)
#define POSING __attribute__((section(".text.snw_posing")))
#define SKINNING __attribute__((section(".text.snw_skinning")))
#else
#define POSING
#define SKINNING
#endif

#define RADIANS_PER_DEGREE 0.017453292f
#define DEGREES_PER_RADIAN 57.29578f

/* Not a number becomes `low`. */
static inline float clamp(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline float inverse_root(float square) {
#if defined(__mips__) && defined(__GNUC__) && !defined(__mips_soft_float)
    float root;
    __asm__("sqrt.s %0, %1" : "=f"(root) : "f"(square));
    return 1.0f / root;
#else
    /* Halving the exponent gives a first guess, which Newton's method refines. */
    float root = float_of(0x5f400000u - (bits_of(square) >> 1));
    for (int step = 0; step < 3; step++) root *= 1.5f - 0.5f * square * root * root;
    return root;
#endif
}

/* Early VR4300s get a multiplication wrong if another follows at once, so compilers put a wait
 * after each. Here the addition stands in for that. */
static inline float add_product(float sum, float a, float b) {
#if defined(__mips__) && defined(__GNUC__) && !defined(__mips_soft_float)
    float result;
    __asm__("mul.s %0, %2, %3\n\tadd.s %0, %0, %1" : "=&f"(result) : "f"(sum), "f"(a), "f"(b));
    return result;
#else
    return sum + a * b;
#endif
}

static inline float add_dot(float sum, const float row[3], float x, float y, float z) {
    return add_product(add_product(add_product(sum, row[0], x), row[1], y), row[2], z);
}

static inline float dot(const float row[3], float x, float y, float z) {
    return add_product(add_product(row[0] * x, row[1], y), row[2], z);
}

/* The same angle, from -180 to 180. */
static inline float wrap(float degrees) {
    if (is_within(degrees, 180.0f)) return degrees;
    degrees = clamp(degrees, -1e8f, 1e8f);
    return degrees - 360.0f * (float)(int32_t)(degrees / 360.0f + (degrees < 0.0f ? -0.5f : 0.5f));
}

/* Whole numbers need no converting from the file and add in one cycle, so the busiest loops use
 * fixed point. This is a * b / 2^32, which is one multiplication. */
static inline int32_t high_product(int32_t a, int32_t b) {
    int32_t high = (int32_t)((int64_t)a * b >> 32);
#if defined(__mips64) && defined(__GNUC__)
    __asm__("" : "+r"(high)); /* Otherwise what follows is widened to slower 64-bit products. */
#endif
    return high;
}

/* A factor with 30 bits of fraction, and any number times one. */
#define FACTOR(number) ((int32_t)((number) * (1 << 30)))
static inline int32_t times(int32_t number, int32_t factor) {
    return high_product(number, factor) * 4;
}

/* Turns the quaternion `q` further, about an axis, and lengthens it by up to an eighth. s / c is
 * Lambert's continued fraction for the tangent, which is good to a millionth of a radian. */
POSING OUT_OF_LINE void turn(int32_t q[4], int axis, float degrees) {
    const int32_t half = (int32_t)(wrap(degrees) * (RADIANS_PER_DEGREE / 2 * (1 << 30)));
    const int32_t x = high_product(half, half); /* A quarter of the square. */
    const int32_t s =
        times(half, FACTOR(1) + times(x, FACTOR(-16 / 33.0) + times(x, FACTOR(16 / 495.0))));
    const int32_t c =
        FACTOR(1) + times(x, FACTOR(-20 / 11.0) +
                                 times(x, FACTOR(32 / 99.0) + times(x, FACTOR(-64 / 10395.0))));
    const int u = axis == 2 ? 0 : axis + 1, v = 3 - axis - u;
    const int32_t along = q[axis], first = q[u], second = q[v], w = q[3];
    q[axis] = times(along, c) + times(w, s);
    q[u] = times(first, c) - times(second, s);
    q[v] = times(second, c) + times(first, s);
    q[3] = times(w, c) - times(along, s);
}

static inline float size_of(float number) { return float_of(bits_of(number) & 0x7fffffffu); }

/* The direction of (x, y) in degrees, from -180 to 180, to a ten-thousandth. The series is for the
 * way from the nearest multiple of 45 degrees. */
POSING OUT_OF_LINE float angle_of(float y, float x) {
    const float across = size_of(flush(x)), up = size_of(flush(y));
    const int is_steep = bits_of(up) > bits_of(across);
    const float large = is_steep ? up : across, small = is_steep ? across : up;
    if (bits_of(large) == 0) return 0.0f;
    const int is_past = small > 0.4142f * large;
    const float t = is_past ? (small - large) / (small + large) : small / large;
    const float s = is_within(t, 1e-4f) ? 0.0f : t * t;
    const float series =
        1 + s * (-1 / 3.0f + s * (1 / 5.0f + s * (-1 / 7.0f + s * (1 / 9.0f - s * (1 / 12.6f)))));
    float degrees = add_product(is_past ? 45.0f : 0.0f, DEGREES_PER_RADIAN * flush(t), series);
    if (is_steep) degrees = 90.0f - degrees;
    if (bits_of(x) >> 31) degrees = 180.0f - degrees;
    return bits_of(y) >> 31 ? -degrees : degrees;
}

static inline float square_root(float square) {
#if defined(__mips__) && defined(__GNUC__) && !defined(__mips_soft_float)
    float root;
    __asm__("sqrt.s %0, %1" : "=f"(root) : "f"(square));
    return root;
#else
    return is_within(square, 1e-30f) ? 0.0f : square * inverse_root(square);
#endif
}

/* ---- Rotations, as quaternions of x, y, z and w. */

typedef struct {
    float part[4];
} quaternion;

/* Its parts are whole numbers of 29 bits at most, and so no product of two is denormal. */
POSING OUT_OF_LINE void unit_of(const int32_t q[4], quaternion *out) {
    const float x = (float)q[0], y = (float)q[1], z = (float)q[2], w = (float)q[3];
    const float scale = inverse_root(1.0f + x * x + y * y + z * z + w * w);
    out->part[0] = x * scale, out->part[1] = y * scale;
    out->part[2] = z * scale, out->part[3] = w * scale;
}

POSING OUT_OF_LINE void quaternion_of(const uint8_t order[3], const float angles[3],
                                      quaternion *out) {
    int32_t q[4] = {0, 0, 0, 1 << 29};
    for (int at = 0; at < 3; at++) {
        const float degrees = flush(angles[order[at]]);
        if (!is_within(degrees, 0.0f)) turn(q, order[at], degrees);
    }
    unit_of(q, out);
}

static inline float degrees_apart(const float one[3], const float other[3]) {
    return size_of(wrap(one[0] - other[0])) + size_of(wrap(one[1] - other[1])) +
           size_of(wrap(one[2] - other[2]));
}

/* Of the two triples that give a rotation, the one nearer to `near`, which helpers then follow. It
 * finds the sum and the difference of the outer angles, and so is exact at gimbal lock, where
 * `near` supplies the one that is free. `q` may be of any length. */
POSING OUT_OF_LINE void angles_of(const uint8_t order[3], const quaternion *q, const float near[3],
                                  float out[3]) {
    const int first = order[0], middle = order[1], last = order[2];
    const float hand = middle == (first == 2 ? 0 : first + 1) ? 1.0f : -1.0f;
    const float a = q->part[first], b = q->part[middle], c = hand * q->part[last], w = q->part[3];
    const float sum_x = flush(w - b), sum_y = flush(a + c), less_x = flush(w + b),
                less_y = flush(a - c);
    const float sum_size = square_root(sum_x * sum_x + sum_y * sum_y),
                less_size = square_root(less_x * less_x + less_y * less_y);
    const float sum = sum_size < 1e-4f * less_size ? 0.5f * (near[first] + hand * near[last])
                                                   : angle_of(sum_y, sum_x);
    const float less = less_size < 1e-4f * sum_size ? 0.5f * (near[first] - hand * near[last])
                                                    : angle_of(less_y, less_x);
    float one[3], other[3];
    one[first] = sum + less;
    one[middle] = 2 * angle_of(less_size, sum_size) - 90.0f;
    one[last] = hand * (sum - less);
    other[first] = one[first] + 180.0f;
    other[middle] = 180.0f - one[middle];
    other[last] = one[last] + 180.0f;
    const float *best = degrees_apart(other, near) < degrees_apart(one, near) ? other : one;
    for (int axis = 0; axis < 3; axis++) out[axis] = flush(wrap(best[axis]));
}

/* The sine of `share` times an angle, over that angle, of which `square` is the square. */
static inline float sine_ratio(float share, float square) {
    const float x = flush(flush(share * share) * square);
    return flush(share * (1 + x * (-1 / 6.0f + x * (1 / 120.0f - x * (1 / 5200.0f)))));
}

/* It leaves `from` somewhat shorter than 1. */
POSING OUT_OF_LINE void slerp(quaternion *from, const quaternion *to, float share) {
    float *p = from->part;
    const float *q = to->part;
    const float cosine = add_dot(p[3] * q[3], p, q[0], q[1], q[2]), u = 1 - size_of(cosine);
    const float square = u * (2 + u * (1 / 3.0f + u * 0.134f)); /* Of the arc between them. */
    const float keep = sine_ratio(1 - share, square),
                take = sine_ratio(bits_of(cosine) >> 31 ? -share : share, square);
    for (int at = 0; at < 4; at++) p[at] = flush(add_product(keep * p[at], take, q[at]));
}

/* The rotation `right`, and then `left`. */
OUT_OF_LINE quaternion product(quaternion left, quaternion right) {
    const float *p = left.part, *q = right.part;
    quaternion out;
    for (int axis = 0; axis < 3; axis++) {
        const int u = axis == 2 ? 0 : axis + 1, v = 3 - axis - u;
        out.part[axis] = flush(p[3] * q[axis] + p[axis] * q[3] + p[u] * q[v] - p[v] * q[u]);
    }
    out.part[3] = flush(p[3] * q[3] - dot(p, q[0], q[1], q[2]));
    return out;
}

static inline quaternion inverse_of(quaternion q) {
    q.part[3] = -q.part[3];
    return q;
}

/* Changing all three angles evenly strays from the shortest way by an eighth of the sum of the
 * changes' products. Below this, in square degrees, that is under a degree. */
#define NEARLY_STRAIGHT 300.0f

POSING OUT_OF_LINE void turn_shortest(const uint8_t order[3], const float from[3],
                                      const float rise[3], float share, float angles[3]) {
    const float to[3] = {from[0] + rise[0], from[1] + rise[1], from[2] + rise[2]};
    const float near[3] = {angles[0], angles[1], angles[2]};
    quaternion start, end;
    quaternion_of(order, from, &start);
    quaternion_of(order, to, &end);
    slerp(&start, &end, share);
    angles_of(order, &start, near, angles);
}

/* Takes `angles` a share of the shortest way to where `rise` more would put them. */
POSING OUT_OF_LINE void advance_angles(const uint8_t order[3], float angles[3], const float rise[3],
                                       float share) {
    const float from[3] = {angles[0], angles[1], angles[2]};
    const float x = size_of(rise[0]), y = size_of(rise[1]), z = size_of(rise[2]);
    for (int axis = 0; axis < 3; axis++)
        angles[axis] = wrap(add_product(from[axis], share, rise[axis]));
    if (!is_within(add_product(x * y, x + y, z), NEARLY_STRAIGHT))
        turn_shortest(order, from, rise, share, angles);
}

/* ---- Opening. */

/* Finite, and small enough to compute with. Only format 1 may hold a denormal. It looks at the
 * bits, since the console traps on some. */
static int is_number(const snw_model *model, uint32_t stored) {
    const uint32_t size = u32(stored) & 0x7fffffffu;
    if (model->format > 1 && size > 0 && size < 0x00800000u) return 0;
    return size <= 0x5368d4a5u; /* 1e12 */
}

static int is_positive(const snw_model *model, uint32_t stored) {
    return is_number(model, stored) && u32(stored) >= 0x00800000u && u32(stored) < 0x80000000u;
}

/* Takes `count` more of `most` records, and tells whether there were so many. */
static int take(uint32_t *taken, uint32_t count, uint32_t most) {
    if (count > most - *taken) return 0;
    *taken += count;
    return 1;
}

/* After the skeleton come the nodes that hold a morph's weight, and then those that follow one. */
static int find_morphs(snw_model *model) {
    const file_node *nodes = model->sections[NODES];
    const int count = (int)model->counts[NODES];
    int first = 0, end;
    while (first < count && nodes[first].role != MORPH) first++;
    for (end = first; end < count && u16(nodes[end].joint) == end;) end++;
    model->first_morph = first;
    model->morph_count = end - first;
    for (int at = 0; at < count; at++) {
        const int joint = u16(nodes[at].joint);
        if (at < first && joint >= first) return 0;
        if (at < first) continue;
        if (nodes[at].role != MORPH || u16(nodes[at].parent) >= first) return 0;
        if (joint < first || joint >= end) return 0;
    }
    return 1;
}

static int are_nodes_sound(const snw_model *model) {
    const file_node *node = model->sections[NODES];
    for (uint32_t at = 0; at < model->counts[NODES]; at++, node++) {
        const int is_hinge = node->role == HINGE_BASE || node->role == HINGE_TIP;
        if (u32(node->name) >= model->counts[NAMES] || u16(node->joint) >= model->counts[NODES])
            return 0;
        if (u16(node->parent) != NONE && u16(node->parent) >= at) return 0;
        if (node->role > MORPH || node->axis > (is_hinge ? 2 : NO_AXIS)) return 0;
        if (node->order[0] > 2 || node->order[1] > 2 || node->order[0] == node->order[1]) return 0;
        if (node->order[0] + node->order[1] + node->order[2] != 3) return 0;
        if (!is_number(model, node->range[0]) || !is_number(model, node->range[1])) return 0;
        for (int channel = 0; channel < CHANNELS; channel++)
            if (!is_number(model, node->rest[channel])) return 0;
    }
    return 1;
}

static int are_parts_sound(const snw_model *model, uint32_t *vertices) {
    const file_part *part = model->sections[PARTS];
    const uint16_t *part_nodes = model->sections[PART_NODES];
    uint32_t nodes = 0, points = 0;
    for (uint32_t at = 0; at < model->counts[PARTS]; at++, part++) {
        const uint32_t count = u16(part->nodes), tables = u16(part->tables);
        if (tables ? count != 2 || tables < 2 : count == 0) return 0;
        if (!take(&nodes, count, model->counts[PART_NODES]) ||
            !take(vertices, u16(part->vertices), NONE))
            return 0;
        if (!take(&points, u16(part->vertices) * (tables ? tables : count), model->counts[POINTS]))
            return 0;
    }
    for (uint32_t at = 0; at < model->counts[PART_NODES]; at++)
        if (u16(part_nodes[at]) >= model->counts[NODES]) return 0;
    return 1;
}

static int is_side(uint32_t side) { return side >= 4 && side <= 256 && (side & (side - 1)) == 0; }

static int are_materials_sound(const snw_model *model) {
    const file_material *material = model->sections[MATERIALS];
    const file_texture *texture = model->sections[TEXTURES];
    for (uint32_t at = 0; at < model->counts[MATERIALS]; at++, material++) {
        if (u32(material->name) >= model->counts[NAMES] || material->coverage > SNW_TRANSLUCENT)
            return 0;
        if (u16(material->texture) != NONE && u16(material->texture) >= model->counts[TEXTURES])
            return 0;
    }
    for (uint32_t at = 0; at < model->counts[TEXTURES]; at++, texture++) {
        const uint32_t bits = u32(texture->bits), first = u32(texture->texels);
        uint32_t end = 0;
        if ((bits != 4 && bits != 16 && bits != 32) || first % 8) return 0;
        if (!is_side(u16(texture->width)) || !is_side(u16(texture->height))) return 0;
        const uint32_t bytes = bits * u16(texture->width) * u16(texture->height) / 8;
        if (bytes > (bits == 4 ? 2048 : 4096) || !take(&end, first, model->counts[TEXELS]))
            return 0;
        if (!take(&end, bytes + (bits == 4 ? PALETTE_BYTES : 0), model->counts[TEXELS])) return 0;
    }
    return 1;
}

static int are_batches_sound(const snw_model *model, uint32_t vertices) {
    const file_corner *corner = model->sections[CORNERS];
    const file_batch *batch = model->sections[BATCHES];
    const uint8_t *indices = model->sections[TRIANGLES];
    uint32_t corners = 0, triangles = 0;
    if (model->counts[CORNERS] % 2) return 0; /* They are packed in pairs. */
    for (uint32_t at = 0; at < model->counts[CORNERS]; at++, corner++)
        if (u16(corner->vertex) >= vertices || u16(corner->look) >= model->counts[LOOKS]) return 0;
    for (uint32_t at = 0; at < model->counts[BATCHES]; at++, batch++) {
        if (u16(batch->material) >= model->counts[MATERIALS]) return 0;
        if (batch->corners % 2 || batch->corners > model->cache) return 0;
        if (u32(batch->first_corner) != corners || u32(batch->first_triangle) != triangles)
            return 0;
        if (!take(&corners, batch->corners, model->counts[CORNERS])) return 0;
        if (!take(&triangles, batch->triangles, model->counts[TRIANGLES])) return 0;
        for (int index = 0; index < 3 * batch->triangles; index++)
            if (*indices++ >= batch->corners) return 0;
    }
    return 1;
}

static int is_clip_sound(const snw_model *model, const file_clip *clip, uint32_t names,
                         uint32_t *tracks, uint32_t keys) {
    return u32(clip->name) < names && is_positive(model, clip->rate) && clip->frames &&
           u32(clip->first_track) == *tracks && u32(clip->first_key) == keys &&
           take(tracks, u16(clip->tracks), model->counts[TRACKS]);
}

static int are_clips_sound(const snw_model *model) {
    const file_clip *clip = model->sections[CLIPS];
    const file_track *track = model->sections[TRACKS];
    const file_key *all_keys = model->sections[KEYS];
    uint32_t tracks = 0, keys = 0;
    for (uint32_t at = 0; at < model->counts[CLIPS]; at++, clip++) {
        if (!is_clip_sound(model, clip, model->counts[NAMES], &tracks, keys)) return 0;
        for (int left = u16(clip->tracks); left > 0; left--, track++) {
            const uint32_t first = keys;
            if (u16(track->channel) / (uint32_t)CHANNELS >= model->counts[NODES] ||
                !is_number(model, track->step))
                return 0;
            if (!track->keys || !take(&keys, u16(track->keys), model->counts[KEYS])) return 0;
            for (uint32_t key = first + 1; key < keys; key++)
                if (u16(all_keys[key - 1].frame) >= u16(all_keys[key].frame)) return 0;
        }
    }
    return 1;
}

static int are_surfaces_sound(const snw_model *model, uint32_t count) {
    const file_surface *surface = model->surfaces;
    if (!surface) return 1;
    if (count != model->counts[MATERIALS]) return 0;
    for (; count > 0; count--, surface++)
        if (surface->wrap_s > SNW_MIRROR || surface->wrap_t > SNW_MIRROR) return 0;
    return 1;
}

static int are_bounds_sound(const snw_model *model, uint32_t count) {
    const file_bounds *box = model->bounds;
    if (!box) return 1;
    if (count != model->counts[CLIPS] + 1) return 0;
    for (; count > 0; count--, box++)
        for (int axis = 0; axis < 3; axis++)
            if (!is_number(model, box->low[axis]) || !is_number(model, box->high[axis])) return 0;
    return 1;
}

/* A section that is absent starts at NULL. */
typedef struct {
    const uint8_t *start;
    uint32_t count;
} section;

static int are_names_sound(section names) { return names.count && !names.start[names.count - 1]; }

/* For a section whose records are each a name. */
static int are_all_named(section list, uint32_t names) {
    const uint32_t *name = (const void *)list.start;
    for (uint32_t at = 0; at < list.count; at++)
        if (u32(name[at]) >= names) return 0;
    return 1;
}

static int are_sockets_sound(const snw_model *model, section sockets) {
    const file_socket *socket = (const void *)sockets.start;
    for (uint32_t left = sockets.count; left > 0; left--, socket++) {
        if (u32(socket->node) >= (uint32_t)model->first_morph) return 0;
        for (int at = 0; at < 9; at++)
            if (!is_number(model, socket->axes[at / 3][at % 3])) return 0;
    }
    return 1;
}

static int are_pieces_sound(const snw_model *model, section pieces, section of_batches) {
    const uint16_t *piece = (const void *)of_batches.start;
    if (piece && of_batches.count != model->counts[BATCHES]) return 0;
    for (uint32_t at = 0; at < of_batches.count; at++)
        if (u16(piece[at]) != NONE && u16(piece[at]) >= pieces.count) return 0;
    return are_all_named(pieces, model->counts[NAMES]);
}

static int are_swaps_sound(const snw_model *model, section swaps) {
    const file_swap *swap = (const void *)swaps.start;
    const file_material *materials = model->sections[MATERIALS];
    const file_texture *textures = model->sections[TEXTURES];
    for (uint32_t left = swaps.count; left > 0; left--, swap++) {
        if (u16(swap->morph) >= model->morph_count || u16(swap->texture) >= model->counts[TEXTURES])
            return 0;
        if (u16(swap->material) >= model->counts[MATERIALS]) return 0;
        const int own = u16(materials[u16(swap->material)].texture);
        if (own == NONE) return 0;
        const file_texture *one = textures + own, *other = textures + u16(swap->texture);
        if (one->width != other->width || one->height != other->height || one->bits != other->bits)
            return 0;
    }
    return 1;
}

/* They are in the order of their clips, and then of their times. */
static int are_events_sound(const snw_model *model, section events, uint32_t names) {
    const file_event *event = (const void *)events.start;
    uint64_t last = 0;
    for (uint32_t left = events.count; left > 0; left--, event++) {
        const uint64_t place = (uint64_t)u32(event->clip) << 32 | u32(event->seconds);
        if (u32(event->name) >= names || u32(event->clip) >= model->counts[CLIPS]) return 0;
        if (!is_number(model, event->seconds) || u32(event->seconds) >> 31 || place < last)
            return 0;
        last = place;
    }
    return 1;
}

static int fits(const file_header *header, uint32_t offset, uint32_t count, uint32_t record_bytes) {
    const uint32_t size = u32(header->size);
    return offset % 8 == 0 && offset <= size && count <= (size - offset) / record_bytes;
}

static snw_status find_sections_1(const file_header *header, size_t size, section *found) {
    const file_entry_1 *entry = (const void *)(header + 1);
    if (size < sizeof *header + SECTIONS * sizeof *entry) return SNW_DAMAGED;
    for (int kind = 0; kind < SECTIONS; kind++, entry++) {
        if (!fits(header, u32(entry->offset), u32(entry->count), kinds[kind].record_bytes))
            return SNW_DAMAGED;
        found[kind].start = (const uint8_t *)header + u32(entry->offset);
        found[kind].count = u32(entry->count);
    }
    return SNW_OK;
}

/* It gives TAGS for one that is not known. */
static int kind_of(const char tag[4], int file) {
    for (int kind = 0; kind < TAGS; kind++) {
        const char *known = kinds[kind].tag;
        if (!(kinds[kind].files & file)) continue;
        if (tag[0] == known[0] && tag[1] == known[1] && tag[2] == known[2] && tag[3] == known[3])
            return kind;
    }
    return TAGS;
}

static snw_status find_sections_2(const file_header *header, int file, section *found) {
    const file_entry_2 *entry = (const void *)(header + 1);
    if (!fits(header, sizeof *header, u32(header->sections), sizeof *entry)) return SNW_DAMAGED;
    for (uint32_t left = u32(header->sections); left > 0; left--, entry++) {
        const uint32_t offset = u32(entry->offset), bytes = u32(entry->bytes);
        const int kind = kind_of(entry->tag, file);
        if (kind == TAGS && entry->tag[0] >= 'A' && entry->tag[0] <= 'Z') return SNW_TOO_NEW;
        if (kind == TAGS) continue;
        if (!fits(header, offset, bytes, 1)) return SNW_DAMAGED;
        if (found[kind].start || bytes % kinds[kind].record_bytes) return SNW_DAMAGED;
        if (kind == POINTS && u32(header->size) - offset - bytes < BYTES_AFTER_LANES)
            return SNW_DAMAGED;
        found[kind].start = (const uint8_t *)header + offset;
        found[kind].count = bytes / kinds[kind].record_bytes;
    }
    return SNW_OK;
}

/* `file` is IN_MODEL or IN_CLIPS. */
static snw_status find_sections(snw_model *model, const void *buffer, size_t size, int file,
                                section *found) {
    const file_header *header = buffer;
    if ((uintptr_t)buffer % 8) return SNW_UNALIGNED;
    if (size < 4 || u32(header->magic) != (file == IN_MODEL ? 0x534e571au : 0x534e411au))
        return SNW_NOT_SNW;
    if (size < sizeof *header) return SNW_DAMAGED;
    const int version = u16(header->version);
    if (version < 1 || version > (file == IN_MODEL ? 2 : 1)) return SNW_TOO_NEW;
    /* A .sna file is laid out as format 2 is. */
    model->format = file == IN_MODEL ? version : 2;
    if (u32(header->size) > size || !is_positive(model, header->units_per_metre) ||
        !is_positive(model, header->step))
        return SNW_DAMAGED;
    /* A compiler would turn a plain loop into a call of memset. */
    for (volatile section *at = found; at < found + TAGS; at++) {
        at->start = NULL;
        at->count = 0;
    }
    const snw_status status = model->format == 1 ? find_sections_1(header, size, found)
                                                 : find_sections_2(header, file, found);
    return status == SNW_OK && !are_names_sound(found[NAMES]) ? SNW_DAMAGED : status;
}

/* Takes what the clips have in either kind of file, and tells whether it is sound. */
static int take_clip_extras(snw_model *model, const section *found) {
    model->clip_count = (int)found[CLIPS].count;
    model->clip_names = found[NAMES].start;
    model->bounds = found[BOUNDS].start;
    model->bounds_margin = 0.0f;
    model->events = found[EVENTS].start;
    model->event_count = (int)found[EVENTS].count;
    model->clip_morphs = found[MORPHS].start;
    return are_bounds_sound(model, found[BOUNDS].count) &&
           are_events_sound(model, found[EVENTS], found[NAMES].count);
}

static int take_model_extras(snw_model *model, const section *found) {
    model->surfaces = found[SURFACES].start;
    model->sockets = found[SOCKETS].start;
    model->socket_count = (int)found[SOCKETS].count;
    model->pieces = found[PIECES].start;
    model->piece_count = (int)found[PIECES].count;
    model->batch_pieces = found[BATCH_PIECES].start;
    model->swaps = found[SWAPS].start;
    model->swap_count = (int)found[SWAPS].count;
    return are_surfaces_sound(model, found[SURFACES].count) &&
           are_sockets_sound(model, found[SOCKETS]) && are_swaps_sound(model, found[SWAPS]) &&
           are_pieces_sound(model, found[PIECES], found[BATCH_PIECES]);
}

snw_status snw_open(snw_model *model, const void *buffer, size_t size) {
    const file_header *header = buffer;
    section found[TAGS];
    uint32_t vertices = 0;
    const snw_status status = find_sections(model, buffer, size, IN_MODEL, found);
    if (status != SNW_OK) return status;
    for (int kind = 0; kind < SECTIONS; kind++) {
        model->sections[kind] = found[kind].start ? found[kind].start : buffer;
        model->counts[kind] = found[kind].count;
    }
    model->cache = u16(header->cache);
    if (!are_nodes_sound(model) || !find_morphs(model) || !are_parts_sound(model, &vertices) ||
        !are_materials_sound(model))
        return SNW_DAMAGED;
    if (!are_batches_sound(model, vertices) || !are_clips_sound(model) ||
        !take_clip_extras(model, found) || !take_model_extras(model, found))
        return SNW_DAMAGED;
    model->are_clips_apart = model->clip_nodes = 0;
    model->node_count = (int)model->counts[NODES];
    model->part_count = (int)model->counts[PARTS];
    model->vertex_count = (int)vertices;
    model->corner_count = (int)model->counts[CORNERS];
    model->triangle_count = (int)model->counts[TRIANGLES];
    model->batch_count = (int)model->counts[BATCHES];
    model->material_count = (int)model->counts[MATERIALS];
    model->texture_count = (int)model->counts[TEXTURES];
    model->units_per_metre = f32(header->units_per_metre);
    model->step = f32(header->step);
    return SNW_OK;
}

/* ---- Clips of a .sna file. A curve is a track whose keys take only the bits that they need. */

/* The keys of a track, or of a curve. */
typedef struct {
    const uint8_t *start;
    int count;
    int frame_bits, value_bits; /* Of a curve. One with a key in each frame stores no frames. */
} key_list;

static inline int bits_for_frames(int frames) {
    int bits = 0;
    while ((frames - 1) >> bits) bits++;
    return bits;
}

static inline key_list keys_of(const file_curve *curve, const uint8_t *start, int frames,
                               int frame_bits) {
    const key_list keys = {start, u16(curve->keys), u16(curve->keys) == frames ? 0 : frame_bits,
                           curve->bits};
    return keys;
}

static inline uint32_t curve_bytes(key_list keys) {
    return (uint32_t)(keys.count * (keys.frame_bits + keys.value_bits) + 7) / 8;
}

/* The bits from `first` on, at the top of a word. */
static inline uint32_t bits_from(const uint8_t *bytes, int first) {
    const uint8_t *at = bytes + (first >> 3);
    const uint32_t word = (uint32_t)at[0] << 24 | (uint32_t)(at[1] << 16 | at[2] << 8 | at[3]);
    return word << (first & 7);
}

SPECIALISED int key_frame(key_list keys, int key, int is_curve) {
    if (!is_curve) return u16(((const file_key *)(const void *)keys.start)[key].frame);
    if (!keys.frame_bits) return key;
    return (int)(bits_from(keys.start, key * (keys.frame_bits + keys.value_bits)) >>
                 (32 - keys.frame_bits));
}

SPECIALISED int key_value(key_list keys, int key, int is_curve) {
    if (!is_curve) return (int16_t)u16(((const file_key *)(const void *)keys.start)[key].value);
    const int first = key * (keys.frame_bits + keys.value_bits) + keys.frame_bits;
    return (int32_t)bits_from(keys.start, first) >> (32 - keys.value_bits);
}

static int is_curve_sound(const file_curve *curve, int frames, section bits, uint32_t *taken) {
    const key_list keys = keys_of(curve, bits.start + *taken, frames, bits_for_frames(frames));
    if (keys.count < 1 || keys.count > frames || curve->bits < 1 || curve->bits > MOST_BITS)
        return 0;
    if (curve->exponent < -MOST_EXPONENT || curve->exponent > MOST_EXPONENT) return 0;
    if (!take(taken, curve_bytes(keys), bits.count - BYTES_AFTER_BITS)) return 0;
    for (int key = 1; key < keys.count; key++)
        if (key_frame(keys, key - 1, 1) >= key_frame(keys, key, 1)) return 0;
    return 1;
}

static int are_curves_sound(const snw_model *clips, const section *found) {
    const file_clip *clip = clips->sections[CLIPS];
    const file_curve *curve = clips->sections[TRACKS];
    const uint32_t channels = CHANNELS * (uint32_t)clips->clip_nodes + found[MORPHS].count;
    uint32_t curves = 0, bytes = 0;
    if (found[BITS].count < BYTES_AFTER_BITS) return 0;
    for (uint32_t at = 0; at < clips->counts[CLIPS]; at++, clip++) {
        if (!is_clip_sound(clips, clip, found[NAMES].count, &curves, bytes)) return 0;
        for (int left = u16(clip->tracks); left > 0; left--, curve++) {
            if (u16(curve->channel) >= channels) return 0;
            if (!is_curve_sound(curve, u16(clip->frames), found[BITS], &bytes)) return 0;
        }
    }
    return 1;
}

/* FNV-1a. */
static uint32_t add_to_checksum(uint32_t sum, uint8_t byte) { return (sum ^ byte) * 0x01000193u; }

/* Of each joint's name, with its zero, and the rest of its record. */
static uint32_t skeleton_checksum(const snw_model *model) {
    const file_node *node = model->sections[NODES];
    uint32_t sum = 0x811c9dc5u;
    for (int left = model->node_count; left > 0; left--, node++) {
        if (node->role != JOINT) continue;
        const uint8_t *name = (const uint8_t *)model->sections[NAMES] + u32(node->name);
        do sum = add_to_checksum(sum, *name);
        while (*name++);
        for (size_t at = sizeof node->name; at < sizeof *node; at++)
            sum = add_to_checksum(sum, ((const uint8_t *)node)[at]);
    }
    return sum;
}

/* No vertex is farther from the box around its nodes, unless they are scaled up. */
static float girth_of(const snw_model *model) {
    float girth = 0.0f;
    for (snw_part part = {0}; snw_next_part(model, &part);) {
        for (int vertex = 0; vertex < part.vertex_count; vertex++) {
            float sum = 0.0f;
            for (int which = 0; which < (part.tables ? part.tables : part.node_count); which++) {
                snw_point point;
                snw_get_point(model, &part, vertex, which, &point);
                const float p[3] = {point.position[0], point.position[1], point.position[2]};
                sum = square_root(dot(p, p[0], p[1], p[2])) + (part.tables ? 0.0f : sum);
                if (sum > girth) girth = sum;
            }
        }
    }
    return girth * model->step;
}

/* A compiler would turn an assignment into a call of memcpy. */
static void copy_model(volatile snw_model *to, const snw_model *from) {
    for (size_t at = 0; at < sizeof *from; at++)
        ((volatile char *)to)[at] = ((const char *)from)[at];
}

snw_status snw_open_clips(snw_model *clips, const snw_model *model, const void *buffer,
                          size_t size) {
    const file_header *header = buffer;
    section found[TAGS];
    snw_model opened;
    copy_model(&opened, model);
    const snw_status status = find_sections(&opened, buffer, size, IN_CLIPS, found);
    if (status != SNW_OK) return status;
    const file_skeleton *skeleton = (const void *)found[SKELETON].start;
    if (found[SKELETON].count != 1 || u32(skeleton->nodes) > NONE / CHANNELS) return SNW_DAMAGED;
    opened.are_clips_apart = 1;
    opened.clip_nodes = (int)u32(skeleton->nodes);
    opened.sections[CLIPS] = found[CLIPS].start;
    opened.counts[CLIPS] = found[CLIPS].count;
    opened.sections[TRACKS] = found[CURVES].start ? found[CURVES].start : buffer;
    opened.counts[TRACKS] = found[CURVES].count;
    opened.sections[KEYS] = found[BITS].start;
    if (!are_curves_sound(&opened, found) || !take_clip_extras(&opened, found) ||
        !are_all_named(found[MORPHS], found[NAMES].count))
        return SNW_DAMAGED;
    if (u32(skeleton->checksum) != skeleton_checksum(model) ||
        opened.clip_nodes > model->first_morph ||
        f32(header->units_per_metre) != model->units_per_metre)
        return SNW_OTHER_SKELETON;
    /* The boxes hold the nodes, and the body whose step the file has. */
    if (f32(header->step) != model->step) opened.bounds_margin = girth_of(model);
    opened.format = model->format;
    copy_model(clips, &opened);
    return SNW_OK;
}

/* ---- Names. */

static const char *name_at(const snw_model *model, uint32_t stored) {
    return (const char *)model->sections[NAMES] + u32(stored);
}

static int is_same(const char *one, const char *other) {
    for (; *one == *other; one++, other++)
        if (!*one) return 1;
    return 0;
}

const char *snw_node_name(const snw_model *model, int node) {
    return name_at(model, ((const file_node *)model->sections[NODES])[node].name);
}

const char *snw_morph_name(const snw_model *model, int morph) {
    return snw_node_name(model, model->first_morph + morph);
}

const char *snw_piece_name(const snw_model *model, int piece) {
    return name_at(model, ((const uint32_t *)model->pieces)[piece]);
}

static const char *clip_text(const snw_model *model, uint32_t stored) {
    return (const char *)model->clip_names + u32(stored);
}

static const char *clip_name(const snw_model *model, int clip) {
    return clip_text(model, ((const file_clip *)model->sections[CLIPS])[clip].name);
}

static int find(const snw_model *model, const char *name, int count,
                const char *name_of(const snw_model *, int)) {
    for (int at = 0; at < count; at++)
        if (is_same(name_of(model, at), name)) return at;
    return -1;
}

int snw_find_node(const snw_model *model, const char *name) {
    return find(model, name, model->first_morph, snw_node_name);
}

int snw_find_clip(const snw_model *model, const char *name) {
    return find(model, name, model->clip_count, clip_name);
}

int snw_find_morph(const snw_model *model, const char *name) {
    return find(model, name, model->morph_count, snw_morph_name);
}

int snw_find_piece(const snw_model *model, const char *name) {
    return find(model, name, model->piece_count, snw_piece_name);
}

int snw_node_parent(const snw_model *model, int node) {
    const int parent = u16(((const file_node *)model->sections[NODES])[node].parent);
    return parent == NONE ? -1 : parent;
}

/* ---- Poses. */

void snw_get_clip(const snw_model *model, int clip, snw_clip *out) {
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    out->name = clip_name(model, clip);
    out->frames = u16(stored->frames);
    out->rate = f32(stored->rate);
    out->seconds = out->rate > 0.0f ? (float)(out->frames - 1) / out->rate : 0.0f;
}

int snw_get_event(const snw_model *model, int clip, int event, snw_event *out) {
    const file_event *events = model->events;
    int first = 0;
    for (int end = model->event_count; first < end;) {
        const int middle = first + (end - first) / 2;
        if ((int)u32(events[middle].clip) < clip) first = middle + 1;
        else end = middle;
    }
    if (event >= model->event_count - first || (int)u32(events[first + event].clip) != clip)
        return 0;
    out->name = clip_text(model, events[first + event].name);
    out->seconds = f32(events[first + event].seconds);
    return 1;
}

int snw_get_bounds(const snw_model *model, int clip, snw_bounds *out) {
    if (!model->bounds) return 0;
    const file_bounds *stored = (const file_bounds *)model->bounds + (clip + 1);
    for (int axis = 0; axis < 3; axis++) {
        out->low[axis] = f32(stored->low[axis]) - model->bounds_margin;
        out->high[axis] = f32(stored->high[axis]) + model->bounds_margin;
    }
    return 1;
}

SPECIALISED void copy_three(const uint32_t stored[3], float out[3], int may_be_denormal) {
    out[0] = may_be_denormal ? f32(stored[0]) : float_of(u32(stored[0]));
    out[1] = may_be_denormal ? f32(stored[1]) : float_of(u32(stored[1]));
    out[2] = may_be_denormal ? f32(stored[2]) : float_of(u32(stored[2]));
}

SPECIALISED void copy_rest(const snw_model *model, snw_joint *pose, int may_be_denormal) {
    const file_node *node = model->sections[NODES];
    for (int left = model->node_count; left > 0; left--, node++, pose++) {
        copy_three(node->rest, pose->angles, may_be_denormal);
        copy_three(node->rest + 3, pose->translation, may_be_denormal);
        copy_three(node->rest + 6, pose->scale, may_be_denormal);
    }
}

POSING void snw_rest(const snw_model *model, snw_joint *pose) {
    if (model->format == 1) copy_rest(model, pose, 1);
    else copy_rest(model, pose, 0);
}

/* A time in a clip. Late in a long one, a single float of frames would have too few bits. */
typedef struct {
    int frame;
    float fraction;
    uint32_t progress; /* Through the clip, in 65,536ths. */
} clip_time;

static inline clip_time time_in(const file_clip *clip, float seconds) {
    const int last = u16(clip->frames) - 1;
    const double frames = (double)flush(seconds) * (double)f32(clip->rate);
    clip_time time = {frames > 0 ? last : 0, 0.0f, 0};
    if (frames > 0 && frames < last) {
        time.frame = (int)frames;
        time.fraction = flush((float)(frames - time.frame));
    }
    time.progress = ((uint32_t)time.frame << 16) / u16(clip->frames);
    return time;
}

/* The last key that is not after the frame, or else the first. Each key that is read may miss the
 * cache, so the search widens from where even keys would put it, and then halves. */
SPECIALISED int find_key(key_list keys, clip_time time, int is_curve) {
    if (is_curve && !keys.frame_bits) return time.frame;
    int low = (int)((uint32_t)keys.count * time.progress >> 16), high = low + 1;
    for (int reach = 1; low > 0 && key_frame(keys, low, is_curve) > time.frame; reach *= 2) {
        high = low;
        low = low > reach ? low - reach : 0;
    }
    for (int reach = 1; high < keys.count && key_frame(keys, high, is_curve) <= time.frame;
         reach *= 2) {
        low = high;
        high = high + reach < keys.count ? high + reach : keys.count;
    }
    while (high - low > 1) {
        const int middle = (low + high) >> 1;
        if (key_frame(keys, middle, is_curve) <= time.frame) low = middle;
        else high = middle;
    }
    return low;
}

/* A track's value in a whole frame, and what the next frame adds, in steps. */
typedef struct {
    float value, rise;
} reading;

SPECIALISED reading read_keys(key_list keys, int middle, clip_time time, int is_angle,
                              int is_curve) {
    const int key = find_key(keys, time, is_curve);
    const int from = key_value(keys, key, is_curve), frame = key_frame(keys, key, is_curve);
    reading found = {(float)(middle + from), 0.0f};
    if (key == keys.count - 1 || time.frame < frame) return found;
    const int rise = key_value(keys, key + 1, is_curve) - from;
    const int span = key_frame(keys, key + 1, is_curve) - frame;
    found.rise = (float)(is_angle && !is_curve ? (int16_t)rise : rise);
    if (span == 1) return found;
    found.rise /= (float)span;
    found.value = add_product(found.value, found.rise, (float)(time.frame - frame));
    return found;
}

/* A joint's tracks follow one another. Its angles are read in the whole frame, and then turned
 * together toward the next. */
typedef struct {
    const file_node *nodes;
    snw_joint *pose;
    const float *mask;
    float fraction;
    int node; /* Whose angles are being read, or -1. */
    float rise[3];
} sampler;

static inline int is_wanted(const sampler *reader, int node) {
    return !reader->mask || bits_of(reader->mask[node]) != 0;
}

static inline void finish_angles(sampler *reader) {
    if (reader->node < 0) return;
    advance_angles(reader->nodes[reader->node].order, reader->pose[reader->node].angles,
                   reader->rise, reader->fraction);
}

/* The tracks of one channel add up. */
static inline void add_reading(sampler *reader, int node, int channel, float step, reading found) {
    snw_joint *joint = reader->pose + node;
    if (channel >= 3) {
        float *value = channel < 6 ? &joint->translation[channel - 3] : &joint->scale[channel - 6];
        *value = add_product(*value, step, add_product(found.value, found.rise, reader->fraction));
        return;
    }
    if (node != reader->node) {
        finish_angles(reader);
        reader->node = node;
        reader->rise[0] = reader->rise[1] = reader->rise[2] = 0.0f;
    }
    joint->angles[channel] = wrap(add_product(joint->angles[channel], step, found.value));
    reader->rise[channel] = flush(add_product(reader->rise[channel], step, found.rise));
}

POSING OUT_OF_LINE void sample_tracks(const snw_model *model, const file_clip *clip, clip_time time,
                                      sampler *reader) {
    const file_track *track = (const file_track *)model->sections[TRACKS] + u32(clip->first_track);
    const file_key *first = (const file_key *)model->sections[KEYS] + u32(clip->first_key);
    for (int left = u16(clip->tracks); left > 0; left--, track++) {
        const key_list keys = {(const uint8_t *)first, u16(track->keys), 0, 0};
        const int node = u16(track->channel) / CHANNELS, channel = u16(track->channel) % CHANNELS;
        first += keys.count;
        if (!is_wanted(reader, node)) continue;
        add_reading(reader, node, channel, f32(track->step),
                    read_keys(keys, 0, time, channel < 3, 0));
    }
}

/* A morph's weight is its node's translation along X. */
enum { WEIGHT_CHANNEL = 3 };

POSING OUT_OF_LINE void sample_curves(const snw_model *model, const file_clip *clip, clip_time time,
                                      sampler *reader) {
    const file_curve *curve = (const file_curve *)model->sections[TRACKS] + u32(clip->first_track);
    const uint8_t *first = (const uint8_t *)model->sections[KEYS] + u32(clip->first_key);
    const int frames = u16(clip->frames), frame_bits = bits_for_frames(frames);
    for (int left = u16(clip->tracks); left > 0; left--, curve++) {
        const key_list keys = keys_of(curve, first, frames, frame_bits);
        const int morph = u16(curve->channel) - CHANNELS * model->clip_nodes;
        int node = u16(curve->channel) / CHANNELS, channel = u16(curve->channel) % CHANNELS;
        first += curve_bytes(keys);
        if (morph >= 0) {
            const uint32_t name = ((const uint32_t *)model->clip_morphs)[morph];
            const int own = snw_find_morph(model, clip_text(model, name));
            if (own < 0) continue;
            node = model->first_morph + own;
            channel = WEIGHT_CHANNEL;
        }
        if (!is_wanted(reader, node)) continue;
        const float step = float_of(bits_of(360.0f / 65536) + ((uint32_t)curve->exponent << 23));
        add_reading(reader, node, channel, step,
                    read_keys(keys, (int16_t)u16(curve->middle), time, channel < 3, 1));
    }
}

POSING void snw_sample_masked(const snw_model *model, int clip, float seconds, const float *mask,
                              snw_joint *pose) {
    snw_rest(model, pose);
    if (clip < 0) return;
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    const clip_time time = time_in(stored, seconds);
    sampler reader = {model->sections[NODES], pose, mask, time.fraction, -1, {0, 0, 0}};
    if (model->are_clips_apart) sample_curves(model, stored, time, &reader);
    else sample_tracks(model, stored, time, &reader);
    finish_angles(&reader);
}

void snw_sample(const snw_model *model, int clip, float seconds, snw_joint *pose) {
    snw_sample_masked(model, clip, seconds, NULL, pose);
}

void snw_set_morph(const snw_model *model, snw_joint *pose, int morph, float weight) {
    if (morph >= 0) pose[model->first_morph + morph].translation[0] = weight;
}

float snw_get_morph(const snw_model *model, const snw_joint *pose, int morph) {
    return morph < 0 ? 0.0f : flush(pose[model->first_morph + morph].translation[0]);
}

/* ---- Blending. */

/* Most channels are alike in both poses. */
static inline void mix_three(const float from[3], const float to[3], float share, float out[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const float start = from[axis];
        if (bits_of(start) == bits_of(to[axis])) out[axis] = start;
        else out[axis] = add_product(flush(start), share, flush(to[axis]) - flush(start));
    }
}

static inline float masked(float share, const float *mask, int node) {
    return mask ? flush(flush(share) * flush(mask[node])) : flush(share);
}

POSING void snw_blend_masked(const snw_model *model, const snw_joint *from, const snw_joint *to,
                             float share, const float *mask, snw_joint *out) {
    const file_node *node = model->sections[NODES];
    for (int at = 0; at < model->node_count; at++, node++, from++, to++, out++) {
        const float own = u16(node->joint) == at ? masked(share, mask, at) : 0.0f;
        if (bits_of(own) == 0 || bits_of(own) == bits_of(1.0f)) {
            const snw_joint *whole = bits_of(own) == 0 ? from : to;
            if (out != whole) *out = *whole;
            continue;
        }
        float rise[3];
        for (int axis = 0; axis < 3; axis++) {
            const float angle = flush(from->angles[axis]);
            rise[axis] = flush(wrap(flush(to->angles[axis]) - angle));
            out->angles[axis] = angle;
        }
        advance_angles(node->order, out->angles, rise, own);
        mix_three(from->translation, to->translation, own, out->translation);
        mix_three(from->scale, to->scale, own, out->scale);
    }
}

void snw_blend(const snw_model *model, const snw_joint *from, const snw_joint *to, float share,
               snw_joint *out) {
    snw_blend_masked(model, from, to, share, NULL, out);
}

void snw_set_mask(const snw_model *model, int node, float factor, float *mask) {
    if (node < 0) return;
    for (int at = node; at < model->node_count; at++) {
        int above = u16(((const file_node *)model->sections[NODES])[at].joint);
        while (above > node) above = snw_node_parent(model, above);
        if (above == node) mask[at] = factor;
    }
}

/* Sets `out` to `one` plus `share` times `other`, which for angles is only a guess. */
static void add_channels(const snw_joint *one, const snw_joint *other, float share,
                         snw_joint *out) {
    for (int axis = 0; axis < 3; axis++) {
        out->angles[axis] = flush(one->angles[axis]) + share * flush(other->angles[axis]);
        out->translation[axis] =
            flush(one->translation[axis]) + share * flush(other->translation[axis]);
        out->scale[axis] = flush(one->scale[axis]) + share * flush(other->scale[axis]);
    }
}

static void set_rotation(const file_node *node, quaternion rotation, snw_joint *joint) {
    const float near[3] = {flush(joint->angles[0]), flush(joint->angles[1]),
                           flush(joint->angles[2])};
    angles_of(node->order, &rotation, near, joint->angles);
}

void snw_subtract(const snw_model *model, const snw_joint *pose, const snw_joint *reference,
                  snw_joint *out) {
    const file_node *node = model->sections[NODES];
    for (int at = 0; at < model->node_count; at++, node++) {
        quaternion whole, start;
        quaternion_of(node->order, pose[at].angles, &whole);
        quaternion_of(node->order, reference[at].angles, &start);
        add_channels(pose + at, reference + at, -1.0f, out + at);
        if (node->role == JOINT) set_rotation(node, product(inverse_of(start), whole), out + at);
    }
}

void snw_add(const snw_model *model, const snw_joint *pose, const snw_joint *difference,
             float share, const float *mask, snw_joint *out) {
    const file_node *node = model->sections[NODES];
    for (int at = 0; at < model->node_count; at++, node++) {
        const float own = masked(share, mask, at);
        const int turns = node->role == JOINT && bits_of(own) != 0;
        quaternion start, whole, part = {{0, 0, 0, 1}};
        if (turns) {
            quaternion_of(node->order, pose[at].angles, &start);
            quaternion_of(node->order, difference[at].angles, &whole);
            slerp(&part, &whole, own);
        }
        add_channels(pose + at, difference + at, own, out + at);
        if (turns) set_rotation(node, product(start, part), out + at);
    }
}

/* ---- Matrices. */

static inline int32_t widen(uint16_t stored, int bits) {
    return (int16_t)u16(stored) * (1 << bits);
}

/* A row of a quaternion product. */
static inline int32_t dot_four(const int32_t q[4], int32_t x, int32_t y, int32_t z, int32_t w) {
    return high_product(q[0], x) + high_product(q[1], y) + high_product(q[2], z) +
           high_product(q[3], w);
}

/* The node's rotation in its parent: a quaternion of length near 1, with 28 bits of fraction. */
static inline void rotation(const file_node *node, const float angles[3], int32_t out[4]) {
    int32_t q[4] = {widen(node->after[0], 14), widen(node->after[1], 14), widen(node->after[2], 14),
                    widen(node->after[3], 14)};
    const int is_tip = node->role == HINGE_TIP;
    for (int at = 0; at < 3; at++) {
        const int axis = node->order[at],
                  percent = is_tip ? axis == node->axis : widen(node->shares[axis], 0);
        if (percent == 0) continue;
        float degrees = flush(angles[axis]);
        if (is_tip)
            degrees =
                clamp(degrees, f32(node->range[0]), f32(node->range[1])) - f32(node->range[0]);
        else if (percent != 100) degrees = degrees * (float)percent * 0.01f;
        if (!is_within(degrees, 0.0f)) turn(q, axis, degrees);
    }
    if (!(node->before[0] | node->before[1] | node->before[2])) {
        out[0] = q[0] >> 1, out[1] = q[1] >> 1, out[2] = q[2] >> 1, out[3] = q[3] >> 1;
        return;
    }
    const int32_t x = widen(node->before[0], 15), y = widen(node->before[1], 15),
                  z = widen(node->before[2], 15), w = widen(node->before[3], 15);
    out[0] = 2 * dot_four(q, w, -z, y, x);
    out[1] = 2 * dot_four(q, z, w, -x, y);
    out[2] = 2 * dot_four(q, -y, x, w, z);
    out[3] = 2 * dot_four(q, -x, -y, -z, w);
}

/* The columns of a quaternion's matrix. */
static inline void columns_of(const int32_t q[4], float out[3][3]) {
    const int32_t x = q[0], y = q[1], z = q[2], w = q[3];
    const int32_t xx = high_product(x, x), yy = high_product(y, y), zz = high_product(z, z),
                  ww = high_product(w, w);
    const int32_t xy = high_product(x, y), xz = high_product(x, z), yz = high_product(y, z);
    const int32_t wx = high_product(w, x), wy = high_product(w, y), wz = high_product(w, z);
    const int32_t square = xx + yy + zz + ww;
    const float two = square ? 2.0f / (float)square : 0.0f;
    out[0][0] = add_product(1, two, (float)(-yy - zz));
    out[0][1] = two * (float)(xy + wz);
    out[0][2] = two * (float)(xz - wy);
    out[1][0] = two * (float)(xy - wz);
    out[1][1] = add_product(1, two, (float)(-xx - zz));
    out[1][2] = two * (float)(yz + wx);
    out[2][0] = two * (float)(xz + wy);
    out[2][1] = two * (float)(yz - wx);
    out[2][2] = add_product(1, two, (float)(-xx - yy));
}

/* A helper may grow to twice its size as its joint turns. */
static inline float growth_of(const file_node *node, const float angles[3]) {
    if (node->role != HELPER || node->axis == NO_AXIS) return 1.0f;
    const float from = f32(node->range[0]), span = f32(node->range[1]) - from;
    if (span == 0.0f) return 1.0f;
    return 1.0f + clamp((flush(angles[node->axis]) - from) / span, 0.0f, 1.0f);
}

static inline void scale_columns(snw_matrix *matrix, const float scale[3], float growth) {
    for (int column = 0; column < 3; column++) {
        if (bits_of(scale[column]) == bits_of(1.0f) && bits_of(growth) == bits_of(1.0f)) continue;
        const float factor = growth * flush(scale[column]);
        for (int row = 0; row < 3; row++)
            matrix->m[row][column] = flush(matrix->m[row][column] * factor);
    }
}

static const snw_matrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/* A morph's points are offsets in its parent, with no weight. */
POSING OUT_OF_LINE void place_morph(const snw_joint *joint, const snw_matrix *parent,
                                    snw_matrix *out) {
    const float weight = flush(joint->translation[0]);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            out->m[row][column] = flush(parent->m[row][column] * weight);
        out->m[row][3] = parent->m[row][3];
    }
}

/* `joint` is the one that the node follows. */
POSING OUT_OF_LINE void place_node(const file_node *node, const snw_joint *joint,
                                   const snw_matrix *parent, snw_matrix *out) {
    static const snw_joint still = {{0, 0, 0}, {0, 0, 0}, {1, 1, 1}};
    const snw_joint *place = node->role == HINGE_TIP ? &still : joint;
    int32_t q[4];
    float turned[3][3];
    rotation(node, joint->angles, q);
    columns_of(q, turned);
    const float moved[3] = {flush(place->translation[0]), flush(place->translation[1]),
                            flush(place->translation[2])};
    for (int row = 0; row < 3; row++) {
        const float a = parent->m[row][0], b = parent->m[row][1], c = parent->m[row][2];
        out->m[row][0] = flush(dot(turned[0], a, b, c));
        out->m[row][1] = flush(dot(turned[1], a, b, c));
        out->m[row][2] = flush(dot(turned[2], a, b, c));
        out->m[row][3] = flush(add_dot(parent->m[row][3], moved, a, b, c));
    }
    scale_columns(out, place->scale, growth_of(node, joint->angles));
}

POSING void snw_matrices(const snw_model *model, const snw_joint *pose, snw_matrix *matrices) {
    const file_node *node = model->sections[NODES];
    snw_matrix *out = matrices;
    for (int left = model->node_count; left > 0; left--, node++, out++) {
        const snw_matrix *parent =
            u16(node->parent) == NONE ? &identity : matrices + u16(node->parent);
        if (node->role == MORPH) place_morph(pose + u16(node->joint), parent, out);
        else place_node(node, pose + u16(node->joint), parent, out);
    }
}

/* `right` becomes `left` times itself. */
OUT_OF_LINE void multiply(const snw_matrix *left, snw_matrix *right) {
    for (int column = 0; column < 4; column++) {
        const float x = right->m[0][column], y = right->m[1][column], z = right->m[2][column];
        for (int row = 0; row < 3; row++) {
            const float *m = left->m[row], own[3] = {flush(m[0]), flush(m[1]), flush(m[2])};
            right->m[row][column] = flush(add_dot(column == 3 ? flush(m[3]) : 0.0f, own, x, y, z));
        }
    }
}

void snw_node_matrix(const snw_model *model, const snw_joint *pose, int node, snw_matrix *out) {
    const file_node *nodes = model->sections[NODES];
    *out = identity;
    for (; node >= 0; node = snw_node_parent(model, node)) {
        const int joint = u16(nodes[node].joint);
        snw_joint rest = {{0, 0, 0}, {0, 0, 0}, {1, 1, 1}};
        snw_matrix local;
        if (!pose) {
            copy_three(nodes[joint].rest, rest.angles, 1);
            copy_three(nodes[joint].rest + 3, rest.translation, 1);
            copy_three(nodes[joint].rest + 6, rest.scale, 1);
        }
        const snw_joint *own = pose ? pose + joint : &rest;
        if (nodes[node].role == MORPH) place_morph(own, &identity, &local);
        else place_node(nodes + node, own, &identity, &local);
        multiply(&local, out);
    }
}

void snw_socket(const snw_model *model, const snw_matrix *matrices, int node, snw_matrix *out) {
    const file_socket *sockets = model->sockets;
    snw_matrix own = identity;
    for (int at = 0; at < model->socket_count; at++) {
        if ((int)u32(sockets[at].node) != node) continue;
        for (int entry = 0; entry < 9; entry++)
            own.m[entry % 3][entry / 3] = f32(sockets[at].axes[entry / 3][entry % 3]);
    }
    multiply(matrices + node, &own);
    *out = own;
}

/* ---- Aiming and reaching, in the model's space. */

typedef struct {
    float x, y, z;
} vector;

OUT_OF_LINE vector vector_of(float x, float y, float z) {
    const vector made = {flush(x), flush(y), flush(z)};
    return made;
}

static inline vector given(const float parts[3]) { return vector_of(parts[0], parts[1], parts[2]); }

static inline vector column_of(const snw_matrix *matrix, int column) {
    return vector_of(matrix->m[0][column], matrix->m[1][column], matrix->m[2][column]);
}

static inline float along(vector a, vector b) { return flush(a.x * b.x + a.y * b.y + a.z * b.z); }

OUT_OF_LINE vector plus(vector a, float factor, vector b) {
    return vector_of(a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z);
}

OUT_OF_LINE vector cross(vector a, vector b) {
    return vector_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

OUT_OF_LINE float length_of(vector a) { return square_root(a.x * a.x + a.y * a.y + a.z * a.z); }

/* Zero stays zero. */
OUT_OF_LINE vector unit(vector a) {
    const float length = length_of(a);
    return length > 0.0f ? vector_of(a.x / length, a.y / length, a.z / length) : a;
}

/* A direction in a matrix's own axes. It is reversed if the matrix mirrors, as an axis should be.
 */
static vector axis_within(const snw_matrix *matrix, vector axis) {
    const vector x = unit(column_of(matrix, 0)), y = unit(column_of(matrix, 1)),
                 z = unit(column_of(matrix, 2));
    return unit(
        vector_of(along(cross(y, z), axis), along(cross(z, x), axis), along(cross(x, y), axis)));
}

static vector direction_from(const snw_matrix *matrix, vector own) {
    const vector none = {0, 0, 0};
    return unit(plus(plus(plus(none, own.x, column_of(matrix, 0)), own.y, column_of(matrix, 1)),
                     own.z, column_of(matrix, 2)));
}

static vector place_of_node(const snw_model *model, const snw_joint *pose, int node) {
    snw_matrix matrix;
    snw_node_matrix(model, pose, node, &matrix);
    return column_of(&matrix, 3);
}

static quaternion joint_axes(const file_node *node) {
    const int32_t stored[4] = {widen(node->before[0], 14), widen(node->before[1], 14),
                               widen(node->before[2], 14), widen(node->before[3], 14)};
    quaternion axes;
    unit_of(stored, &axes);
    return axes;
}

/* An `axis` of zero turns nothing. */
static void turn_joint(const snw_model *model, snw_joint *pose, int joint, vector axis,
                       float degrees) {
    static const uint8_t about_x[3] = {0, 1, 2};
    const file_node *node = (const file_node *)model->sections[NODES] + joint;
    const float angles[3] = {degrees, 0, 0};
    snw_matrix parent;
    quaternion half, own;
    snw_node_matrix(model, pose, snw_node_parent(model, joint), &parent);
    axis = axis_within(&parent, axis);
    if (along(axis, axis) == 0.0f) return;
    quaternion_of(about_x, angles, &half);
    quaternion_of(node->order, pose[joint].angles, &own);
    const float sine = half.part[0];
    const quaternion more = {
        {flush(axis.x * sine), flush(axis.y * sine), flush(axis.z * sine), half.part[3]}};
    const quaternion axes = joint_axes(node);
    set_rotation(node, product(inverse_of(axes), product(more, product(axes, own))), pose + joint);
}

/* Between two directions, from 0 to 180. */
static float degrees_between(vector from, vector to) {
    return angle_of(length_of(cross(from, to)), along(from, to));
}

/* The axis that takes one direction to another, or `spare` if they lie in one line. */
static vector axis_between(vector from, vector to, vector spare) {
    const vector axis = cross(from, to);
    return length_of(axis) > 1e-5f ? unit(axis) : spare;
}

void snw_look_at(const snw_model *model, snw_joint *pose, int node, const float forward[3],
                 const float target[3], float most_degrees, float share) {
    const vector up = {0, 1, 0};
    snw_matrix rest, now;
    snw_node_matrix(model, NULL, node, &rest);
    snw_node_matrix(model, pose, node, &now);
    vector own = axis_within(&rest, unit(given(forward)));
    if (along(direction_from(&rest, own), given(forward)) < 0.0f) own = plus(own, -2.0f, own);
    const vector from = direction_from(&now, own),
                 to = unit(plus(given(target), -1.0f, column_of(&now, 3)));
    const float degrees = clamp(degrees_between(from, to), 0.0f, flush(most_degrees));
    turn_joint(model, pose, node, axis_between(from, to, up), flush(degrees * flush(share)));
}

/* What a straight limb bends about: the axis that is last in its middle joint's order. */
static vector hinge_axis(const snw_model *model, const snw_joint *pose, int middle) {
    const file_node *node = (const file_node *)model->sections[NODES] + middle;
    const quaternion axes = joint_axes(node);
    quaternion axis = {{0, 0, 0, 0}};
    snw_matrix parent;
    axis.part[node->order[2]] = 1.0f;
    axis = product(axes, product(axis, inverse_of(axes)));
    snw_node_matrix(model, pose, snw_node_parent(model, middle), &parent);
    return direction_from(&parent, given(axis.part));
}

/* Bends the middle joint until the end is `distance` from the upper one, if it can be. */
static int bend_limb(const snw_model *model, snw_joint *pose, int middle, const vector places[3],
                     float distance) {
    const vector upper = plus(places[1], -1.0f, places[0]),
                 lower = plus(places[2], -1.0f, places[1]);
    const float a = length_of(upper), b = length_of(lower);
    if (a == 0.0f || b == 0.0f) return 0;
    const float cosine = flush((distance * distance - a * a - b * b) / (2 * a * b));
    const float held = clamp(cosine, -1.0f, 1.0f);
    const vector from = unit(upper), to = unit(lower);
    const vector spare = unit(cross(from, cross(hinge_axis(model, pose, middle), from)));
    turn_joint(model, pose, middle, axis_between(from, to, spare),
               angle_of(square_root(1 - held * held), held) - degrees_between(from, to));
    return is_within(cosine, 1.00001f);
}

int snw_reach(const snw_model *model, snw_joint *pose, int upper, int middle, int end,
              const float target[3], const float *pole, float share) {
    const file_node *nodes = model->sections[NODES];
    const int joints[2] = {upper, middle};
    const snw_joint before[2] = {pose[upper], pose[middle]};
    const vector start = place_of_node(model, pose, upper);
    const vector places[3] = {start, place_of_node(model, pose, middle),
                              place_of_node(model, pose, end)};
    const vector way = plus(given(target), -1.0f, start), to = unit(way);
    const int reaches = bend_limb(model, pose, middle, places, length_of(way));

    const vector from = unit(plus(place_of_node(model, pose, end), -1.0f, start));
    turn_joint(model, pose, upper, axis_between(from, to, hinge_axis(model, pose, middle)),
               degrees_between(from, to));
    if (pole) {
        const vector side = unit(cross(to, plus(place_of_node(model, pose, middle), -1.0f, start))),
                     wanted = unit(cross(to, plus(given(pole), -1.0f, start)));
        turn_joint(model, pose, upper, to,
                   angle_of(along(cross(side, wanted), to), along(side, wanted)));
    }
    for (int at = 0; at < 2; at++) {
        float *angles = pose[joints[at]].angles, rise[3];
        for (int axis = 0; axis < 3; axis++)
            rise[axis] = flush(wrap(flush(before[at].angles[axis]) - flush(angles[axis])));
        advance_angles(nodes[joints[at]].order, angles, rise, 1.0f - flush(share));
    }
    return reaches;
}

/* ---- Parts. */

static int points_per_vertex(const snw_part *part) {
    return part->tables ? part->tables : part->node_count;
}

SKINNING int snw_next_part(const snw_model *model, snw_part *part) {
    if (part->next == model->part_count) return 0;
    if (part->next == 0) {
        part->nodes = model->sections[PART_NODES];
        part->points = model->sections[POINTS];
    } else {
        const size_t points = (size_t)part->vertex_count * (size_t)points_per_vertex(part);
        part->nodes += part->node_count;
        part->points = (const uint8_t *)part->points + POINT_BYTES * points;
        part->first_vertex += part->vertex_count;
    }
    const file_part *stored = (const file_part *)model->sections[PARTS] + part->next++;
    part->node_count = u16(stored->nodes);
    part->vertex_count = u16(stored->vertices);
    part->tables = u16(stored->tables);
    return 1;
}

int snw_part_node(const snw_part *part, int which) { return u16(part->nodes[which]); }

/* Points that are evenly spaced: those of some vertices, for one node or table. This is the one
 * place that knows how the formats lay them out. */
typedef struct {
    const uint8_t *position, *normal; /* The first one's x. The weight follows the normal's z. */
    int count;
    int width;                          /* Numbers from an x to its y. */
    int position_stride, normal_stride; /* Bytes to the next vertex. */
    int copy_stride;                    /* Bytes to the next node or table. */
} point_run;

static inline point_run find_run(const snw_model *model, const snw_part *part, int vertex,
                                 int which) {
    const int lane = model->format == 1 ? 0 : vertex & (LANES - 1), first = vertex - lane;
    const int left = part->vertex_count - first;
    const int vertex_bytes = POINT_BYTES * (part->tables ? 1 : part->node_count);
    point_run run;
    run.width = model->format == 1 ? 1 : left < LANES ? left : LANES;
    run.count = model->format == 1 ? left : run.width - lane;
    run.position_stride = model->format == 1 ? vertex_bytes : 2;
    run.normal_stride = model->format == 1 ? vertex_bytes : 1;
    run.copy_stride = POINT_BYTES * (part->tables ? part->vertex_count : run.width);
    const uint8_t *block = (const uint8_t *)part->points + (size_t)first * (size_t)vertex_bytes +
                           (size_t)which * (size_t)run.copy_stride;
    run.position = block + 2 * lane;
    run.normal = block + 6 * run.width + lane;
    return run;
}

static inline void advance(point_run *run) {
    run->position += run->position_stride;
    run->normal += run->normal_stride;
    run->count--;
}

static inline int16_t coordinate(const uint8_t *position, int width, int axis) {
    return (int16_t)u16(((const uint16_t *)(const void *)position)[axis * width]);
}

void snw_get_point(const snw_model *model, const snw_part *part, int vertex, int which,
                   snw_point *out) {
    const point_run run = find_run(model, part, vertex, which);
    for (int axis = 0; axis < 3; axis++) {
        out->position[axis] = coordinate(run.position, run.width, axis);
        out->normal[axis] = (int8_t)run.normal[axis * run.width];
    }
    out->weight = run.normal[3 * run.width];
}

OUT_OF_LINE void unit_columns(const snw_matrix *matrix, float out[3][3]) {
    for (int column = 0; column < 3; column++) {
        float *v = out[column];
        for (int row = 0; row < 3; row++) v[row] = flush(matrix->m[row][column]);
        const float scale = inverse_root(add_dot(1e-30f, v, v[0], v[1], v[2]));
        for (int row = 0; row < 3; row++) v[row] = flush(v[row] * scale);
    }
}

/* The angle from one node to the other, as a share of 180 degrees. Both have one scale. */
OUT_OF_LINE float hinge_turn(const snw_matrix *base, const snw_matrix *tip) {
    float from[3][3], to[3][3], r[3][3];
    unit_columns(base, from);
    unit_columns(tip, to);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) r[i][j] = flush(dot(from[i], to[j][0], to[j][1], to[j][2]));
    const float x = r[2][1] - r[1][2], y = r[0][2] - r[2][0], z = r[1][0] - r[0][1];
    return angle_of(square_root(x * x + y * y + z * z), r[0][0] + r[1][1] + r[2][2] - 1.0f) /
           180.0f;
}

int snw_find_table(const snw_matrix *base, const snw_matrix *tip, int tables, int *share) {
    const float at = clamp(hinge_turn(base, tip), 0.0f, 1.0f) * (float)(tables - 1);
    const int table = (int)at < tables - 2 ? (int)at : tables - 2;
    *share = (int)((at - (float)table) * 4096.0f + 0.5f);
    return table;
}

/* ---- Skinning. Points are stored times their weights, so a vertex's copies are just added up.
 * Two tables count as two copies, each under its share of the base's matrix. */

typedef struct {
    const snw_model *model;
    const snw_matrix *matrices;
    snw_part part;
    int table, share; /* As snw_find_table gives them. */
} posed_part;

static inline void before_first_part(posed_part *posed, const snw_model *model,
                                     const snw_matrix *matrices) {
    posed->model = model;
    posed->matrices = matrices;
    posed->part.next = posed->part.first_vertex = 0;
}

SKINNING OUT_OF_LINE int next_posed_part(posed_part *posed) {
    const snw_part *part = &posed->part;
    if (!snw_next_part(posed->model, &posed->part)) return 0;
    posed->table = posed->share = 0;
    if (part->tables)
        posed->table =
            snw_find_table(posed->matrices + snw_part_node(part, 0),
                           posed->matrices + snw_part_node(part, 1), part->tables, &posed->share);
    return 1;
}

/* Otherwise each point has all the weight, whatever it says. */
static inline int is_weighted(const snw_part *part) {
    return part->node_count > 1 && !part->tables;
}

SKINNING OUT_OF_LINE void copy_matrix(const posed_part *posed, int copy, snw_matrix *out) {
    const int tables = posed->part.tables;
    const snw_matrix *matrix = posed->matrices + snw_part_node(&posed->part, tables ? 0 : copy);
    for (int row = 0; row < 3; row++) {
        const float *from = matrix->m[row];
        float *to = out->m[row];
        to[0] = flush(from[0]), to[1] = flush(from[1]), to[2] = flush(from[2]),
        to[3] = flush(from[3]);
    }
    if (!tables) return;
    const float share = (float)(copy ? posed->share : 4096 - posed->share) * (1 / 4096.0f);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            out->m[row][column] = flush(out->m[row][column] * share);
}

/* Adds one copy to `count` vertices. One matrix stays in registers, which are too few for two. */
SKINNING OUT_OF_LINE void skin_copy(const posed_part *posed, int copy, int first, int count,
                                    snw_vertex *out) {
    snw_matrix matrix;
    copy_matrix(posed, copy, &matrix);
    float(*m)[4] = matrix.m;
    const float step = posed->model->step;
    const float to_x[3] = {flush(m[0][0] * step), flush(m[0][1] * step), flush(m[0][2] * step)};
    const float to_y[3] = {flush(m[1][0] * step), flush(m[1][1] * step), flush(m[1][2] * step)};
    const float to_z[3] = {flush(m[2][0] * step), flush(m[2][1] * step), flush(m[2][2] * step)};
    const int weighted = is_weighted(&posed->part), is_last = copy == posed->part.node_count - 1;
    const float share = weighted ? 1 / 255.0f : 1.0f;
    const float tx = m[0][3] * share, ty = m[1][3] * share, tz = m[2][3] * share;
    point_run run = {NULL, NULL, 0, 0, 0, 0, 0};
    for (int vertex = first; vertex < first + count; vertex++, out++, advance(&run)) {
        if (!run.count) run = find_run(posed->model, &posed->part, vertex, posed->table + copy);
        const float x = coordinate(run.position, run.width, 0),
                    y = coordinate(run.position, run.width, 1),
                    z = coordinate(run.position, run.width, 2);
        const float a = (int8_t)run.normal[0], b = (int8_t)run.normal[run.width],
                    c = (int8_t)run.normal[2 * run.width];
        float p[3] = {tx, ty, tz},
              n[3] = {dot(to_x, a, b, c), dot(to_y, a, b, c), dot(to_z, a, b, c)};
        if (weighted) {
            const float w = (float)(int)run.normal[3 * run.width];
            p[0] *= w, p[1] *= w, p[2] *= w;
        }
        if (copy > 0) {
            p[0] += out->position[0], p[1] += out->position[1], p[2] += out->position[2];
            n[0] += out->normal[0], n[1] += out->normal[1], n[2] += out->normal[2];
        }
        if (is_last) {
            const float scale = inverse_root(add_dot(1e-20f, n, n[0], n[1], n[2]));
            n[0] *= scale, n[1] *= scale, n[2] *= scale;
        }
        out->position[0] = add_dot(p[0], to_x, x, y, z);
        out->position[1] = add_dot(p[1], to_y, x, y, z);
        out->position[2] = add_dot(p[2], to_z, x, y, z);
        out->normal[0] = n[0], out->normal[1] = n[1], out->normal[2] = n[2];
    }
}

/* Skins `count` of the part's vertices. */
static void skin_some(const posed_part *posed, int first, int count, snw_vertex *out) {
    for (int copy = 0; copy < posed->part.node_count; copy++)
        skin_copy(posed, copy, first, count, out);
}

void snw_skin(const snw_model *model, const snw_matrix *matrices, snw_vertex *vertices) {
    posed_part posed;
    for (before_first_part(&posed, model, matrices); next_posed_part(&posed);)
        skin_some(&posed, 0, posed.part.vertex_count, vertices + posed.part.first_vertex);
}

/* ---- Drawing. */

void snw_get_batch(const snw_model *model, int batch, snw_batch *out) {
    const file_batch *stored = (const file_batch *)model->sections[BATCHES] + batch;
    out->material = u16(stored->material);
    out->first_corner = (int)u32(stored->first_corner);
    out->corner_count = stored->corners;
    out->triangle_count = stored->triangles;
    out->triangles = (const uint8_t *)model->sections[TRIANGLES] + 3 * u32(stored->first_triangle);
    const uint16_t *pieces = model->batch_pieces;
    out->piece = pieces && u16(pieces[batch]) != NONE ? u16(pieces[batch]) : -1;
}

SPECIALISED snw_corner corner_at(const snw_model *model, int corner) {
    const file_corner *stored = (const file_corner *)model->sections[CORNERS] + corner;
    const file_look *look = (const file_look *)model->sections[LOOKS] + u16(stored->look);
    const snw_corner found = {u16(stored->vertex),
                              (int16_t)u16(look->st[0]),
                              (int16_t)u16(look->st[1]),
                              {look->color[0], look->color[1], look->color[2], look->color[3]}};
    return found;
}

void snw_get_corner(const snw_model *model, int corner, snw_corner *out) {
    *out = corner_at(model, corner);
}

void snw_get_material(const snw_model *model, int material, snw_material *out) {
    const file_material *stored = (const file_material *)model->sections[MATERIALS] + material;
    out->name = name_at(model, stored->name);
    for (int part = 0; part < 4; part++) out->color[part] = stored->color[part];
    out->texture = u16(stored->texture) == NONE ? -1 : u16(stored->texture);
    out->coverage = (snw_coverage)stored->coverage;
    out->two_sided = stored->two_sided;
    static const file_surface plain = {SNW_REPEAT, SNW_REPEAT, 0, 0, {0, 0, 0}, 0};
    const file_surface *surface =
        model->surfaces ? (const file_surface *)model->surfaces + material : &plain;
    out->wrap_s = (snw_wrap)surface->wrap_s;
    out->wrap_t = (snw_wrap)surface->wrap_t;
    out->point_filter = surface->point_filter;
    out->unlit = surface->unlit;
    for (int part = 0; part < 3; part++) out->emission[part] = surface->emission[part];
}

void snw_get_texture(const snw_model *model, int texture, snw_texture *out) {
    const file_texture *stored = (const file_texture *)model->sections[TEXTURES] + texture;
    const uint8_t *first = (const uint8_t *)model->sections[TEXELS] + u32(stored->texels);
    out->width = u16(stored->width);
    out->height = u16(stored->height);
    out->bits = (int)u32(stored->bits);
    out->palette = out->bits == 4 ? first : NULL;
    out->texels = out->bits == 4 ? first + PALETTE_BYTES : first;
}

int snw_posed_texture(const snw_model *model, const snw_joint *pose, int material) {
    const file_swap *swaps = model->swaps;
    int texture = u16(((const file_material *)model->sections[MATERIALS])[material].texture);
    float strongest = 0.5f;
    for (int at = 0; at < model->swap_count; at++) {
        const float weight = snw_get_morph(model, pose, u16(swaps[at].morph));
        if (u16(swaps[at].material) != material || weight <= strongest) continue;
        strongest = weight;
        texture = u16(swaps[at].texture);
    }
    return texture == NONE ? -1 : texture;
}

/* ---- Packing. */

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

/* ---- Skinning and packing in one pass.
 *
 * Positions are summed in fixed point. Normals are summed as three fields of 21 bits in one word,
 * so that one multiplication does a matrix's column, and a table gives their length. A vertex for
 * which that is not exact enough, being beyond 16 bits or having a short normal, goes through
 * skin_some instead. */

#define FULL_FIELD 1030000.0f /* A little under 2^20, for rounding. */

enum {
    POSITION_BITS = 6, /* Of fraction. */
    /* With so many copies, and terms so large, a position's sum stays within 31 bits. */
    MOST_COPIES = 8,
    LARGEST_TERM = 1 << 26,
    FIELD_BITS = 21,
    /* A field's top 15 bits are squared. The table has an entry for each 2^18 of their sum. */
    ROOT_SHIFT = 18,
    FIRST_ROOT = 128,
    ROOTS = 1024 - FIRST_ROOT,
    UNIT_BITS = 24, /* Of a normal's fraction, once it is of length 1. */
    LIGHT_BITS = 13,
    LONGEST_NORMALS = 400 /* Summed over a vertex's copies. Longer ones leave a matrix few bits. */
};

/* A target is a corner times 2, plus LAST_TARGET if its vertex has no more. */
enum { LAST_TARGET = 1 };
#define NO_TARGET 0xffffffffu /* The only one of a vertex that has no corner. */

struct snw_plan {
    uint16_t inverse_roots[ROOTS];
    uint32_t words[]; /* The arrays of plan_arrays. */
};

/* Where each array starts, in words. */
typedef struct {
    size_t gains;   /* For each part, a float: what fills a field, or 0 if it must go slowly. */
    size_t targets; /* Vertex by vertex. */
    size_t colors;  /* Four bytes for each target. */
    size_t end;
} plan_arrays;

static inline plan_arrays arrays_of(const snw_model *model) {
    const size_t most_targets = (size_t)model->vertex_count + (size_t)model->corner_count;
    plan_arrays at;
    at.gains = 0;
    at.targets = (size_t)model->part_count;
    at.colors = at.targets + most_targets;
    at.end = at.colors + most_targets;
    return at;
}

size_t snw_plan_size(const snw_model *model) {
    return sizeof(snw_plan) + sizeof(uint32_t) * arrays_of(model).end;
}

OUT_OF_LINE float normal_length(const snw_model *model, const snw_part *part, int vertex,
                                int which) {
    snw_point point;
    snw_get_point(model, part, vertex, which, &point);
    const float n[3] = {point.normal[0], point.normal[1], point.normal[2]};
    const float square = add_dot(1.0f, n, n[0], n[1], n[2]);
    return square * inverse_root(square);
}

static float gain_of(const snw_model *model, const snw_part *part) {
    float longest = 1.0f;
    for (int vertex = 0; vertex < part->vertex_count; vertex++) {
        float sum = 0.0f;
        for (int which = 0; which < points_per_vertex(part); which++) {
            const float length = normal_length(model, part, vertex, which);
            sum = part->tables ? 2 * length : sum + length;
            if (sum > longest) longest = sum;
        }
    }
    return part->node_count > MOST_COPIES || longest > LONGEST_NORMALS ? 0.0f
                                                                       : FULL_FIELD / longest;
}

/* A counting sort, which borrows a word for each vertex. It gives how many targets there are. */
static uint32_t list_targets(const snw_model *model, uint32_t *targets, uint32_t *ends) {
    const file_corner *corners = model->sections[CORNERS];
    uint32_t total = 0;
    for (volatile uint32_t *end = ends; end < ends + model->vertex_count; end++) *end = 0;
    for (int at = 0; at < model->corner_count; at++) ends[u16(corners[at].vertex)]++;
    for (int vertex = 0; vertex < model->vertex_count; vertex++) {
        const uint32_t count = ends[vertex];
        targets[total] = NO_TARGET;
        ends[vertex] = count ? total : total + 1;
        total += count ? count : 1;
    }
    for (int at = 0; at < model->corner_count; at++)
        targets[ends[u16(corners[at].vertex)]++] = 2 * (uint32_t)at;
    for (int vertex = 0; vertex < model->vertex_count; vertex++)
        targets[ends[vertex] - 1] |= LAST_TARGET;
    return total;
}

static void list_colors(const snw_model *model, const uint32_t *targets, uint32_t count,
                        uint8_t *colors) {
    for (; count > 0; count--, targets++, colors += 4) {
        if (*targets == NO_TARGET) continue;
        const snw_corner corner = corner_at(model, (int)(*targets / 2));
        for (int part = 0; part < 4; part++) colors[part] = corner.color[part];
    }
}

const snw_plan *snw_make_plan(const snw_model *model, void *memory) {
    snw_plan *plan = memory;
    const plan_arrays at = arrays_of(model);
    for (int root = 0; root < ROOTS; root++) {
        const float square = ((float)(FIRST_ROOT + root) + 0.5f) * (1 << ROOT_SHIFT);
        plan->inverse_roots[root] = (uint16_t)(int)((1 << UNIT_BITS) * inverse_root(square) + 0.5f);
    }
    snw_part part = {0};
    for (uint32_t *gain = plan->words + at.gains; snw_next_part(model, &part); gain++)
        *gain = bits_of(gain_of(model, &part));
    uint32_t *targets = plan->words + at.targets, *colors = plan->words + at.colors;
    list_colors(model, targets, list_targets(model, targets, colors), (uint8_t *)colors);
    return plan;
}

/* One copy's matrix, as the loop wants it. */
typedef struct {
    /* Rows. A high_product with steps * 2^16, or with a weight * 2^23, is a term of a position. */
    int32_t position[3][4];
    int64_t normal[3]; /* Columns, as fields. */
} fast_copy;

typedef struct {
    posed_part posed;
    const uint16_t *inverse_roots;
    size_t to_colors; /* Words from a target to its colour. */
    float scale;
    const float *light;
    int fixed_light[4]; /* With LIGHT_BITS of fraction. */
    void *out;
    int32_t origin[3]; /* What a position starts from. */
    fast_copy copies[MOST_COPIES];
} fast_job;

/* The nearest whole number to a * b, which is within 2^22. */
static inline int64_t round_product(float a, float b) {
    const float shift = 12582912.0f; /* From 2^23 to 2^24, a float has no fraction. */
    return (int32_t)(bits_of(add_product(shift, a, b)) - bits_of(shift));
}

/* Gives 0 if the part must go slowly. */
SKINNING OUT_OF_LINE int prepare_copies(fast_job *job, float gain) {
    const int count = job->posed.part.node_count, weighted = is_weighted(&job->posed.part);
    const float step = job->posed.model->step, scale = job->scale * (1 << POSITION_BITS);
    const float per_step = flush(step * scale) * (1 << 16),
                per_weight = weighted ? scale * (512 / 255.0f) : scale;
    snw_matrix matrices[MOST_COPIES];
    float longest_row = 1e-20f;
    for (int copy = 0; copy < count; copy++) {
        copy_matrix(&job->posed, copy, matrices + copy);
        for (int row = 0; row < 3; row++) {
            const float *m = matrices[copy].m[row], square = dot(m, m[0], m[1], m[2]);
            if (!is_within(square, longest_row)) longest_row = square;
        }
    }
    const float inverse = inverse_root(longest_row);
    /* It is too large, or so small that skin_some's normals are no longer of length 1. */
    if (!is_within(per_step, LARGEST_TERM * inverse) || !is_within(inverse, step * 1e8f)) return 0;
    gain *= inverse;
    /* A position is counted from -32768, and is rounded by adding a half. */
    job->origin[0] = job->origin[1] = job->origin[2] = (2 * 32768 + 1) << (POSITION_BITS - 1);
    for (int copy = 0; copy < count; copy++) {
        fast_copy *out = job->copies + copy;
        int64_t x = 0, y = 0, z = 0;
        for (int row = 0; row < 3; row++) {
            const float *m = matrices[copy].m[row], moved = m[3] * per_weight;
            if (!is_within(moved, LARGEST_TERM)) return 0;
            x = x * (1 << FIELD_BITS) + round_product(m[0], gain);
            y = y * (1 << FIELD_BITS) + round_product(m[1], gain);
            z = z * (1 << FIELD_BITS) + round_product(m[2], gain);
            out->position[row][0] = (int32_t)(m[0] * per_step);
            out->position[row][1] = (int32_t)(m[1] * per_step);
            out->position[row][2] = (int32_t)(m[2] * per_step);
            out->position[row][3] = weighted ? (int32_t)moved : 0;
            if (!weighted) job->origin[row] += (int32_t)moved;
        }
        out->normal[0] = x, out->normal[1] = y, out->normal[2] = z;
    }
    return 1;
}

static inline const uint8_t *color_of(const fast_job *job, const uint32_t *target) {
    return (const uint8_t *)(target + job->to_colors);
}

/* Writes up to LANES vertices, and gives the target that follows theirs. */
SKINNING OUT_OF_LINE const uint32_t *skin_slowly(const fast_job *job, int first, int count,
                                                 const uint32_t *target, layout kind) {
    snw_vertex skinned[LANES];
    skin_some(&job->posed, first, count, skinned);
    for (const snw_vertex *vertex = skinned; vertex < skinned + count;
         vertex += *target++ & LAST_TARGET) {
        const uint32_t corner = *target / 2;
        if (*target == NO_TARGET) continue;
        if (kind == TINY3D)
            pack_tiny3d(vertex, job->scale,
                        ((tiny3d_pair *)job->out)[corner / 2].place[corner % 2]);
        else
            pack_libultra(vertex, job->scale, job->light, color_of(job, target),
                          (libultra_vertex *)job->out + corner);
    }
    return target;
}

typedef struct {
    int64_t normal;
    int32_t position[3];
} vertex_sum;

SPECIALISED int32_t terms(const int32_t row[4], int32_t x, int32_t y, int32_t z, int32_t weight) {
    return high_product(row[0], x) + high_product(row[1], y) + high_product(row[2], z) +
           high_product(row[3], weight);
}

/* Adds one copy of a run's vertices to their sums, which start at `origin` if that is not NULL. */
SPECIALISED void add_copy(const fast_copy *stored, const point_run *run, size_t offset, int width,
                          const int32_t *origin, int weighted, vertex_sum *sums) {
    const int position_stride = width == LANES ? 2 : run->position_stride,
              normal_stride = width == LANES ? 1 : run->normal_stride;
    const vertex_sum *const end = sums + run->count;
    const uint8_t *position = run->position + offset, *normal = run->normal + offset,
                  *weight = normal + 3 * width;
    /* There are registers for the one matrix or the other. */
    const int32_t(*m)[4] = stored->position;
    const int32_t to_x[4] = {m[0][0], m[0][1], m[0][2], m[0][3]},
                  to_y[4] = {m[1][0], m[1][1], m[1][2], m[1][3]},
                  to_z[4] = {m[2][0], m[2][1], m[2][2], m[2][3]};
    vertex_sum *sum = sums;
    do {
        const int32_t x = coordinate(position, width, 0) * 65536,
                      y = coordinate(position, width, 1) * 65536,
                      z = coordinate(position, width, 2) * 65536, w = weighted ? *weight << 23 : 0;
        const int32_t *from = origin ? origin : sum->position;
        const int32_t moved[3] = {from[0] + terms(to_x, x, y, z, w),
                                  from[1] + terms(to_y, x, y, z, w),
                                  from[2] + terms(to_z, x, y, z, w)};
        sum->position[0] = moved[0], sum->position[1] = moved[1], sum->position[2] = moved[2];
        position += position_stride;
        weight += normal_stride;
    } while (++sum != end);
    const int64_t of_x = stored->normal[0], of_y = stored->normal[1], of_z = stored->normal[2];
    do {
        sums->normal = (origin ? 0 : sums->normal) + of_x * (int8_t)normal[0] +
                       of_y * (int8_t)normal[width] + of_z * (int8_t)normal[2 * width];
        normal += normal_stride;
    } while (++sums != end);
}

SPECIALISED void add_copies(const fast_job *job, const point_run *run, int width,
                            const int32_t *origin, vertex_sum *sums) {
    const int count = job->posed.part.node_count;
    if (count == 1) add_copy(job->copies, run, 0, width, origin, 0, sums);
    else add_copy(job->copies, run, 0, width, origin, 1, sums);
    for (int copy = 1; copy < count; copy++)
        add_copy(job->copies + copy, run, (size_t)copy * (size_t)run->copy_stride, width, NULL, 1,
                 sums);
}

/* Sums the part's next vertices from `first`, and gives how many: at most LANES. */
SKINNING OUT_OF_LINE int sum_vertices(const fast_job *job, int first, vertex_sum *sums) {
    const posed_part *posed = &job->posed;
    const int32_t origin[3] = {job->origin[0], job->origin[1], job->origin[2]};
    point_run run = find_run(posed->model, &posed->part, first, posed->table);
    if (run.count > LANES) run.count = LANES;
    if (run.width == LANES) add_copies(job, &run, LANES, origin, sums);
    else add_copies(job, &run, run.width, origin, sums);
    return run.count;
}

/* From 0 to 65,535 if the position is within 16 bits. */
static inline uint32_t unbias(int32_t sum) { return (uint32_t)sum >> POSITION_BITS; }

/* The top 15 bits of a field. What a negative one borrows from the next is below those. */
static inline int field(int64_t fields, int axis) {
    return (int)((int64_t)((uint64_t)fields << (1 + FIELD_BITS * axis)) >> 49);
}

/* A field's coordinate in a normal that is `halves` / 2 long, to the nearest. */
static inline int quantise(int value, int inverse, int halves) {
    return (value * (inverse * halves >> 2) + (1 << (UNIT_BITS - 2))) >> (UNIT_BITS - 1);
}

/* From 0 to 1, with LIGHT_BITS of fraction. A plain clamp compiles to a `nor`, for which cen64
 * charges 57 cycles. */
static inline int clamp_light(int value) {
    if ((unsigned)value <= 1u << LIGHT_BITS) return value;
    return (value > 0) << LIGHT_BITS;
}

/* `x`, `y` and `z` are counted from -32768. */
static inline packed_place place_of(uint64_t x, uint64_t y, uint64_t z, uint64_t last) {
    return is_big_endian() ? (x << 48 | y << 32 | z << 16 | last) ^ 0x8000800080000000u
                           : (last << 48 | z << 32 | y << 16 | x) ^ 0x0000800080008000u;
}

static inline packed_shade shade_of(int r, int g, int b, int alpha) {
    return u32((uint32_t)r << 24 | (uint32_t)(g & 255) << 16 | (uint32_t)(b & 255) << 8 |
               (uint32_t)alpha);
}

SPECIALISED int lit_share(const fast_job *job, int a, int b, int c, int inverse) {
    const int *light = job->fixed_light;
    const int facing = (a * light[0] + b * light[1] + c * light[2]) >> LIGHT_BITS;
    return clamp_light(light[3] + clamp_light(facing * inverse >> (UNIT_BITS - LIGHT_BITS)));
}

static inline int dim(int level, int lit) {
    return (level * lit + (1 << (LIGHT_BITS - 1))) >> LIGHT_BITS;
}

/* Writes a vertex to its targets and gives the next one, or NULL if it must go slowly. */
SPECIALISED const uint32_t *write_vertex(const fast_job *job, const vertex_sum *sum,
                                         const uint32_t *target, void *out, layout kind) {
    const uint32_t x = unbias(sum->position[0]), y = unbias(sum->position[1]),
                   z = unbias(sum->position[2]);
    const int a = field(sum->normal, 0), b = field(sum->normal, 1), c = field(sum->normal, 2);
    const uint32_t root = (uint32_t)((a * a + b * b + c * c) >> ROOT_SHIFT) - FIRST_ROOT;
    if (*target == NO_TARGET) return target + 1;
    if ((x | y | z) > 0xffff || root >= ROOTS) return NULL;
    const int inverse = job->inverse_roots[root];
    const int shorter = inverse - (inverse >> 8) - 2; /* So that none rounds up out of its bits. */
    const int last = kind == TINY3D
                         ? tiny3d_normal(quantise(a, shorter, 31), quantise(b, shorter, 63),
                                         quantise(c, shorter, 31))
                         : 0;
    const packed_place place = place_of(x, y, z, (uint32_t)last);
    const packed_shade normal = shade_of(quantise(a, inverse, 254), quantise(b, inverse, 254),
                                         quantise(c, inverse, 254), 0);
    const int lit = kind == LIBULTRA_LIT ? lit_share(job, a, b, c, inverse) : 0;
    for (;; target++) {
        const uint32_t word = *target, corner = word / 2;
        if (kind == TINY3D) {
            ((packed_place *)out)[2 * corner - corner % 2] = place;
        } else {
            packed_shade *shade = (packed_shade *)out + 4 * corner + 3;
            const uint8_t *color = color_of(job, target);
            *shade = kind == LIBULTRA ? normal | (*shade & shade_of(0, 0, 0, 255))
                                      : shade_of(dim(color[0], lit), dim(color[1], lit),
                                                 dim(color[2], lit), color[3]);
            ((packed_place *)out)[2 * corner] = place;
        }
        if (word & LAST_TARGET) return target + 1;
    }
}

/* Writes the part's vertices, and gives the target that follows theirs. */
SPECIALISED const uint32_t *skin_part(const fast_job *job, int is_quick, const uint32_t *target,
                                      layout kind) {
    const int total = job->posed.part.vertex_count;
    void *const out = job->out;
    for (int first = 0, count; first < total; first += count) {
        vertex_sum sums[LANES];
        if (!is_quick) {
            count = total - first < LANES ? total - first : LANES;
            target = skin_slowly(job, first, count, target, kind);
            continue;
        }
        count = sum_vertices(job, first, sums);
        for (int lane = 0; lane < count; lane++) {
            const uint32_t *next = write_vertex(job, sums + lane, target, out, kind);
            target = next ? next : skin_slowly(job, first + lane, 1, target, kind);
        }
    }
    return target;
}

/* Gives 0 for a light that is too strong for its fixed point. */
static int fix_light(fast_job *job) {
    for (int at = 0; at < 4; at++) {
        if (!is_within(job->light[at], 2.0f)) return 0;
        job->fixed_light[at] = (int)round_product(flush(job->light[at]), 1 << LIGHT_BITS);
    }
    return 1;
}

SPECIALISED void skin_and_pack(const snw_model *model, const snw_plan *plan,
                               const snw_matrix *matrices, float scale, const float *light,
                               void *out, layout kind) {
    const plan_arrays at = arrays_of(model);
    fast_job job;
    job.inverse_roots = plan->inverse_roots;
    job.to_colors = at.colors - at.targets;
    job.scale = flush(scale);
    job.light = light;
    job.out = out;
    const int can_be_quick = kind != LIBULTRA_LIT || fix_light(&job);
    const uint32_t *target = plan->words + at.targets;
    before_first_part(&job.posed, model, matrices);
    for (const uint32_t *gain = plan->words + at.gains; next_posed_part(&job.posed); gain++) {
        const int is_quick = can_be_quick && *gain && prepare_copies(&job, float_of(*gain));
        target = skin_part(&job, is_quick, target, kind);
    }
}

SKINNING void snw_skin_tiny3d(const snw_model *model, const snw_plan *plan,
                              const snw_matrix *matrices, float scale, void *out) {
    skin_and_pack(model, plan, matrices, scale, NULL, out, TINY3D);
}

SKINNING void snw_skin_libultra(const snw_model *model, const snw_plan *plan,
                                const snw_matrix *matrices, float scale, const float *light,
                                void *out) {
    if (light) skin_and_pack(model, plan, matrices, scale, light, out, LIBULTRA_LIT);
    else skin_and_pack(model, plan, matrices, scale, NULL, out, LIBULTRA);
}
