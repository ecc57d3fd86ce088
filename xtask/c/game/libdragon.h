/* Stands in for libdragon when the manual's listings are compiled. */
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t r, g, b, a;
} color_t;
void assertf(bool holds, const char *format, ...);
