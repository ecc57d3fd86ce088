/* What the tests of motion share: an open character, and plain arithmetic on its matrices. */
#ifndef POSING_H
#define POSING_H

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sinew_player.h"

enum { MOST_NODES = 256, MOST_BYTES = 1 << 20 };
#define DEGREES (180 / 3.14159265358979323846)

typedef snw_joint whole_pose[MOST_NODES];
/* x, y, z and w. */
typedef struct {
    double q[4];
} turn;

/* The model that the first argument names, and the same with the clips of the second. */
static snw_model body, moves;

static inline size_t read_file(const char *path, void *bytes) {
    FILE *file = fopen(path, "rb");
    assert(file);
    const size_t size = fread(bytes, 1, MOST_BYTES, file);
    fclose(file);
    return size;
}

static inline void open_character(int argc, char **argv) {
    static uint64_t bytes[2][MOST_BYTES / 8];
    if (argc != 3 || snw_open(&body, bytes[0], read_file(argv[1], bytes[0])) != SNW_OK ||
        snw_open_clips(&moves, &body, bytes[1], read_file(argv[2], bytes[1])) != SNW_OK)
        exit(2);
    assert(body.node_count <= MOST_NODES);
}

static inline void start(snw_player *player) {
    static snw_joint memory[8 * MOST_NODES];
    assert(snw_player_size(&body) <= sizeof memory);
    snw_start_player(player, &body, memory);
}

/* The rotation of a matrix whose columns are at right angles. */
static inline turn turn_of(const snw_matrix *matrix) {
    double m[3][3];
    for (int column = 0; column < 3; column++) {
        double length = 0;
        for (int row = 0; row < 3; row++) length += pow(matrix->m[row][column], 2);
        for (int row = 0; row < 3; row++)
            m[row][column] = (double)matrix->m[row][column] / sqrt(length);
    }
    const double rows[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 0;
    for (int at = 1; at < 4; at++)
        if (rows[at][at] > rows[best][best]) best = at;
    const double *row = rows[best], length = hypot(hypot(row[0], row[1]), hypot(row[2], row[3]));
    return (turn){{row[0] / length, row[1] / length, row[2] / length, row[3] / length}};
}

/* The inverse of `from`, times `to`. */
static inline turn between(turn from, turn to) {
    const double *a = from.q, *b = to.q;
    return (turn){{a[3] * b[0] - a[0] * b[3] - a[1] * b[2] + a[2] * b[1],
                   a[3] * b[1] - a[1] * b[3] - a[2] * b[0] + a[0] * b[2],
                   a[3] * b[2] - a[2] * b[3] - a[0] * b[1] + a[1] * b[0],
                   a[3] * b[3] + a[0] * b[0] + a[1] * b[1] + a[2] * b[2]}};
}

static inline double degrees_apart(turn one, turn other) {
    const turn way = between(one, other);
    return 2 * DEGREES * atan2(hypot(hypot(way.q[0], way.q[1]), way.q[2]), fabs(way.q[3]));
}

/* A node's rotation in its parent. */
static inline turn own_turn(const snw_matrix *matrices, int node) {
    const int parent = snw_node_parent(&body, node);
    const turn whole = turn_of(matrices + node);
    return parent < 0 ? whole : between(turn_of(matrices + parent), whole);
}

#endif
