# Stands in for the console's boot ROM in cen64: it starts the cartridge's boot block.

    .set noreorder
    .text
    li $t0, 0x34000000
    mtc0 $t0, $12           # Status
    li $t0, 0x0006e463
    mtc0 $t0, $16           # Config

    # The header and the boot block go to the RSP's data memory.
    li $t0, 0xb0000000
    li $t1, 0xa4000000
    addiu $t2, $t0, 0x1000
1:  lw $t3, 0($t0)
    addiu $t0, $t0, 4
    sw $t3, 0($t1)
    bne $t0, $t2, 1b
    addiu $t1, $t1, 4

    move $s3, $zero         # From a cartridge
    li $s4, 1               # NTSC
    move $s5, $zero         # A cold start
    li $s6, 0x3f            # The seed of the lockout chip
    move $s7, $zero
    li $sp, 0xa4001ff0
    li $t0, 0xa4000040
    jr $t0
    nop
