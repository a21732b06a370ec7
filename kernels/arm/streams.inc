// What the kernels for the SHA instructions share. A message's words lie side by side in registers
// of its own, and `streams` messages take turns, so that each fills the others' latency.
//
// A state is updated in place after each block: nothing waits for that, and it frees registers.

#include "kernels/arm/vector.inc"

#define X_STATE (4 + stream)
#define X_DATA  (8 + stream)

// Register `i` of the stream, which has `stream_registers` of them.
#define OWN(i) (stream_registers * stream + (i))

#define EACH_STREAM FOR stream, streams,

.macro LOAD_POINTERS
    LOAD(x) X_STATE, X_LANES, (LANE_BYTES * stream + LANE_STATE)
    LOAD(x) X_DATA, X_LANES, (LANE_BYTES * stream + LANE_DATA)
.endm

// Reads a block of big-endian words into so many registers, and steps over it.
.macro READ_BLOCK first, count, reversal
    .set    part, 0
    .rept   \count
        LOAD(q) (\first + part), X_DATA, (VECTOR * part)
        OP2(\reversal, 16b) (\first + part), (\first + part)
        .set    part, part + 1
    .endr
    SPELL   FORM_XXI, add, x, X_DATA, X_DATA, (VECTOR * \count)
.endm

// Sets `to` to `from` plus vector `index` of the state, and stores it there.
.macro ADD_TO_STATE to, from, index, spare, shape=4s, size=q
    LOAD(\size) \spare, X_STATE, (VECTOR * \index)
    OP3(add, \shape) \to, \from, \spare
    STORE(\size) \to, X_STATE, (VECTOR * \index)
.endm

// The including file defines both, for one stream.
.macro STEP
    EACH_STREAM PREPARE
    EACH_STREAM ROUNDS
.endm

// The including file defines LOAD_STATE for one stream, and BLOCK for all.
.macro STREAMS_KERNEL name, count, table
    .set    streams, \count
    KERNEL  \name
    USE_CONSTANTS \table
    EACH_STREAM LOAD_POINTERS
    EACH_STREAM LOAD_STATE
    EACH_BLOCK BLOCK
    END_KERNEL \name
.endm
