/* Text on the screen, and numbers as text. */
#ifndef TEXT_H
#define TEXT_H

#include <stdint.h>

/* Draws up to 34 letters in the current ink. */
void draw_text(int x, int y, const char *text);
/* These two end the text with a zero, and return where that stands. */
char *put_text(char *to, const char *text);
char *put_number(char *to, int32_t number);

#endif
