/* What a ROM that is made for a test prints, in this order. Every number is whole.
 *
 *   v X Y Z             each vertex of the held frame, by snw_skin, in 16ths of a unit
 *   time NAME N         microseconds of `sample`, `matrices`, `skin` and `pack` (snw_pack_tiny3d),
 *                       and of `libultra`: from a clip and a time to Vtx, on the CPU in one pass
 *   time busy N         the CPU's part of a cross-fade, a masked layer and two morphs
 *   apart CASE P N R    the RSP against the C path, over several frames of the first clip: the
 *                       worst difference of a coordinate in output units, that of a normal's part
 *                       in steps of its packing, and the largest coordinate that the RSP wrote.
 *                       CASE is `clip`, `stretched`, `mirrored` or `edge`
 *   dma BYTES TRANSFERS what the kernel moves in a frame
 *
 * A model that the RSP does not skin has no `busy`, `apart` or `dma` lines. Then the ROM draws the
 * held frame, and every 16 frames prints `sinew: cpu N us, rsp N us, frame N us`, as every ROM
 * does. */
#ifndef REPORT_H
#define REPORT_H

#include "character.h"

/* Reports on the first clip at a time, or on the rest pose if there is no clip. */
void report(character *who, float seconds);

#endif
