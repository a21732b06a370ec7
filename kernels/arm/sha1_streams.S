// SHA-1 with the cryptographic extension, four rounds to a step.

    .arch   armv8-a+sha2                // the assembler's name for SHA-1 and SHA-256 together
#include "kernels/arm/streams.inc"
#include "kernels/arm/sha_constants.inc"

    .set    stream_registers, 8
#define ABCD   OWN(0)
#define E      OWN(1 + (step & 1))
#define NEXT_E OWN(2 - (step & 1))
#define INPUT  OWN(3)                   // the step's words plus its constant
#define W(i)   OWN(4 + ((step + (i)) & 3))

.macro LOAD_STATE
    LOAD(q) ABCD, X_STATE, 0
    LOAD(s) OWN(1), X_STATE, VECTOR
.endm

.macro PREPARE
    VCONSTANT INPUT, (step / 5)
    VADD    INPUT, INPUT, W(0)
.endm

// SHA1H shares a port with the rounds. A lone stream would wait for it, so it follows on a copy.
.macro ROUNDS
    .if streams == 1
        VMOV    NEXT_E, ABCD
    .else
        SPELL   FORM_SS, sha1h, s, NEXT_E, ABCD
    .endif
    .if step / 5 == 0
        SPELL   FORM_QSV, sha1c, 4s, ABCD, E, INPUT
    .elseif step / 5 == 2
        SPELL   FORM_QSV, sha1m, 4s, ABCD, E, INPUT
    .else
        SPELL   FORM_QSV, sha1p, 4s, ABCD, E, INPUT
    .endif
    .if streams == 1
        SPELL   FORM_SS, sha1h, s, NEXT_E, NEXT_E
    .endif
    .if step < 16
        OP3(sha1su0, 4s) W(0), W(1), W(2)
        OP2(sha1su1, 4s) W(0), W(3)
    .endif
.endm

.macro BLOCK
    EACH_STREAM READ_BLOCK OWN(4), 4, rev32
    FOR     step, 20, STEP
    EACH_STREAM ADD_TO_STATE ABCD, ABCD, 0, INPUT
    EACH_STREAM ADD_TO_STATE E, E, 1, NEXT_E, 4s, s
.endm

    STREAMS_KERNEL fhash_sha1_sha1_x1, 1, square_roots
    STREAMS_KERNEL fhash_sha1_sha1_x2, 2, square_roots

    .section .rodata
    .balign 64
square_roots:
    SHA1_CONSTANTS
