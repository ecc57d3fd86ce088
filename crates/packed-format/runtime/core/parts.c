/* ---- Parts, and where their points lie. */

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

/* The points of a block, from one vertex on, for one node or table. */
typedef struct {
    const uint8_t *position, *normal; /* The first one's x. The weight follows the normal's z. */
    int count;
    int width;       /* Numbers from an x to its y. */
    int copy_stride; /* Bytes to the next node or table. */
} point_run;

static inline point_run find_run(const snw_part *part, int vertex, int which) {
    const int lane = vertex & (LANES - 1), first = vertex - lane;
    const int left = part->vertex_count - first;
    const int vertex_bytes = POINT_BYTES * (part->tables ? 1 : part->node_count);
    point_run run;
    run.width = left < LANES ? left : LANES;
    run.count = run.width - lane;
    run.copy_stride = POINT_BYTES * (part->tables ? part->vertex_count : run.width);
    const uint8_t *block = (const uint8_t *)part->points + (size_t)first * (size_t)vertex_bytes +
                           (size_t)which * (size_t)run.copy_stride;
    run.position = block + 2 * lane;
    run.normal = block + 6 * run.width + lane;
    return run;
}

static inline void advance(point_run *run) {
    run->position += 2;
    run->normal++;
    run->count--;
}

static inline int16_t coordinate(const uint8_t *position, int width, int axis) {
    return (int16_t)u16(((const uint16_t *)(const void *)position)[axis * width]);
}

void snw_get_point(const snw_model *model, const snw_part *part, int vertex, int which,
                   snw_point *out) {
    (void)model;
    const point_run run = find_run(part, vertex, which);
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
