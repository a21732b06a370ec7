// What the NEON kernels share. A vector holds one word of each of four messages: a group. Where a
// round is one long chain of dependent instructions, several groups take turns.
//
// The frame has a row of slots for each group, and the row begins with the state's words.

#include "kernels/arm/vector.inc"

position    .req x3                     // of the block in each lane's data
#define X_POSITION 3
#define X_POINTER  (4 + lane)           // of the group's four lanes

#define SLOT(i)   (VECTOR * (group_slots * group + (i)))
#define LANE_AT   (LANE_BYTES * (4 * group + lane))
#define EACH_GROUP FOR group, groups,

// Eight registers that hold nothing between blocks.
#define SCRATCH 24

// Hardware prefetchers follow only a few streams. A prefetch cannot fault.
#define PREFETCH_DISTANCE 256

// Transposes the 4 by 4 words in the registers from `rows` on. Cortex-A72 has a fast TRN only.
.macro TRANSPOSE rows
    OP3(trn1, 4s) (SCRATCH + 4), (\rows + 0), (\rows + 1)
    OP3(trn2, 4s) (SCRATCH + 5), (\rows + 0), (\rows + 1)
    OP3(trn1, 4s) (SCRATCH + 6), (\rows + 2), (\rows + 3)
    OP3(trn2, 4s) (SCRATCH + 7), (\rows + 2), (\rows + 3)
    OP3(trn1, 2d) (\rows + 0), (SCRATCH + 4), (SCRATCH + 6)
    OP3(trn1, 2d) (\rows + 1), (SCRATCH + 5), (SCRATCH + 7)
    OP3(trn2, 2d) (\rows + 2), (SCRATCH + 4), (SCRATCH + 6)
    OP3(trn2, 2d) (\rows + 3), (SCRATCH + 5), (SCRATCH + 7)
.endm

.macro POINT_AT_STATE
    LOAD(x) X_POINTER, X_LANES, (LANE_AT + LANE_STATE)
.endm

.macro POINT_AT_BLOCK
    LOAD(x) X_POINTER, X_LANES, (LANE_AT + LANE_DATA)
    SPELL   FORM_XXX, add, x, X_POINTER, X_POINTER, X_POSITION
    SPELL   FORM_HINT, prfm, pldl1keep, X_POINTER, PREFETCH_DISTANCE
.endm

// These three move words 4 * quad to 4 * quad + 3 of what the four pointers point at.
.macro GATHER to
    FOR     lane, 4, LOAD(q) (\to + lane), X_POINTER, (VECTOR * quad)
    TRANSPOSE \to
.endm

.macro GATHER_TO_SLOTS first
    GATHER  SCRATCH
    FOR     word, 4, VSPILL (SCRATCH + word), SLOT(\first + 4 * quad + word)
.endm

.macro SCATTER_FROM_SLOTS
    FOR     word, 4, VFETCH (SCRATCH + word), SLOT(4 * quad + word)
    TRANSPOSE SCRATCH
    FOR     lane, 4, STORE(q) (SCRATCH + lane), X_POINTER, (VECTOR * quad)
.endm

// A state moves in whole quads; words beyond its end go back as they came.
.macro LOAD_STATES words
    FOR     lane, 4, POINT_AT_STATE
    FOR     quad, ((\words + 3) / 4), GATHER_TO_SLOTS 0
.endm

.macro STORE_STATES words
    FOR     lane, 4, POINT_AT_STATE
    FOR     quad, ((\words + 3) / 4), SCATTER_FROM_SLOTS
.endm

// Reads a block of little-endian words into 16 slots.
.macro READ_BLOCK_TO_SLOTS first
    FOR     lane, 4, POINT_AT_BLOCK
    FOR     quad, 4, GATHER_TO_SLOTS \first
.endm

// Reads a quad of big-endian words into its place among 16 registers.
.macro READ_BIG_ENDIAN first
    GATHER  (\first + 4 * quad)
    FOR     word, 4, OP2(rev32, 16b) (\first + 4 * quad + word), (\first + 4 * quad + word)
.endm

// Sets `to` to `from` plus the state's word `word`, and stores it there.
.macro ADD_TO_STATE to, from
    VFETCH  SCRATCH, SLOT(word)
    VADD    \to, \from, SCRATCH
    VSPILL  \to, SLOT(word)
.endm

// The including file defines LOAD_VARIABLES for one group, and BLOCK for all.
.macro LANES_KERNEL name, count, state_words, table
    .set    groups, \count / 4
    KERNEL  \name, (groups * group_slots)
    USE_CONSTANTS \table
    EACH_GROUP LOAD_STATES \state_words
    EACH_GROUP LOAD_VARIABLES
    mov     position, 0
    EACH_BLOCK BLOCK_AND_STEP
    EACH_GROUP STORE_STATES \state_words
    END_KERNEL \name
.endm

.macro BLOCK_AND_STEP
    BLOCK
    add     position, position, 64
.endm
