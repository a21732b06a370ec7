// Instructions on registers that are given as numbers, so that macros can compute and rename them.
// An argument that has a space in it needs parentheses.

#include "kernels/arm/abi.inc"

// Assembles the action with `counter` set to 0, 1, ... count - 1.
.macro FOR counter, count, action:vararg
    .set    \counter, 0
    .rept   \count
        \action
        .set    \counter, \counter + 1
    .endr
.endm

// Only the alternate syntax can turn an expression into digits. It changes much else, so it is on
// just for the call of a form.
.macro SPELL form, insn, shape, first, second, third=0
    .altmacro
    \form   \insn, \shape, %(\first), %(\second), %(\third)
    .noaltmacro
.endm

.macro FORM_VVV _i, _s, _1, _2, _3
    \_i     v\_1\().\_s, v\_2\().\_s, v\_3\().\_s
.endm
.macro FORM_VV _i, _s, _1, _2, _3
    \_i     v\_1\().\_s, v\_2\().\_s
.endm
.macro FORM_VVI _i, _s, _1, _2, _3
    \_i     v\_1\().\_s, v\_2\().\_s, \_3
.endm
.macro FORM_VVV8 _i, _s, _1, _2, _3
    \_i     v\_1\().\_s, v\_2\().\_s, v\_3\().\_s, 8
.endm
.macro FORM_QQV _i, _s, _1, _2, _3
    \_i     q\_1, q\_2, v\_3\().\_s
.endm
.macro FORM_QSV _i, _s, _1, _2, _3
    \_i     q\_1, s\_2, v\_3\().\_s
.endm
.macro FORM_SS _i, _s, _1, _2, _3
    \_i     s\_1, s\_2
.endm
.macro FORM_AT_X _i, _s, _1, _2, _3
    \_i     \_s\()\_1, [x\_2, \_3]
.endm
.macro FORM_AT_SP _i, _s, _1, _2, _3
    \_i     \_s\()\_1, [sp, \_2]
.endm
.macro FORM_XXX _i, _s, _1, _2, _3
    \_i     x\_1, x\_2, x\_3
.endm
.macro FORM_XXI _i, _s, _1, _2, _3
    \_i     x\_1, x\_2, \_3
.endm
.macro FORM_HINT _i, _s, _1, _2, _3
    \_i     \_s, [x\_1, \_2]
.endm

// The numbers of abi.inc's registers.
#define X_LANES     0
#define X_CONSTANTS 2

#define OP3(insn, shape)  SPELL FORM_VVV, insn, shape,
#define OP2(insn, shape)  SPELL FORM_VV, insn, shape,
#define SHIFT(insn)       SPELL FORM_VVI, insn, 4s,
#define LOAD(size)        SPELL FORM_AT_X, ldr, size,   // register, x register, offset
#define STORE(size)       SPELL FORM_AT_X, str, size,

#define VADD    OP3(add, 4s)
#define VADD64  OP3(add, 2d)
#define VXOR    OP3(eor, 16b)
#define VMOV    OP2(mov, 16b)
#define VBSL    OP3(bsl, 16b)                           // first = first ? second : third, by bit
#define VBIT    OP3(bit, 16b)                           // first = third ? second : first
#define VMIDDLE SPELL FORM_VVV8, ext, 16b,              // second's high half, third's low half
#define VFETCH  SPELL FORM_AT_SP, ldr, q,               // register, offset in the frame
#define VSPILL  SPELL FORM_AT_SP, str, q,

.macro VCONSTANT to, index
    LOAD(q) \to, X_CONSTANTS, (VECTOR * (\index))
.endm

// Rotates each word right. `to` and `from` must differ.
.macro VROR to, from, bits
    .if (\bits) == 16
        OP2(rev32, 8h) \to, \from
    .else
        .if (\bits) == 31
            VADD    \to, \from, \from   // most cores can add on more ports than they can shift
        .else
            SHIFT(shl) \to, \from, (32 - (\bits))
        .endif
        SHIFT(sri) \to, \from, \bits
    .endif
.endm

// Each value, in every word of a vector.
.macro BROADCAST values:vararg
    .irp value, \values
        .long   \value, \value, \value, \value
    .endr
.endm
