/* Builds a list of the RDP's commands. Each function takes where to write, and returns the end. */
#ifndef RDP_H
#define RDP_H

#include "sinew.h"

/* A corner on the screen. */
typedef struct {
    float x, y;
    /* Depth from 0 to 32,767; red, green and blue to 255; S and T. All are times 65,536. */
    float depth, color[3], st[2];
} rdp_corner;

uint32_t *rdp_clear(uint32_t *list, uint32_t frame_buffer, uint32_t depth_buffer);
uint32_t *rdp_texture(uint32_t *list, const snw_texture *texture);
uint32_t *rdp_material(uint32_t *list, const snw_material *material, int paletted);
uint32_t *rdp_triangle(uint32_t *list, const rdp_corner *a, const rdp_corner *b,
                       const rdp_corner *c, int textured);
/* Sets the ink for the rectangles that follow. */
uint32_t *rdp_ink(uint32_t *list);
uint32_t *rdp_rectangle(uint32_t *list, int x, int y, int width, int height);
uint32_t *rdp_finish(uint32_t *list);

#endif
