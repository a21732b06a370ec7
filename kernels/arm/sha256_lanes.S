// SHA-256 of four messages in NEON.

    .arch   armv8-a
#include "kernels/arm/lanes.inc"
#include "kernels/arm/sha_constants.inc"

    .set    group_slots, 8
#define VARIABLE(i) (((i) - round) & 7) // renamed in each round, so that none moves
#define A VARIABLE(0)
#define B VARIABLE(1)
#define C VARIABLE(2)
#define D VARIABLE(3)
#define E VARIABLE(4)
#define F VARIABLE(5)
#define G VARIABLE(6)
#define H VARIABLE(7)
#define W(i) (8 + ((round + (i)) & 15))
#define T(i) (SCRATCH + (i))

.macro LOAD_VARIABLES
    FOR     word, 8, VFETCH word, SLOT(word)
.endm

// Sets `to` to the XOR of two rotations of `from`, and a third rotation or a shift. It also takes
// the two registers after `to`.
.macro SIGMA to, from, first, second, third, last=rotate
    SHIFT(ushr) \to, \from, \first
    SHIFT(ushr) (\to + 1), \from, \second
    SHIFT(ushr) (\to + 2), \from, \third
    SHIFT(sli) \to, \from, (32 - \first)
    SHIFT(sli) (\to + 1), \from, (32 - \second)
    .ifc \last, rotate
        SHIFT(sli) (\to + 2), \from, (32 - \third)
    .endif
    VXOR    \to, \to, (\to + 1)
    VXOR    \to, \to, (\to + 2)
.endm

.macro ROUND
    .if round < 16 && (round & 3) == 0
        .set    quad, round / 4
        READ_BIG_ENDIAN 8
    .endif
    VCONSTANT T(6), round
    VADD    T(6), T(6), W(0)
    VMOV    T(7), G
    VBIT    T(7), F, E                  // Ch
    VADD    H, H, T(6)
    SIGMA   T(0), E, 6, 11, 25
    VADD    H, H, T(7)
    VXOR    T(6), B, C
    VBSL    T(6), A, B                  // Maj
    SIGMA   T(3), A, 2, 13, 22
    VADD    H, H, T(0)
    VADD    T(3), T(3), T(6)
    VADD    D, D, H
    VADD    H, H, T(3)
    .if round >= 15 && round < 63       // the next round's word
        SIGMA   T(0), W(2), 7, 18, 3, shift
        VADD    W(1), W(1), W(10)
        SIGMA   T(3), W(15), 17, 19, 10, shift
        VADD    W(1), W(1), T(0)
        VADD    W(1), W(1), T(3)
    .endif
.endm

.macro BLOCK
    .set    group, 0
    FOR     lane, 4, POINT_AT_BLOCK
    FOR     round, 64, ROUND
    FOR     word, 8, ADD_TO_STATE word, word
.endm

    LANES_KERNEL fhash_sha256_neon_x4, 4, 8, cube_roots

    .section .rodata
    .balign 64
cube_roots:
    SHA256_CONSTANTS 4
