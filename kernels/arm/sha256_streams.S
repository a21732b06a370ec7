// SHA-256 with the cryptographic extension, four rounds to a step.

    .arch   armv8-a+sha2
#include "kernels/arm/streams.inc"
#include "kernels/arm/sha_constants.inc"

    .set    stream_registers, 8
#define ABCD     OWN(0)
#define EFGH     OWN(1)
#define OLD_ABCD OWN(2)
#define INPUT    OWN(3)                 // the step's words plus its constants
#define W(i)     OWN(4 + ((step + (i)) & 3))

.macro LOAD_STATE
    LOAD(q) ABCD, X_STATE, 0
    LOAD(q) EFGH, X_STATE, VECTOR
.endm

.macro PREPARE
    VCONSTANT INPUT, step
    VADD    INPUT, INPUT, W(0)
    .if step < 12
        OP2(sha256su0, 4s) W(0), W(1)
    .endif
.endm

.macro ROUNDS
    VMOV    OLD_ABCD, ABCD
    SPELL   FORM_QQV, sha256h, 4s, ABCD, EFGH, INPUT
    SPELL   FORM_QQV, sha256h2, 4s, EFGH, OLD_ABCD, INPUT
    .if step < 12
        OP3(sha256su1, 4s) W(0), W(2), W(3)
    .endif
.endm

.macro BLOCK
    EACH_STREAM READ_BLOCK OWN(4), 4, rev32
    FOR     step, 16, STEP
    EACH_STREAM ADD_TO_STATE ABCD, ABCD, 0, OLD_ABCD
    EACH_STREAM ADD_TO_STATE EFGH, EFGH, 1, INPUT
.endm

    STREAMS_KERNEL fhash_sha256_sha2_x1, 1, cube_roots
    STREAMS_KERNEL fhash_sha256_sha2_x2, 2, cube_roots
    STREAMS_KERNEL fhash_sha256_sha2_x3, 3, cube_roots
    STREAMS_KERNEL fhash_sha256_sha2_x4, 4, cube_roots

    .section .rodata
    .balign 64
cube_roots:
    SHA256_CONSTANTS 1
