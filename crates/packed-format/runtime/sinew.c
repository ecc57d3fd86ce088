/* sinew's runtime. See sinew.h. MIT or Apache-2.0, at your option. */
#include "sinew.h"

/* ---- The file's records. Their numbers are big-endian, and are read through the functions below.
 */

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
    TAGS
};
enum { JOINT, HELPER, HINGE_BASE, HINGE_TIP };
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

/* Points are in blocks: of LANES vertices in format 2, and of one in format 1. */
enum { POINT_BYTES = 10, LANES = 8, BYTES_AFTER_LANES = 16 };

static const struct {
    char tag[5];
    uint8_t record_bytes;
} kinds[TAGS] = {{"NAME", 1},
                 {"TEXL", 1},
                 {"NODE", sizeof(file_node)},
                 {"PART", sizeof(file_part)},
                 {"PNOD", 2},
                 {"LANE", POINT_BYTES},
                 {"MATL", sizeof(file_material)},
                 {"TEXR", sizeof(file_texture)},
                 {"BTCH", sizeof(file_batch)},
                 {"CORN", sizeof(file_corner)},
                 {"LOOK", sizeof(file_look)},
                 {"TRIS", 3},
                 {"CLIP", sizeof(file_clip)},
                 {"TRAK", sizeof(file_track)},
                 {"KEYS", sizeof(file_key)},
                 {"surf", sizeof(file_surface)},
                 {"bnds", sizeof(file_bounds)}};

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

static inline float i16(uint16_t stored) { return (float)(int16_t)u16(stored); }

static inline float f32(uint32_t stored) {
    union {
        uint32_t word;
        float number;
    } both;
    both.word = u32(stored) & 0x7f800000u ? u32(stored) : 0;
    return both.number;
}

/* ---- Arithmetic. */

#define RADIANS_PER_DEGREE 0.017453292f
#define PI 3.14159265f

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
    union {
        float number;
        uint32_t word;
    } guess;
    guess.number = square;
    guess.word = 0x5f400000u - (guess.word >> 1);
    float root = guess.number;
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
    if (degrees >= -180.0f && degrees <= 180.0f) return degrees;
    degrees = clamp(degrees, -1e8f, 1e8f);
    return degrees - 360.0f * (float)(int32_t)(degrees / 360.0f + (degrees < 0.0f ? -0.5f : 0.5f));
}

/* Turns the quaternion `q` further, about an axis. The series are good to a few millionths. */
static inline void turn(float q[4], int axis, float degrees) {
    const float half = wrap(degrees) * (RADIANS_PER_DEGREE / 2), x = half * half;
    const float s =
        half * (1 + x * (-1 / 6.0f + x * (1 / 120.0f + x * (-1 / 5040.0f + x * (1 / 362880.0f)))));
    const float c =
        1 + x * (-0.5f +
                 x * (1 / 24.0f + x * (-1 / 720.0f + x * (1 / 40320.0f + x * (-1 / 3628800.0f)))));
    const int u = axis == 2 ? 0 : axis + 1, v = 3 - axis - u;
    const float along = q[axis], first = q[u], second = q[v], w = q[3];
    q[axis] = c * along + s * w;
    q[u] = c * first - s * second;
    q[v] = c * second + s * first;
    q[3] = c * w - s * along;
}

/* The angle from 0 to pi whose sine and cosine are in this ratio. The sine is not negative. */
static float angle_of(float sine, float cosine) {
    const float size = cosine < 0.0f ? -cosine : cosine;
    /* The tangent of the way from 45 degrees, and then of half that, for which the series is short.
     */
    const float whole = (sine - size) / (sine + size + 1e-20f), square = 1 + whole * whole;
    const float t = whole / (1 + square * inverse_root(square)), x = t * t;
    const float acute =
        PI / 4 + 2 * t * (1 + x * (-1 / 3.0f + x * (1 / 5.0f + x * (-1 / 7.0f + x * (1 / 9.0f)))));
    return cosine < 0.0f ? PI - acute : acute;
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
    return is_number(model, stored) && u32(stored) > 0 && u32(stored) < 0x80000000u;
}

/* Takes `count` more of `most` records, and tells whether there were so many. */
static int take(uint32_t *taken, uint32_t count, uint32_t most) {
    if (count > most - *taken) return 0;
    *taken += count;
    return 1;
}

