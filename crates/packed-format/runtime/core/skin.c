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
    point_run run = {NULL, NULL, 0, 0, 0};
    for (int vertex = first; vertex < first + count; vertex++, out++, advance(&run)) {
        if (!run.count) run = find_run(&posed->part, vertex, posed->table + copy);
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
