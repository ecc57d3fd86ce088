/* The console's 4 MiB:
 *   0x000400  the program, within 96 KiB, and its variables
 *   0x028000  below: the stack. Above: the model and its arrays
 *   0x380000  two frame buffers and the depth buffer */
ENTRY(_start)
SECTIONS {
    . = 0x80000400;
    .text : { KEEP(*(.start)) *(.text*) *(.rodata*) *(.data*) }
    ASSERT(. <= 0x80018400, "the player is too large")
    .bss ALIGN(8) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; }
    ASSERT(. <= 0x80020000, "the stack has too little room")
    /DISCARD/ : { *(.MIPS.*) *(.reginfo) *(.comment) *(.note*) *(.pdr) *(.gnu*) *(.eh_frame) }
}
