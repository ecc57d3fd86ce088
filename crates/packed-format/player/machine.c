#include "machine.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DMEM(index) REGISTER(0xa4000000u + 4 * (index))
#define IMEM(index) REGISTER(0xa4001000u + 4 * (index))
#define SP_STATUS REGISTER(0xa4040010u)
#define SP_PC REGISTER(0xa4080000u)
#define DP(index) REGISTER(0xa4100000u + 4 * (index))
#define MI(index) REGISTER(0xa4300000u + 4 * (index))
#define VI(index) REGISTER(0xa4400000u + 4 * (index))
#define PI(index) REGISTER(0xa4600000u + 4 * (index))
#define SI(index) REGISTER(0xa4800000u + 4 * (index))

enum { DP_START, DP_END, DP_CURRENT, DP_STATUS };
enum { MI_MODE, MI_VERSION, MI_INTERRUPTS };
enum { VI_CONTROL, VI_ORIGIN, VI_WIDTH, VI_INTERRUPT_LINE, VI_CURRENT, VI_TIMINGS };
enum { VI_H_VIDEO = 9, VI_X_SCALE = 12, VI_Y_SCALE };
enum { PI_MEMORY, PI_CARTRIDGE, PI_TO_CARTRIDGE, PI_TO_MEMORY, PI_STATUS };
enum { SI_MEMORY, SI_READ, SI_WRITE = 4, SI_STATUS = 6 };
enum { BUSY = 3, VI_INTERRUPT = 0x08, DP_INTERRUPT = 0x20, CLEAR_DP_INTERRUPT = 0x800 };
enum { CARTRIDGE = 0x10000000, PIF_MEMORY = 0x1fc007c0 };

enum { SP_HALTED = 1, SP_CLEAR_HALT = 1, SP_SET_HALT = 2, SP_CLEAR_BROKE = 4 };
enum { SP_CLEAR_INTERRUPT = 8, SP_INTERRUPT_ON_BREAK = 0x100, TASK_TYPE = 0xfc0 / 4 };
enum { DP_PENDING = 0x600, CAUSE_RESET = 0x1000 };
/* The boot block leaves the television standard here. */
#define TV_TYPE REGISTER(0xa0000300u)
enum { PAL, NTSC, MPAL };

void flush_cache(void) {
    for (uint32_t line = 0; line < CACHE_BYTES; line += LINE_BYTES)
        __asm__ volatile("cache 1, 0(%0)" : : "r"(cached(line)) : "memory");
}

void write_back(const void *start, uint32_t bytes) {
#pragma GCC unroll 8
    for (uint32_t line = (uint32_t)start; line < (uint32_t)start + bytes; line += LINE_BYTES)
        __asm__ volatile("cache 21, 0(%0)" : : "r"(line) : "memory");
}

void *allocate(uint32_t bytes) {
    static uint32_t next = FREE_MEMORY;
    void *memory = cached(next);
    next += (bytes + 15) & ~15u;
    if (next > FRAME_BUFFERS) stop("the model does not fit the memory");
    return memory;
}

static void wait_for_pi(void) {
    while (PI(PI_STATUS) & BUSY) {}
}

static void wait_for_si(void) {
    while (SI(SI_STATUS) & BUSY) {}
    SI(SI_STATUS) = 0;
}

static void wait_for_field(void) {
    VI(VI_CURRENT) = 0;
    while (!(MI(MI_INTERRUPTS) & VI_INTERRUPT)) {}
}

/* 320 by 240, in 16 bits. PAL has 288 lines, over which the picture is stretched. */
static void start_video(uint32_t standard) {
    /* The colour burst, half-lines in a field, a line's length and its leaps, the picture's columns
     * and half-lines, the burst's half-lines, and the scales across and down. */
    static const uint32_t timings[3][9] = {
        [PAL] = {0x0404233a, 625, 21 << 16 | 3177, 3183 << 16 | 3182, 128 << 16 | 768,
                 45 << 16 | 621, 9 << 16 | 619, 0x200, 0x400 * HEIGHT / 288},
        [NTSC] = {0x03e52239, 525, 3093, 3093 << 16 | 3093, 108 << 16 | 748, 37 << 16 | 511,
                  14 << 16 | 516, 0x200, 0x400},
        [MPAL] = {0x04651e39, 525, 4 << 16 | 3089, 3097 << 16 | 3098, 108 << 16 | 748,
                  37 << 16 | 511, 14 << 16 | 516, 0x200, 0x400}};
    VI(VI_ORIGIN) = FRAME_BUFFERS;
    VI(VI_WIDTH) = WIDTH;
    VI(VI_INTERRUPT_LINE) = 2;
    for (int at = 0; at < 9; at++) VI(VI_TIMINGS + at) = timings[standard][at];
    VI(VI_CONTROL) = 0x3202;
}

void start_machine(void) {
    /* Unless it is told that the boot is over, the PIF halts the console after five seconds. */
    wait_for_si();
    REGISTER(0xa0000000u + PIF_MEMORY + 60) = 8;
    start_video(TV_TYPE <= MPAL ? TV_TYPE : NTSC);
    /* Clears the RDP's XBUS, freeze and flush bits. */
    DP(DP_STATUS) = 0x15;
}

/* The button gives half a second's warning. A console that restarts while it draws, or while its
 * picture is stretched, may hang. */
void stop_if_reset(void) {
    uint32_t cause;
    __asm__ volatile("mfc0 %0, $13" : "=r"(cause));
    if (!(cause & CAUSE_RESET)) return;
    wait_for_field();
    VI(VI_Y_SCALE) = 0x400;
    VI(VI_H_VIDEO) = 0;
    print("sinew: reset");
    for (;;) {}
}

void stop(const char *reason) {
    print(reason);
    for (;;) stop_if_reset();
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

void load_rsp(const uint32_t *code, uint32_t bytes) {
    SP_STATUS = SP_SET_HALT;
    for (uint32_t at = 0; at < bytes / 4; at++) IMEM(at) = code[at];
}

void start_rsp(const void *job) {
    DMEM(0) = physical(job);
    SP_PC = 0;
    /* mupen64plus takes this word for the type of a libultra task, and halts only by interrupt. */
    DMEM(TASK_TYPE) = 0;
    SP_STATUS = SP_CLEAR_HALT | SP_CLEAR_BROKE | SP_CLEAR_INTERRUPT | SP_INTERRUPT_ON_BREAK;
}

void wait_for_rsp(void) {
    const uint32_t start = ticks();
    while (!(SP_STATUS & SP_HALTED) && ticks() - start < TICKS_PER_SECOND / 4) {}
}

/* The RDP holds two pieces: the one that it reads, and one that waits. */
void queue_rdp(const void *start, const void *end) {
    write_back(start, (uint32_t)end - (uint32_t)start);
    while (DP(DP_STATUS) & DP_PENDING) {}
    DP(DP_START) = physical(start);
    DP(DP_END) = physical(end);
}

void finish_rdp(const void *start, const void *end) {
    MI(MI_MODE) = CLEAR_DP_INTERRUPT;
    queue_rdp(start, end);
    while (!(MI(MI_INTERRUPTS) & DP_INTERRUPT)) {}
}

void show(uint32_t frame_buffer) {
    wait_for_field();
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
