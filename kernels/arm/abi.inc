// How a kernel meets AAPCS64 and the contract in kernel.hpp.
//
// Kernels call nothing and use no general register above x15, so only d8..d15 need saving.

// Without these two notes, the linker would give the whole program an executable stack or take
// its branch protection away.
    .section .note.GNU-stack, "", %progbits
    .section .note.gnu.property, "a", %note
    .balign 8
    .long   4, 16, 5                    // name size, data size, NT_GNU_PROPERTY_TYPE_0
    .asciz  "GNU"
    .long   0xc0000000, 4               // GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size
    .long   3, 0                        // BTI, and PAC: the return address stays in its register
    .text

lanes       .req x0
blocks      .req x1
constants   .req x2

#define LANE_BYTES 16
#define LANE_STATE 0
#define LANE_DATA  8
#define VECTOR     16

.macro SAVE_PAIR first, second
    stp     d\first, d\second, [sp, 8 * (\first - 8)]
    .cfi_rel_offset d\first, 8 * (\first - 8)
    .cfi_rel_offset d\second, 8 * (\second - 8)
.endm

// Starts a function with a frame of so many vectors at sp.
.macro KERNEL name, vectors=0
    .set    frame_bytes, VECTOR * (\vectors)
    .balign 64
    .global \name
    .hidden \name
    .type   \name, %function
\name:
    .cfi_startproc
    hint    34                          // bti c, which older processors skip
    sub     sp, sp, 64
    .cfi_adjust_cfa_offset 64
    SAVE_PAIR 8, 9
    SAVE_PAIR 10, 11
    SAVE_PAIR 12, 13
    SAVE_PAIR 14, 15
    sub     sp, sp, frame_bytes
    .cfi_adjust_cfa_offset frame_bytes
.endm

.macro END_KERNEL name
    add     sp, sp, frame_bytes
    .cfi_adjust_cfa_offset -frame_bytes
    ldp     d14, d15, [sp, 48]
    ldp     d12, d13, [sp, 32]
    ldp     d10, d11, [sp, 16]
    ldp     d8, d9, [sp], 64
    .cfi_adjust_cfa_offset -64
    ret
    .cfi_endproc
    .size   \name, . - \name
.endm

.macro USE_CONSTANTS label
    adrp    constants, \label
    add     constants, constants, :lo12:\label
.endm

// The loop over the blocks. It is a kernel's only branch, by which scripts/model-arm finds it.
.macro EACH_BLOCK body
.Lblock\@:
    \body
    subs    blocks, blocks, 1
    b.ne    .Lblock\@
.endm
