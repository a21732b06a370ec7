// BLAKE3 of four nodes of its tree to a group, in NEON. The state, and the way in which each lane
// finds its own end, are those of portable/blake3.hpp.
//
// Two groups have more variables than there are registers, so the second keeps its third row in the
// frame.

    .arch   armv8-a
#include "kernels/arm/lanes.inc"

// The slots, after the chain's eight.
#define COUNTER    8
#define BYTES_LEFT 10
#define FLAGS_LEFT 11
#define UNENDED    12                   // a mask of lanes
#define THIRD_ROW  13
#define WORDS      17
    .set    group_slots, WORDS + 16

// The constants, after the four of the IV.
#define BLOCK_BYTES 4
#define LAST_FLAGS  5

#define ROW_A(i) (12 * group + (i))
#define ROW_B(i) (12 * group + 4 + (i))
#define ROW_D(i) (12 * group + 8 + (i))
#define ROW_C(i) (SCRATCH + 4 + (i))    // the first group's

// The variables of G number `g` among the columns (slope 0) or the diagonals (slope 1).
#define A ROW_A(g)
#define B ROW_B((g + slope) & 3)
#define C_PLACE ((g + 2 * slope) & 3)
#define D ROW_D((g + 3 * slope) & 3)
#define T (SCRATCH + g)

#define EACH_G FOR g, 4,

// Which place of the round before gives each place its message word, as digits from the right.
#define DIGIT(digits, place) (((digits) >> (4 * (place))) & 15)
#define PERMUTATION 0x8fe95cb1d407a362

.macro LOAD_VARIABLES
    FOR     word, 8, VFETCH ROW_A(word), SLOT(word)
.endm

.macro ADD_WORD
    .set    index, 8 * slope + 2 * g + half
    .rept   round
        .set    index, DIGIT(PERMUTATION, index)
    .endr
    VFETCH  T, SLOT(WORDS + index)
    VADD    A, A, T
.endm

.macro MIX_A_AND_D rotation
    EACH_G  ADD_WORD
    EACH_G  VADD A, A, B
    EACH_G  VXOR T, D, A
    EACH_G  VROR D, T, \rotation
.endm

.macro MIX_C_AND_B rotation
    .if group == 0
        EACH_G  VADD ROW_C(C_PLACE), ROW_C(C_PLACE), D
        EACH_G  VXOR T, B, ROW_C(C_PLACE)
    .else
        EACH_G  VFETCH T, SLOT(THIRD_ROW + C_PLACE)
        EACH_G  VADD T, T, D
        EACH_G  VSPILL T, SLOT(THIRD_ROW + C_PLACE)
        EACH_G  VXOR T, B, T
    .endif
    EACH_G  VROR B, T, \rotation
.endm

.macro FOUR_GS
    .set    half, 0
    EACH_GROUP MIX_A_AND_D 16
    EACH_GROUP MIX_C_AND_B 12
    .set    half, 1
    EACH_GROUP MIX_A_AND_D 8
    EACH_GROUP MIX_C_AND_B 7
.endm

// Ends the last row with the block's length and flags, and takes those from what is left.
.macro TAKE_LENGTH_AND_FLAGS left=SCRATCH, mask=(SCRATCH+1)
    VFETCH  \left, SLOT(BYTES_LEFT)
    VCONSTANT ROW_D(2), BLOCK_BYTES
    OP3(smin, 4s) ROW_D(2), ROW_D(2), \left
    OP3(cmgt, 4s) \mask, \left, ROW_D(2)        // the lanes in which another block follows
    OP3(sub, 4s) \left, \left, ROW_D(2)
    VSPILL  \left, SLOT(BYTES_LEFT)

    VFETCH  \left, SLOT(FLAGS_LEFT)
    VCONSTANT ROW_D(3), LAST_FLAGS
    OP3(and, 16b) \mask, \mask, ROW_D(3)
    OP3(bic, 16b) ROW_D(3), \left, \mask
    SHIFT(cmgt) \mask, \left, 0
    VSPILL  \mask, SLOT(UNENDED)
    VXOR    \left, \left, ROW_D(3)
    VSPILL  \left, SLOT(FLAGS_LEFT)
.endm

.macro BEGIN_BLOCK
    FOR     word, 2, VFETCH ROW_D(word), SLOT(COUNTER + word)
    TAKE_LENGTH_AND_FLAGS
    .if group == 0
        EACH_G  VCONSTANT ROW_C(g), g
    .else
        EACH_G  VCONSTANT T, g
        EACH_G  VSPILL T, SLOT(THIRD_ROW + g)
    .endif
.endm

// A lane that has ended goes on computing, but no longer writes to its chain.
.macro KEEP_WORD old=SCRATCH, unended=(SCRATCH+1)
    VFETCH  \old, SLOT(word)
    VFETCH  \unended, SLOT(UNENDED)
    OP3(bif, 16b) ROW_A(word), \old, \unended
    VSPILL  ROW_A(word), SLOT(word)
.endm

.macro END_BLOCK
    .if group == 0
        EACH_G  VXOR ROW_A(g), ROW_A(g), ROW_C(g)
    .else
        EACH_G  VFETCH T, SLOT(THIRD_ROW + g)
        EACH_G  VXOR ROW_A(g), ROW_A(g), T
    .endif
    EACH_G  VXOR ROW_B(g), ROW_B(g), ROW_D(g)
    FOR     word, 8, KEEP_WORD
.endm

.macro BLOCK
    EACH_GROUP READ_BLOCK_TO_SLOTS WORDS
    EACH_GROUP BEGIN_BLOCK
    FOR     round, 7, FOR slope, 2, FOUR_GS
    EACH_GROUP END_BLOCK
.endm

    LANES_KERNEL fhash_blake3_neon_x4, 4, 12, iv
    LANES_KERNEL fhash_blake3_neon_x8, 8, 12, iv

    .section .rodata
    .balign 64
iv:
    BROADCAST 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a
    BROADCAST 64
    BROADCAST 0xfffffffe                // all flags but chunk_start
