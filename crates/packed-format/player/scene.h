/* The character, the camera, and drawing the one through the other. */
#ifndef SCENE_H
#define SCENE_H

#include "sinew.h"

/* A vertex as the camera sees it, in the model's units. */
typedef struct {
    float x, y, z, light;
} seen_vertex;

typedef struct {
    snw_model model;
    snw_joint *pose;
    snw_matrix *matrices;
    snw_vertex *vertices;
    seen_vertex *seen;
} character;

/* It has no perspective, and the lights of `sinew render`. */
typedef struct {
    float yaw, pitch; /* In radians. */
    float pixels;     /* To a unit. */
    float middle[3];  /* What it looks at, in the model's space. */
} camera;

/* Fills `seen`. `low` and `high` get the box around that. */
void look_at(character *who, const camera *view, float low[3], float high[3]);
/* Moves what the camera looks at by `share` of the way to the middle of that box. */
void follow(camera *view, const float low[3], const float high[3], float share);
uint32_t *draw_character(uint32_t *list, const character *who, const camera *view,
                         const float low[3], const float high[3]);

#endif
