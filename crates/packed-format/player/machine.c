#include "machine.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DP(index) REGISTER(0xa4100000u + 4 * (index))
#define MI(index) REGISTER(0xa4300000u + 4 * (index))
#define VI(index) REGISTER(0xa4400000u + 4 * (index))
#define PI(index) REGISTER(0xa4600000u + 4 * (index))
#define SI(index) REGISTER(0xa4800000u + 4 * (index))

enum { DP_START, DP_END, DP_CURRENT, DP_STATUS };
enum { MI_MODE, MI_VERSION, MI_INTERRUPTS };
enum { VI_CONTROL, VI_ORIGIN, VI_CURRENT = 4 };
enum { PI_MEMORY, PI_CARTRIDGE, PI_TO_CARTRIDGE, PI_TO_MEMORY, PI_STATUS };
enum { SI_MEMORY, SI_READ, SI_WRITE = 4, SI_STATUS = 6 };
enum { BUSY = 3, VI_INTERRUPT = 0x08, DP_INTERRUPT = 0x20, CLEAR_DP_INTERRUPT = 0x800 };
enum { CARTRIDGE = 0x10000000, PIF_MEMORY = 0x1fc007c0 };

/* Writes the whole data cache back to memory, and empties it. */
static void flush_cache(void) {
    for (uint32_t line = 0; line < 8192; line += 16)
        __asm__ volatile("cache 1, 0(%0)" : : "r"(cached(line)) : "memory");
}

static void wait_for_pi(void) {
    while (PI(PI_STATUS) & BUSY) {}
}

static void wait_for_si(void) {
    while (SI(SI_STATUS) & BUSY) {}
    SI(SI_STATUS) = 0;
}

void start_machine(void) {
    /* NTSC at 320 by 240, in 16 bits. */
    static const uint32_t video[] = {0x3202,     FRAME_BUFFERS, WIDTH, 2,          0,
                                     0x03e52239, 0x20d,         0xc15, 0x0c150c15, 0x006c02ec,
                                     0x002501ff, 0x000e0204,    0x200, 0x400};
    /* Unless it is told that the boot is over, the PIF halts the console after five seconds. */
    wait_for_si();
    REGISTER(0xa0000000u + PIF_MEMORY + 60) = 8;
    for (uint32_t at = 0; at < sizeof video / sizeof *video; at++) VI(at) = video[at];
    /* Clears the RDP's XBUS, freeze and flush bits. */
    DP(DP_STATUS) = 0x15;
}

void read_cartridge(void *to, uint32_t offset, uint32_t size) {
    flush_cache();
    wait_for_pi();
    PI(PI_MEMORY) = physical(to);
    PI(PI_CARTRIDGE) = CARTRIDGE + offset;
    PI(PI_TO_MEMORY) = size - 1;
    wait_for_pi();
    PI(PI_STATUS) = 2;
}

controller read_controller(void) {
    static uint32_t block[16] __attribute__((aligned(16)));
    volatile uint32_t *words = (volatile uint32_t *)(0xa0000000u | physical(block));
    /* One byte to the first port, the command 1, and four bytes back; then the end, and "go". */
    for (int at = 0; at < 16; at++) words[at] = 0;
    words[0] = 0xff010401;
    words[1] = 0xffffffff;
    words[2] = 0xfe000000;
    words[15] = 1;
    for (int step = 0; step < 2; step++) {
        wait_for_si();
        SI(SI_MEMORY) = physical(block);
        SI(step == 0 ? SI_WRITE : SI_READ) = PIF_MEMORY;
    }
    wait_for_si();
    const uint32_t state =
        words[0] & 0xc000 ? 0 : words[1]; /* Those bits say that none is plugged in. */
    return (controller){(int)(state >> 16), (int8_t)(state >> 8), (int8_t)state};
}

void run_list(const void *start, const void *end) {
    flush_cache();
    DP(DP_START) = physical(start);
    DP(DP_END) = physical(end);
    while (!(MI(MI_INTERRUPTS) & DP_INTERRUPT)) {}
    MI(MI_MODE) = CLEAR_DP_INTERRUPT;
}

void show(uint32_t frame_buffer) {
    VI(VI_CURRENT) = 0;
    while (!(MI(MI_INTERRUPTS) & VI_INTERRUPT)) {}
    VI(VI_ORIGIN) = frame_buffer;
}

void print(const char *line) {
    uint32_t length = 0, word = 0;
    for (char letter = 0; letter != '\n'; length++) {
        letter = line[length] ? line[length] : '\n';
        word = (length % 4 ? word : 0) | (uint32_t)(uint8_t)letter << (24 - 8 * (length % 4));
        wait_for_pi();
        REGISTER(0xb3ff0020u + length / 4 * 4) = word;
    }
    wait_for_pi();
    REGISTER(0xb3ff0014u) = length;
}
