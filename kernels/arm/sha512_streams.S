// SHA-512 with the instructions of Armv8.2, two rounds to a step.

    .arch   armv8.2-a+sha3              // the assembler's name for SHA-512 and SHA-3 together
#include "kernels/arm/streams.inc"
#include "kernels/arm/sha_constants.inc"

// Two rounds make a new AB and a new EF, and the old ones become CD and GH. So three registers
// take turns as AB, CD and SUMS, and two as EF and GH.
    .set    stream_registers, 15
#define TURN(i) ((2 * step + (i)) - (2 * step + (i)) / 3 * 3)
#define AB   OWN(TURN(0))
#define CD   OWN(TURN(1))
#define SUMS OWN(TURN(2))               // the two rounds' T1, then the new AB
#define EF   OWN(3 + (step & 1))
#define GH   OWN(4 - (step & 1))
#define DE   OWN(5)
#define FG   OWN(6)
#define W(i) OWN(7 + ((step + (i)) & 7))
#define ZERO 31

.macro LOAD_STATE
    .set    step, 0
    VXOR    ZERO, ZERO, ZERO
    LOAD(q) AB, X_STATE, 0
    LOAD(q) CD, X_STATE, VECTOR
    LOAD(q) EF, X_STATE, (2 * VECTOR)
    LOAD(q) GH, X_STATE, (3 * VECTOR)
.endm

.macro PREPARE
    VCONSTANT SUMS, step
    VADD64  SUMS, SUMS, W(0)
    VMIDDLE SUMS, SUMS, SUMS            // the earlier round's goes with h, in the high half
    .if step < 32
        VMIDDLE DE, W(4), W(5)
        OP2(sha512su0, 2d) W(0), W(1)
        OP3(sha512su1, 2d) W(0), W(7), DE
    .endif
.endm

// SHA512H is meant to give T1, to which CD is then added. With CD among its addends, and zero in
// place of its d, it gives the new EF at once, and the chain from step to step is a third shorter.
.macro ROUNDS
    VMIDDLE DE, ZERO, EF
    VMIDDLE FG, EF, GH
    VADD64  GH, GH, SUMS
    VADD64  GH, GH, CD
    SPELL   FORM_QQV, sha512h, 2d, GH, FG, DE
    OP3(sub, 2d) SUMS, GH, CD
    SPELL   FORM_QQV, sha512h2, 2d, SUMS, CD, AB
.endm

// Also moves AB and CD back to the registers of step 0; CD's is free.
.macro END_BLOCK
    ADD_TO_STATE EF, EF, 2, DE, 2d
    ADD_TO_STATE GH, GH, 3, FG, 2d
    ADD_TO_STATE OWN(1), CD, 1, DE, 2d
    ADD_TO_STATE OWN(0), AB, 0, FG, 2d
.endm

.macro BLOCK
    EACH_STREAM READ_BLOCK OWN(7), 8, rev64
    FOR     step, 40, STEP
    EACH_STREAM END_BLOCK
.endm

    STREAMS_KERNEL fhash_sha512_sha512_x1, 1, cube_roots
    STREAMS_KERNEL fhash_sha512_sha512_x2, 2, cube_roots

    .section .rodata
    .balign 64
cube_roots:
    CUBE_ROOTS 80, .quad
