#include "camera.h"

#include "geometry.h"
#include "machine.h"

/* The shares of the screen that a clip's box and a held pose take up. */
#define CLIP_SHARE 0.9f
#define POSE_SHARE 0.94f
/* The camera follows if standing still would show the character at less than this of its size. */
#define LEAST_SIZE 0.7f
/* So many poses of a clip are measured beforehand. `follow` makes room for any that is larger. */
enum { SAMPLES = 12 };

/* For an angle within 3 pi / 2 of zero. */
static float sine(float radians) {
    float sum = 0.0f, term = radians;
    for (int power = 2; power < 22 && __builtin_fabsf(term) > 1e-7f; power += 2) {
        sum += term;
        term *= -radians * radians / (float)(power * (power + 1));
    }
    return sum;
}

void camera_axes(const camera *view, float axes[3][3]) {
    const float sy = sine(view->yaw), cy = sine(view->yaw + PI / 2);
    const float sp = sine(view->pitch), cp = sine(view->pitch + PI / 2);
    axes[0][0] = cy, axes[0][1] = 0.0f, axes[0][2] = -sy;
    axes[1][0] = -sp * sy, axes[1][1] = cp, axes[1][2] = -sp * cy;
    axes[2][0] = cp * sy, axes[2][1] = sp, axes[2][2] = cp * cy;
}

/* The pixels to a unit at which so much fills the screen. */
static float filling(float width, float height) {
    return 1.0f / (most(width / WIDTH, height / HEIGHT) + 1e-9f);
}

static float filling_box(const camera *view, const snw_bounds *box) {
    float axes[3][3];
    camera_axes(view, axes);
    return filling(extent(box, axes[0]), extent(box, axes[1]));
}

void fit_clip(camera *view, character *who, int clip) {
    snw_clip timing = {0};
    if (clip >= 0) snw_get_clip(&who->model, clip, &timing);
    snw_bounds whole = EMPTY_BOX;
    const int is_bounded = snw_get_bounds(&who->model, clip, &whole);
    float closest = 1e30f;
    /* Backwards, so that the first frame's box is left. */
    for (int sample = clip >= 0 ? SAMPLES : 0; sample >= 0; sample--) {
        animate(who, clip, timing.seconds * (float)sample / SAMPLES);
        closest = least(closest, filling_box(view, &who->box));
        enclose(&whole, who->box.low);
        enclose(&whole, who->box.high);
    }
    const float still = filling_box(view, &whole);
    view->follows = !is_bounded || still < LEAST_SIZE * closest;
    view->pixels = CLIP_SHARE * (view->follows ? closest : still);
    for (int axis = 0; axis < 3; axis++)
        view->middle[axis] = middle_of(view->follows ? &who->box : &whole, axis);
}

void fit_pose(camera *view, const character *who) {
    float axes[3][3];
    camera_axes(view, axes);
    snw_bounds seen = EMPTY_BOX;
    for (int at = 0; at < who->model.corner_count; at++) {
        const int16_t *place = who->pairs[at / 2].place[at % 2];
        const float p[3] = {place[0] / who->scale, place[1] / who->scale, place[2] / who->scale};
        enclose(&seen, (float[3]){dot(axes[0], p), dot(axes[1], p), dot(axes[2], p)});
    }
    view->follows = 0;
    view->pixels = POSE_SHARE * filling(seen.high[0] - seen.low[0], seen.high[1] - seen.low[1]);
    for (int at = 0; at < 3; at++) {
        view->middle[at] = who->origin[at];
        for (int axis = 0; axis < 3; axis++)
            view->middle[at] += axes[axis][at] * middle_of(&seen, axis);
    }
}

void follow(camera *view, const character *who, float elapsed) {
    if (!view->follows) return;
    view->pixels = least(view->pixels, filling_box(view, &who->box));
    float axes[3][3], behind[3];
    camera_axes(view, axes);
    for (int at = 0; at < 3; at++)
        behind[at] = (middle_of(&who->box, at) - view->middle[at]) * (1.0f - 4 * elapsed);
    /* It lags, which smooths the walk's sway, but by a small part of the room that is spare. */
    for (int axis = 0; axis < 3; axis++) {
        const float screen = (axis == 0 ? WIDTH : HEIGHT) / view->pixels;
        const float spare = most(screen - extent(&who->box, axes[axis]), 0.0f) / 8;
        const float lag = dot(behind, axes[axis]), excess = lag - clamp(lag, -spare, spare);
        for (int at = 0; at < 3; at++) behind[at] -= excess * axes[axis][at];
    }
    for (int at = 0; at < 3; at++) view->middle[at] = middle_of(&who->box, at) - behind[at];
}
