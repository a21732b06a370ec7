// MD5 (RFC 1321) of four messages to a group, in NEON. A step is one chain of five instructions,
// so it takes several groups to keep the ports busy.

    .arch   armv8-a
#include "kernels/arm/lanes.inc"

#define WORDS 4                         // the first slot of the block
    .set    group_slots, WORDS + 16
#define VARIABLE(i) (4 * group + (((i) - step) & 3))
#define A VARIABLE(0)
#define B VARIABLE(1)
#define C VARIABLE(2)
#define D VARIABLE(3)
#define T (SCRATCH + group)
#define K (SCRATCH + 7)

.macro LOAD_VARIABLES
    FOR     word, 4, VFETCH (4 * group + word), SLOT(word)
.endm

// The part of the round's function that does not wait for B.
.macro PREPARE
    .if step / 16 == 0
        VMOV    T, D
    .elseif step / 16 == 1
        VMOV    T, C
    .elseif step / 16 == 2
        VXOR    T, C, D
    .endif
.endm

.macro FUNCTION
    .if step / 16 == 0
        VBIT    T, C, B
    .elseif step / 16 == 1
        VBIT    T, B, D
    .elseif step / 16 == 2
        VXOR    T, T, B
    .else
        OP3(orn, 16b) T, B, D
        VXOR    T, T, C
    .endif
.endm

.macro STEP index, rotation
    VCONSTANT K, step
    EACH_GROUP VFETCH T, SLOT(WORDS + (\index & 15))
    EACH_GROUP VADD A, A, K
    EACH_GROUP VADD A, A, T
    EACH_GROUP PREPARE
    EACH_GROUP FUNCTION
    EACH_GROUP VADD A, A, T
    EACH_GROUP VROR T, A, (32 - \rotation)
    EACH_GROUP VADD A, B, T
    .set    step, step + 1
.endm

.macro ROUND first_word, word_stride, rotations:vararg
    .rept 4
        .irp rotation, \rotations
            STEP    (\first_word + \word_stride * step), \rotation
        .endr
    .endr
.endm

.macro END_BLOCK
    FOR     word, 4, ADD_TO_STATE (4 * group + word), (4 * group + word)
.endm

.macro BLOCK
    EACH_GROUP READ_BLOCK_TO_SLOTS WORDS
    .set    step, 0
    ROUND   0, 1, 7, 12, 17, 22
    ROUND   1, 5, 5, 9, 14, 20
    ROUND   5, 3, 4, 11, 16, 23
    ROUND   0, 7, 6, 10, 15, 21
    EACH_GROUP END_BLOCK
.endm

    LANES_KERNEL fhash_md5_neon_x4, 4, 4, sines
    LANES_KERNEL fhash_md5_neon_x8, 8, 4, sines
    LANES_KERNEL fhash_md5_neon_x16, 16, 4, sines
    LANES_KERNEL fhash_md5_neon_x24, 24, 4, sines

    .section .rodata
    .balign 64
sines:
    BROADCAST 0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee
    BROADCAST 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501
    BROADCAST 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be
    BROADCAST 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821
    BROADCAST 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa
    BROADCAST 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8
    BROADCAST 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed
    BROADCAST 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a
    BROADCAST 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c
    BROADCAST 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70
    BROADCAST 0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05
    BROADCAST 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665
    BROADCAST 0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039
    BROADCAST 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1
    BROADCAST 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1
    BROADCAST 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391
