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

static inline float squares_apart(const float one[3], const float other[3]) {
    float sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float degrees = flush(wrap(one[axis] - other[axis]));
        sum += degrees * degrees;
    }
    return sum;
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
    const float *best = squares_apart(other, near) < squares_apart(one, near) ? other : one;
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
