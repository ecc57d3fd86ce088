/* The camera, which has no perspective, and how it keeps the character on the screen. */
#ifndef CAMERA_H
#define CAMERA_H

#include "character.h"

typedef struct {
    float yaw, pitch; /* In radians. */
    float zoom;       /* At 1, the character fits the screen. */
    float middle[3];  /* What it looks at, in the model's space. */
    float pixels;     /* To a unit, before the zoom. */
    int follows;      /* Whether it goes along with the character. */
} camera;

/* The camera's right, up and back. */
void camera_axes(const camera *view, float axes[3][3]);
/* Fits all of a clip. It stands still, unless the clip travels so far that the character would be
 * small: then it fits the largest pose, and follows. This leaves the character in any pose. */
void fit_clip(camera *view, character *who, int clip);
/* Fits the present pose closely, as `sinew render` does. */
void fit_pose(camera *view, const character *who);
/* Catches up with the present pose, after so many seconds. */
void follow(camera *view, const character *who, float elapsed);

#endif
