/* What a ROM that is made for a test prints. */
#ifndef REPORT_H
#define REPORT_H

#include "scene.h"

/* Prints `count NAME N`. In mupen64plus's interpreter an instruction takes two ticks. */
void report_count(const char *name, uint32_t ticks_taken);
/* Prints each vertex in 16ths of a unit, and what other ways of skinning would cost. */
void report_skin(character *who);

#endif
