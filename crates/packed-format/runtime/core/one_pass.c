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
        position += 2;
        weight++;
    } while (++sum != end);
    const int64_t of_x = stored->normal[0], of_y = stored->normal[1], of_z = stored->normal[2];
    do {
        sums->normal = (origin ? 0 : sums->normal) + of_x * (int8_t)normal[0] +
                       of_y * (int8_t)normal[width] + of_z * (int8_t)normal[2 * width];
        normal++;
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
    const point_run run = find_run(&posed->part, first, posed->table);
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
