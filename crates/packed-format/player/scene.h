/* Draws the character through the camera, with the lights of `sinew render`. */
#ifndef SCENE_H
#define SCENE_H

#include "camera.h"

void draw_character(const character *who, const camera *view);

#endif