static int are_nodes_sound(const snw_model *model) {
    const file_node *node = model->sections[NODES];
    for (uint32_t at = 0; at < model->counts[NODES]; at++, node++) {
        if (u32(node->name) >= model->counts[NAMES] || u16(node->joint) >= model->counts[NODES])
            return 0;
        if (u16(node->parent) != NONE && u16(node->parent) >= at) return 0;
        if (node->role > HINGE_TIP || node->axis > (node->role >= HINGE_BASE ? 2 : NO_AXIS))
            return 0;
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

static int are_clips_sound(const snw_model *model) {
    const file_clip *clip = model->sections[CLIPS];
    const file_track *track = model->sections[TRACKS];
    const file_key *all_keys = model->sections[KEYS];
    uint32_t tracks = 0, keys = 0;
    for (uint32_t at = 0; at < model->counts[CLIPS]; at++, clip++) {
        if (u32(clip->name) >= model->counts[NAMES] || !is_positive(model, clip->rate) ||
            !clip->frames)
            return 0;
        if (u32(clip->first_track) != tracks || u32(clip->first_key) != keys) return 0;
        if (!take(&tracks, u16(clip->tracks), model->counts[TRACKS])) return 0;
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
static int kind_of(const char tag[4]) {
    for (int kind = 0; kind < TAGS; kind++) {
        const char *known = kinds[kind].tag;
        if (tag[0] == known[0] && tag[1] == known[1] && tag[2] == known[2] && tag[3] == known[3])
            return kind;
    }
    return TAGS;
}

static snw_status find_sections_2(const file_header *header, section *found) {
    const file_entry_2 *entry = (const void *)(header + 1);
    if (!fits(header, sizeof *header, u32(header->sections), sizeof *entry)) return SNW_DAMAGED;
    for (uint32_t left = u32(header->sections); left > 0; left--, entry++) {
        const uint32_t offset = u32(entry->offset), bytes = u32(entry->bytes);
        const int kind = kind_of(entry->tag);
        if (kind == TAGS && entry->tag[0] >= 'A' && entry->tag[0] <= 'Z') return SNW_TOO_NEW;
        if (!fits(header, offset, bytes, 1)) return SNW_DAMAGED;
        if (kind == TAGS) continue;
        if (found[kind].start || bytes % kinds[kind].record_bytes) return SNW_DAMAGED;
        if (kind == POINTS && u32(header->size) - offset - bytes < BYTES_AFTER_LANES)
            return SNW_DAMAGED;
        found[kind].start = (const uint8_t *)header + offset;
        found[kind].count = bytes / kinds[kind].record_bytes;
    }
    return SNW_OK;
}

snw_status snw_open(snw_model *model, const void *buffer, size_t size) {
    const file_header *header = buffer;
    section found[TAGS];
    uint32_t vertices = 0;
    if ((uintptr_t)buffer % 8) return SNW_UNALIGNED;
    if (size < 4 || u32(header->magic) != 0x534e571au) return SNW_NOT_SNW;
    if (size < sizeof *header) return SNW_DAMAGED;
    model->format = u16(header->version);
    if (model->format != 1 && model->format != 2) return SNW_TOO_NEW;
    if (u32(header->size) > size || !is_positive(model, header->units_per_metre) ||
        !is_positive(model, header->step))
        return SNW_DAMAGED;
    /* A compiler would turn a plain loop into a call of memset. */
    for (volatile section *at = found; at < found + TAGS; at++) {
        at->start = NULL;
        at->count = 0;
    }
    const snw_status status =
        model->format == 1 ? find_sections_1(header, size, found) : find_sections_2(header, found);
    if (status != SNW_OK) return status;
    for (int kind = 0; kind < SECTIONS; kind++) {
        model->sections[kind] = found[kind].start ? found[kind].start : buffer;
        model->counts[kind] = found[kind].count;
    }
    model->surfaces = found[SURFACES].start;
    model->bounds = found[BOUNDS].start;
    if (!are_surfaces_sound(model, found[SURFACES].count) ||
        !are_bounds_sound(model, found[BOUNDS].count))
        return SNW_DAMAGED;
    model->cache = u16(header->cache);
    if (!model->counts[NAMES] || ((const char *)model->sections[NAMES])[model->counts[NAMES] - 1])
        return SNW_DAMAGED;
    if (!are_nodes_sound(model) || !are_parts_sound(model, &vertices) ||
        !are_materials_sound(model))
        return SNW_DAMAGED;
    if (!are_batches_sound(model, vertices) || !are_clips_sound(model)) return SNW_DAMAGED;
    model->node_count = (int)model->counts[NODES];
    model->part_count = (int)model->counts[PARTS];
    model->vertex_count = (int)vertices;
    model->corner_count = (int)model->counts[CORNERS];
    model->triangle_count = (int)model->counts[TRIANGLES];
    model->batch_count = (int)model->counts[BATCHES];
    model->material_count = (int)model->counts[MATERIALS];
    model->texture_count = (int)model->counts[TEXTURES];
    model->clip_count = (int)model->counts[CLIPS];
    model->units_per_metre = f32(header->units_per_metre);
    model->step = f32(header->step);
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

int snw_find_node(const snw_model *model, const char *name) {
    for (int node = 0; node < model->node_count; node++)
        if (is_same(snw_node_name(model, node), name)) return node;
    return -1;
}

int snw_find_clip(const snw_model *model, const char *name) {
    const file_clip *clips = model->sections[CLIPS];
    for (int clip = 0; clip < model->clip_count; clip++)
        if (is_same(name_at(model, clips[clip].name), name)) return clip;
    return -1;
}

/* ---- Poses. */

void snw_get_clip(const snw_model *model, int clip, snw_clip *out) {
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    out->name = name_at(model, stored->name);
    out->frames = u16(stored->frames);
    out->rate = f32(stored->rate);
    out->seconds = (float)(out->frames - 1) / out->rate;
}

int snw_get_bounds(const snw_model *model, int clip, snw_bounds *out) {
    if (!model->bounds) return 0;
    const file_bounds *stored = (const file_bounds *)model->bounds + (clip + 1);
    for (int axis = 0; axis < 3; axis++) {
        out->low[axis] = f32(stored->low[axis]);
        out->high[axis] = f32(stored->high[axis]);
    }
    return 1;
}

void snw_rest(const snw_model *model, snw_joint *pose) {
    const file_node *node = model->sections[NODES];
    for (int left = model->node_count; left > 0; left--, node++, pose++) {
        for (int axis = 0; axis < 3; axis++) {
            pose->angles[axis] = f32(node->rest[axis]);
            pose->translation[axis] = f32(node->rest[3 + axis]);
            pose->scale[axis] = f32(node->rest[6 + axis]);
        }
    }
}

/* The value of `count` keys at a frame, in steps. */
static float between_keys(const file_key *key, int count, float frame, int is_angle) {
    const int whole = (int)frame;
    while (count > 1) {
        const int half = count >> 1;
        if (u16(key[half].frame) <= whole) {
            key += half;
            count -= half;
        } else if (half > 1) {
            /* The key after the one that is sought stays within reach. */
            count = half + 1;
        } else {
            const int from = (int16_t)u16(key[0].value), rise = (int16_t)u16(key[1].value) - from;
            const float way =
                (frame - (float)u16(key[0].frame)) / (float)(u16(key[1].frame) - u16(key[0].frame));
            return (float)from +
                   (way > 0.0f ? way : 0.0f) * (float)(is_angle ? (int16_t)rise : rise);
        }
    }
    return i16(key->value);
}

void snw_sample(const snw_model *model, int clip, float seconds, snw_joint *pose) {
    const file_clip *stored = (const file_clip *)model->sections[CLIPS] + clip;
    const file_track *track =
        (const file_track *)model->sections[TRACKS] + u32(stored->first_track);
    const file_key *keys = (const file_key *)model->sections[KEYS] + u32(stored->first_key);
    const float frame = clamp(seconds * f32(stored->rate), 0.0f, (float)(u16(stored->frames) - 1));
    snw_rest(model, pose);
    for (int left = u16(stored->tracks); left > 0; left--, track++) {
        snw_joint *joint = pose + u16(track->channel) / CHANNELS;
        const int channel = u16(track->channel) % CHANNELS;
        const float change =
            f32(track->step) * between_keys(keys, u16(track->keys), frame, channel < 3);
        if (channel < 3) joint->angles[channel] = wrap(joint->angles[channel] + change);
        else if (channel < 6) joint->translation[channel - 3] += change;
        else joint->scale[channel - 6] += change;
        keys += u16(track->keys);
    }
}

void snw_blend(const snw_model *model, const snw_joint *from, const snw_joint *to, float share,
               snw_joint *out) {
    for (int left = model->node_count; left > 0; left--, from++, to++, out++) {
        for (int axis = 0; axis < 3; axis++) {
            out->angles[axis] =
                wrap(from->angles[axis] + share * wrap(to->angles[axis] - from->angles[axis]));
            out->translation[axis] =
                from->translation[axis] + share * (to->translation[axis] - from->translation[axis]);
            out->scale[axis] = from->scale[axis] + share * (to->scale[axis] - from->scale[axis]);
        }
    }
}

/* The node's rotation in its parent, as a quaternion of no certain length. */
static void rotation(const file_node *node, const float angles[3], float out[4]) {
    float q[4];
    for (int at = 0; at < 4; at++) q[at] = i16(node->after[at]) * (1 / 32767.0f);
    if (node->role == HINGE_TIP) {
        const float low = f32(node->range[0]);
        turn(q, node->axis, clamp(angles[node->axis], low, f32(node->range[1])) - low);
    } else {
        for (int at = 0; at < 3; at++) {
            const int axis = node->order[at];
            const float degrees = angles[axis] * i16(node->shares[axis]) * 0.01f;
            if (degrees != 0.0f) turn(q, axis, degrees);
        }
    }
    const float x = i16(node->before[0]), y = i16(node->before[1]), z = i16(node->before[2]),
                w = i16(node->before[3]);
    out[0] = w * q[0] + x * q[3] + y * q[2] - z * q[1];
    out[1] = w * q[1] + y * q[3] + z * q[0] - x * q[2];
    out[2] = w * q[2] + z * q[3] + x * q[1] - y * q[0];
    out[3] = w * q[3] - x * q[0] - y * q[1] - z * q[2];
}

void snw_matrices(const snw_model *model, const snw_joint *pose, snw_matrix *matrices) {
    static const snw_matrix identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    static const snw_joint still = {{0, 0, 0}, {0, 0, 0}, {1, 1, 1}};
    const file_node *node = model->sections[NODES];
    for (int at = 0; at < model->node_count; at++, node++) {
        const snw_joint *joint = pose + u16(node->joint),
                        *place = node->role == HINGE_TIP ? &still : joint;
        const snw_matrix *parent =
            u16(node->parent) == NONE ? &identity : matrices + u16(node->parent);
        float q[4], growth = 1.0f;
        rotation(node, joint->angles, q);
        if (node->role == HELPER && node->axis != NO_AXIS && node->range[0] != node->range[1]) {
            const float from = f32(node->range[0]);
            growth += clamp((joint->angles[node->axis] - from) / (f32(node->range[1]) - from), 0.0f,
                            1.0f);
        }
        const float two = 2.0f / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] + 1e-20f);
        const float x = two * q[0], y = two * q[1], z = two * q[2];
        const float xx = x * q[0], xy = x * q[1], xz = x * q[2], yy = y * q[1], yz = y * q[2],
                    zz = z * q[2];
        const float wx = x * q[3], wy = y * q[3], wz = z * q[3];
        const float turned[3][3] = {{1 - yy - zz, xy - wz, xz + wy},
                                    {xy + wz, 1 - xx - zz, yz - wx},
                                    {xz - wy, yz + wx, 1 - xx - yy}};
        for (int row = 0; row < 3; row++) {
            const float a = parent->m[row][0], b = parent->m[row][1], c = parent->m[row][2];
            float *out = matrices[at].m[row];
            out[0] = (a * turned[0][0] + b * turned[1][0] + c * turned[2][0]) *
                     (growth * place->scale[0]);
            out[1] = (a * turned[0][1] + b * turned[1][1] + c * turned[2][1]) *
                     (growth * place->scale[1]);
            out[2] = (a * turned[0][2] + b * turned[1][2] + c * turned[2][2]) *
                     (growth * place->scale[2]);
            out[3] = a * place->translation[0] + b * place->translation[1] +
                     c * place->translation[2] + parent->m[row][3];
        }
    }
}

/* ---- Parts. */

static int points_per_vertex(const snw_part *part) {
    return part->tables ? part->tables : part->node_count;
}

int snw_next_part(const snw_model *model, snw_part *part) {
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

void snw_get_point(const snw_model *model, const snw_part *part, int vertex, int which,
                   snw_point *out) {
    const size_t lanes = model->format == 1 ? 1 : LANES, count = (size_t)part->vertex_count;
    const size_t lane = (size_t)vertex & (lanes - 1), first = (size_t)vertex - lane;
    const size_t width = count - first < lanes ? count - first : lanes;
    const size_t before = part->tables ? (size_t)which * count + first
                                       : first * (size_t)part->node_count + (size_t)which * width;
    const uint16_t *words = (const uint16_t *)part->points + before * (POINT_BYTES / 2);
    const uint8_t *bytes = (const uint8_t *)(words + 3 * width);
    for (size_t axis = 0; axis < 3; axis++) {
        out->position[axis] = (int16_t)u16(words[axis * width + lane]);
        out->normal[axis] = (int8_t)bytes[axis * width + lane];
    }
    out->weight = bytes[3 * width + lane];
}

/* ---- Skinning. Points are stored times their weights, so copies are just added up. Each pass
 * keeps one matrix in registers, since the console has too few for two. */

static inline void finish_normal(snw_vertex *out, float x, float y, float z) {
    const float normal[3] = {x, y, z}, scale = inverse_root(add_dot(1e-20f, normal, x, y, z));
    out->normal[0] = x * scale;
    out->normal[1] = y * scale;
    out->normal[2] = z * scale;
}

/* The angle from one node to the other, as a share of 180 degrees. Both have one scale. */
static float hinge_turn(const snw_matrix *base, const snw_matrix *tip) {
    float r[3][3], scale[2][3];
    for (int column = 0; column < 3; column++) {
        for (int which = 0; which < 2; which++) {
            const float(*m)[4] = which ? tip->m : base->m;
            scale[which][column] =
                inverse_root(m[0][column] * m[0][column] + m[1][column] * m[1][column] +
                             m[2][column] * m[2][column] + 1e-20f);
        }
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            r[i][j] = (base->m[0][i] * tip->m[0][j] + base->m[1][i] * tip->m[1][j] +
                       base->m[2][i] * tip->m[2][j]) *
                      scale[0][i] * scale[1][j];
    const float x = r[2][1] - r[1][2], y = r[0][2] - r[2][0], z = r[1][0] - r[0][1];
    const float square = x * x + y * y + z * z + 1e-20f;
    return angle_of(square * inverse_root(square), r[0][0] + r[1][1] + r[2][2] - 1.0f) / PI;
}

int snw_find_table(const snw_matrix *base, const snw_matrix *tip, int tables, int *share) {
    const float at = clamp(hinge_turn(base, tip), 0.0f, 1.0f) * (float)(tables - 1);
    const int table = (int)at < tables - 2 ? (int)at : tables - 2;
    *share = (int)((at - (float)table) * 4096.0f + 0.5f);
    return table;
}

void snw_skin(const snw_model *model, const snw_matrix *matrices, snw_vertex *vertices) {
    snw_part part;
    part.next = part.first_vertex = 0;
    while (snw_next_part(model, &part)) {
        int table = 0, share = 0;
        if (part.tables)
            table = snw_find_table(matrices + snw_part_node(&part, 0),
                                   matrices + snw_part_node(&part, 1), part.tables, &share);
        for (int vertex = 0; vertex < part.vertex_count; vertex++, vertices++) {
            float p[3] = {0, 0, 0}, n[3] = {0, 0, 0};
            for (int at = 0; at < part.node_count; at++) {
                const float(*m)[4] = matrices[snw_part_node(&part, part.tables ? 0 : at)].m;
                const float mix = part.tables ? (float)(at ? share : 4096 - share) / 4096 : 1.0f;
                snw_point point;
                snw_get_point(model, &part, vertex, table + at, &point);
                const float w = part.tables || part.node_count == 1 ? 1.0f : point.weight / 255.0f;
                for (int row = 0; row < 3; row++) {
                    p[row] += mix * (model->step * dot(m[row], point.position[0], point.position[1],
                                                       point.position[2]) +
                                     w * m[row][3]);
                    n[row] += mix * dot(m[row], point.normal[0], point.normal[1], point.normal[2]);
                }
            }
            for (int row = 0; row < 3; row++) vertices->position[row] = p[row];
            finish_normal(vertices, n[0], n[1], n[2]);
        }
    }
}

/* ---- Drawing. */

void snw_get_batch(const snw_model *model, int batch, snw_batch *out) {
    const file_batch *stored = (const file_batch *)model->sections[BATCHES] + batch;
    out->material = u16(stored->material);
    out->first_corner = (int)u32(stored->first_corner);
    out->corner_count = stored->corners;
    out->triangle_count = stored->triangles;
    out->triangles = (const uint8_t *)model->sections[TRIANGLES] + 3 * u32(stored->first_triangle);
}

void snw_get_corner(const snw_model *model, int corner, snw_corner *out) {
    const file_corner *stored = (const file_corner *)model->sections[CORNERS] + corner;
    const file_look *look = (const file_look *)model->sections[LOOKS] + u16(stored->look);
    out->vertex = u16(stored->vertex);
    out->s = (int16_t)u16(look->st[0]);
    out->t = (int16_t)u16(look->st[1]);
    for (int part = 0; part < 4; part++) out->color[part] = look->color[part];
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

/* The nearest whole number from -half to half - 1. */
static inline int within(float value, int half) {
    return (int)(clamp(value, (float)-half, (float)(half - 1)) + ((float)half + 0.5f)) - half;
}

void snw_pack_tiny3d(const snw_model *model, const snw_vertex *vertices, float scale, void *out) {
    /* Two corners share 32 bytes. */
    struct {
        int16_t place[2][4];
        uint32_t color[2];
        int16_t st[2][2];
    } *pairs = out;
    for (int at = 0; at < model->corner_count; at++) {
        snw_corner corner;
        snw_get_corner(model, at, &corner);
        const snw_vertex *vertex = vertices + corner.vertex;
        int16_t *place = pairs[at / 2].place[at % 2];
        for (int axis = 0; axis < 3; axis++)
            place[axis] = (int16_t)within(vertex->position[axis] * scale, 32768);
        /* Five, six and five bits, each with a sign. */
        place[3] = (int16_t)((within(vertex->normal[0] * 15.5f, 16) & 31) << 11 |
                             (within(vertex->normal[1] * 31.5f, 32) & 63) << 5 |
                             (within(vertex->normal[2] * 15.5f, 16) & 31));
        pairs[at / 2].color[at % 2] = (uint32_t)corner.color[0] << 24 |
                                      (uint32_t)corner.color[1] << 16 |
                                      (uint32_t)corner.color[2] << 8 | corner.color[3];
        pairs[at / 2].st[at % 2][0] = corner.s;
        pairs[at / 2].st[at % 2][1] = corner.t;
    }
}

void snw_pack_libultra(const snw_model *model, const snw_vertex *vertices, float scale,
                       const float *light, void *out) {
    struct {
        int16_t place[3], flag, st[2];
        uint8_t shade[4];
    } *vtx = out;
    for (int at = 0; at < model->corner_count; at++, vtx++) {
        snw_corner corner;
        snw_get_corner(model, at, &corner);
        const snw_vertex *vertex = vertices + corner.vertex;
        const float *n = vertex->normal;
        const float lit =
            light ? clamp(light[3] + clamp(n[0] * light[0] + n[1] * light[1] + n[2] * light[2],
                                           0.0f, 1.0f),
                          0.0f, 1.0f)
                  : 0.0f;
        for (int axis = 0; axis < 3; axis++) {
            vtx->place[axis] = (int16_t)within(vertex->position[axis] * scale, 32768);
            vtx->shade[axis] = (uint8_t)(light ? (int)(lit * (float)corner.color[axis] + 0.5f)
                                               : within(n[axis] * 127.0f, 128));
        }
        vtx->shade[3] = corner.color[3];
        vtx->flag = 0;
        vtx->st[0] = corner.s;
        vtx->st[1] = corner.t;
    }
}
