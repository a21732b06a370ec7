// SHA-1 of four messages in NEON.

    .arch   armv8-a
#include "kernels/arm/lanes.inc"
#include "kernels/arm/sha_constants.inc"

// The variables are renamed in each round. B cannot be rotated in place, so there is a sixth.
    .set    group_slots, 8
#define K    6
#define W(i) (8 + ((round + (i)) & 15))
#define T(i) (SCRATCH + (i))

.macro RENAME_VARIABLES
    .set    new_a, var_e
    .set    var_e, var_d
    .set    var_d, var_c
    .set    var_c, var_spare
    .set    var_spare, var_b
    .set    var_b, var_a
    .set    var_a, new_a
.endm

.macro LOAD_VARIABLES
    FOR     word, 5, VFETCH word, SLOT(word)
.endm

// Each takes B last, which was made latest.
.macro FUNCTION to
    .if round / 20 == 0
        VMOV    \to, var_d
        VBIT    \to, var_c, var_b
    .elseif round / 20 == 2
        VXOR    \to, var_c, var_d
        VBSL    \to, var_b, var_c
    .else
        VXOR    \to, var_c, var_d
        VXOR    \to, \to, var_b
    .endif
.endm

.macro ROUND
    .if round < 16 && (round & 3) == 0
        .set    quad, round / 4
        READ_BIG_ENDIAN 8
    .endif
    .if round == round / 20 * 20
        VCONSTANT K, (round / 20)
    .endif
    VADD    T(0), K, W(0)
    FUNCTION T(1)
    VADD    var_e, var_e, T(0)
    VADD    var_e, var_e, T(1)
    // Adding the two halves of A's rotation apart is a shorter chain than joining them first.
    SHIFT(usra) var_e, var_a, 27
    SHIFT(shl) T(2), var_a, 5
    VADD    var_e, var_e, T(2)
    VROR    var_spare, var_b, 2
    .if round >= 15 && round < 79       // the next round's word
        VXOR    T(3), W(1), W(3)
        VXOR    T(4), W(9), W(14)
        VXOR    T(3), T(3), T(4)
        VROR    W(1), T(3), 31
    .endif
    RENAME_VARIABLES
.endm

// The sums go through other registers, back to where the next block starts from.
.macro END_BLOCK
    .set    word, 0
    .irp name, a, b, c, d, e
        VFETCH  T(word), SLOT(word)
        VADD    T(word), T(word), var_\name
        VSPILL  T(word), SLOT(word)
        .set    word, word + 1
    .endr
    FOR     word, 5, VMOV word, T(word)
.endm

.macro BLOCK
    .set    group, 0
    .set    word, 0
    .irp name, a, b, c, d, e, spare
        .set    var_\name, word
        .set    word, word + 1
    .endr
    FOR     lane, 4, POINT_AT_BLOCK
    FOR     round, 80, ROUND
    END_BLOCK
.endm

    LANES_KERNEL fhash_sha1_neon_x4, 4, 5, square_roots

    .section .rodata
    .balign 64
square_roots:
    SHA1_CONSTANTS
