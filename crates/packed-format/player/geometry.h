/* Vectors and boxes. */
#ifndef GEOMETRY_H
#define GEOMETRY_H

#include "sinew.h"

#define PI 3.14159265f
#define EMPTY_BOX ((snw_bounds){{1e30f, 1e30f, 1e30f}, {-1e30f, -1e30f, -1e30f}})

static inline float least(float a, float b) { return a < b ? a : b; }
static inline float most(float a, float b) { return a > b ? a : b; }
static inline float clamp(float value, float low, float high) {
    return least(most(value, low), high);
}

static inline float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void enclose(snw_bounds *box, const float point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = least(box->low[axis], point[axis]);
        box->high[axis] = most(box->high[axis], point[axis]);
    }
}

static inline float middle_of(const snw_bounds *box, int axis) {
    return (box->low[axis] + box->high[axis]) / 2;
}

/* A box's length along a direction. */
static inline float extent(const snw_bounds *box, const float direction[3]) {
    float sum = 0.0f;
    for (int axis = 0; axis < 3; axis++)
        sum += __builtin_fabsf(direction[axis]) * (box->high[axis] - box->low[axis]);
    return sum;
}

static inline float longest_side(const snw_bounds *box) {
    float side = 0.0f;
    for (int axis = 0; axis < 3; axis++) side = most(side, box->high[axis] - box->low[axis]);
    return side;
}

/* The largest coordinate in a box. It is never quite zero. */
static inline float reach_of(const snw_bounds *box) {
    float reach = 1e-9f;
    for (int axis = 0; axis < 3; axis++)
        reach = most(reach, most(-box->low[axis], box->high[axis]));
    return reach;
}

#endif
