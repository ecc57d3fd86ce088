/* The kernel with the RSP to itself. `cargo xtask player` builds this into sinew_rsp_code.h. MIT or
 * Apache-2.0, at your option. */
    .set noreorder
    .text
    .equ snw_dmem, 0
    lw      $4, 0($0)
#include "sinew_kernel.inc"
    break
    nop
