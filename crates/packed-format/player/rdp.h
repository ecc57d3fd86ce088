/* The RDP's commands, but for triangles. Each function adds to the list. */
#ifndef RDP_H
#define RDP_H

#include "sinew.h"

/* Starts a frame. The RDP clears both buffers while the caller goes on. */
void rdp_clear(uint32_t frame_buffer, uint32_t depth_buffer);
void rdp_load_texture(const snw_texture *texture);
/* `texture` is the one that was loaded last, or NULL if the material has none. */
void rdp_material(const snw_material *material, const snw_shading *shading,
                  const snw_texture *texture);
/* Sets the ink for the rectangles that follow. */
void rdp_ink(void);
void rdp_rectangle(int x, int y, int width, int height);
/* Ends the frame, and waits until it is drawn. */
void rdp_finish(void);

#endif
