/* A compiler may call these even where the source does not, to clear or copy a struct. */
#include <stddef.h>

void *memset(void *to, int value, size_t size) {
    for (size_t at = 0; at < size; at++) ((char *)to)[at] = (char)value;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t at = 0; at < size; at++) ((char *)to)[at] = ((const char *)from)[at];
    return to;
}
