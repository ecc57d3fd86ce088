#include "report.h"

#include "machine.h"
#include "text.h"

/* The comparisons below read the file's records themselves. The console is big-endian, as they are.
 */
enum { PARTS = 3, PART_NODES, POINTS };
typedef struct {
    uint16_t nodes, vertices, tables;
} part;
typedef struct {
    int16_t position[3];
    int8_t normal[3];
    uint8_t weight;
} point;

void report_count(const char *name, uint32_t ticks_taken) {
    char line[64];
    put_number(put_text(put_text(put_text(line, "count "), name), " "), (int32_t)(ticks_taken / 2));
    print(line);
}

/* Skinning as one would first write it. A table counts as two copies, with no search for them. */
static void skin_plainly(character *who) {
    const part *of = who->model.sections[PARTS];
    const uint16_t *node = who->model.sections[PART_NODES];
    const point *points = who->model.sections[POINTS];
    snw_vertex *out = who->vertices;
    for (uint32_t left = who->model.counts[PARTS]; left > 0; left--, of++) {
        for (int vertex = 0; vertex < of->vertices; vertex++, out++) {
            for (int row = 0; row < 3; row++) out->position[row] = out->normal[row] = 0.0f;
            for (int copy = 0; copy < of->nodes; copy++) {
                const point *p = points + vertex * of->nodes + copy;
                const snw_matrix *matrix = who->matrices + node[copy];
                for (int row = 0; row < 3; row++) {
                    out->position[row] += matrix->m[row][3] * (float)p->weight / 255.0f;
                    for (int column = 0; column < 3; column++) {
                        out->position[row] +=
                            matrix->m[row][column] * (float)p->position[column] * who->model.step;
                        out->normal[row] += matrix->m[row][column] * (float)p->normal[column];
                    }
                }
            }
            const float *n = out->normal,
                        length = __builtin_sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + 1e-20f);
            for (int row = 0; row < 3; row++) out->normal[row] /= length;
        }
        points += of->vertices * (of->tables ? of->tables : of->nodes);
        node += of->nodes;
    }
}

/* The runtime itself, on as many vertices that all follow one node. */
static void skin_rigidly(character *who) {
    const part whole = {1, (uint16_t)who->model.vertex_count, 0};
    const void *parts = who->model.sections[PARTS];
    const uint32_t count = who->model.counts[PARTS];
    who->model.sections[PARTS] = &whole;
    who->model.counts[PARTS] = 1;
    snw_skin(&who->model, who->matrices, who->vertices);
    who->model.sections[PARTS] = parts;
    who->model.counts[PARTS] = count;
}

void report_skin(character *who) {
    for (int at = 0; at < who->model.vertex_count; at++) {
        char line[64], *end = put_text(line, "v");
        for (int axis = 0; axis < 3; axis++)
            end = put_number(put_text(end, " "), (int32_t)(16 * who->vertices[at].position[axis]));
        print(line);
    }
    uint32_t start = ticks();
    skin_plainly(who);
    report_count("plain", ticks() - start);
    start = ticks();
    skin_rigidly(who);
    report_count("rigid", ticks() - start);
}
