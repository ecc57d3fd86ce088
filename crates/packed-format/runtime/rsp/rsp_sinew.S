/* The kernel as an overlay of libdragon's queue. Its one command has the job's address in its low
 * 24 bits. MIT or Apache-2.0, at your option. */
#include <rsp_queue.inc>

    .data
    RSPQ_BeginOverlayHeader
    RSPQ_DefineCommand snw_skin_command, 4
    RSPQ_EndOverlayHeader
    RSPQ_EmptySavedState

    .text
snw_skin_command:
    sll     $4, $4, 8
    srl     $4, $4, 8
#include "sinew_kernel.inc"
    j       RSPQ_Loop
    nop

    .bss
    .align 4
snw_dmem:
    .space DMEM_BYTES
