/* The console's hardware, as far as the player needs it. */
#ifndef MACHINE_H
#define MACHINE_H

#include <stdint.h>

enum { WIDTH = 320, HEIGHT = 240, TICKS_PER_SECOND = 46875000 };
enum { FREE_MEMORY = 0x20000, FRAME_BUFFERS = 0x380000, FRAME_BUFFER_BYTES = 0x28000 };
enum { BUTTON_A = 0x8000, BUTTON_B = 0x4000, BUTTON_Z = 0x2000, BUTTON_START = 0x1000 };
enum { BUTTON_LEFT = 0x200, BUTTON_RIGHT = 0x100 };

typedef struct {
    int buttons;
    int x, y; /* The stick, to about 80 each way. */
} controller;

static inline void *cached(uint32_t address) { return (void *)(0x80000000u | address); }
static inline uint32_t physical(const void *pointer) { return (uint32_t)pointer & 0x1fffffffu; }

/* The Count register. */
static inline uint32_t ticks(void) {
    uint32_t count;
    __asm__ volatile("mfc0 %0, $9" : "=r"(count) : : "memory");
    return count;
}

void start_machine(void);
void read_cartridge(void *to, uint32_t offset, uint32_t size);
controller read_controller(void);
/* Has the RDP run a list that ends in a full sync, and waits for it. */
void run_list(const void *start, const void *end);
/* Shows a frame buffer from the next field on, and waits for that. */
void show(uint32_t frame_buffer);
/* Writes a line of text to the IS-Viewer port, which emulators and some cartridges log. */
void print(const char *line);

#endif
