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
