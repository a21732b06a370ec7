// unsigned registers_changed_by(const Lane* lanes, size_t blocks, Compress* kernel)
//
// Calls the kernel with a mark in every callee-saved register, and counts the marks that are lost.

#include "kernels/arm/abi.inc"

#define GENERAL 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
#define VECTORS 8, 9, 10, 11, 12, 13, 14, 15

// Puts the first mark in x9. Each further one is 1 more.
.macro FIRST_MARK
    mov     x9, 0x5555555555555555
.endm

.macro COUNT_IF_LOST register
    cmp     \register, x9
    cinc    w0, w0, ne
    add     x9, x9, 1
.endm

    KERNEL  registers_changed_by, 6     // which itself saves d8..d15
    .irp n, GENERAL, 30
        str     x\n, [sp, 8 * (\n - 19)]
    .endr
    FIRST_MARK
    .irp n, GENERAL
        mov     x\n, x9
        add     x9, x9, 1
    .endr
    .irp n, VECTORS
        fmov    d\n, x9
        add     x9, x9, 1
    .endr

    blr     x2

    mov     w0, 0
    FIRST_MARK
    .irp n, GENERAL
        COUNT_IF_LOST x\n
    .endr
    .irp n, VECTORS
        fmov    x10, d\n
        COUNT_IF_LOST x10
    .endr
    .irp n, GENERAL, 30
        ldr     x\n, [sp, 8 * (\n - 19)]
    .endr
    END_KERNEL registers_changed_by

// A kernel that breaks the rule, to show that the check can fail.
    .global clobber_two_registers
    .type   clobber_two_registers, %function
clobber_two_registers:
    hint    34
    mov     w29, w29
    fmov    s15, s15
    ret
