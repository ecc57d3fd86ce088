/* Sets the processor up, and calls main. */
    .section .start, "ax"
    .set noreorder
    .globl _start
_start:
    li    $t0, 0x34000000   /* Status: the FPU on, with all 32 registers; no interrupts. */
    mtc0  $t0, $12
    li    $sp, 0x80027ff0
    li    $t0, 0x01000000   /* The FPU flushes tiny numbers to zero, and traps on nothing. */
    ctc1  $t0, $31
    la    $t0, bss_start
    la    $t1, bss_end
1:  sw    $zero, 0($t0)
    sltu  $v0, $t0, $t1
    bnez  $v0, 1b
    addiu $t0, $t0, 4
    j     main
    nop
