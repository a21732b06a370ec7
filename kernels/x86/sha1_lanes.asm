; SHA-1 of several messages, one in each word of a vector register.
;
; With AVX-512 the message words stay in registers and all 80 rounds are unrolled. Without it a
; round is twice as long and they would overflow the micro-op cache, so the later stages loop over
; five rounds while `words` slides along the stack.
;
;     m2  the word being scheduled       m6        the stage's constant
;     m3  the term being added           m8..m12   a..e
;                                        the rest  see lanes.inc

%include "kernels/x86/lanes.inc"
%include "kernels/x86/sha1.inc"

%define passes_left    ecx
%define term           m3
%define stage_constant m6

%macro ROUND 2                          ; function, message word
    VADD    e, e, stage_constant
    VADD    e, e, %2
    %1      term, b, c, d
    VADD    e, e, term
    VROL    term, a, 5
    VADD    e, e, term
    VROL    b, b, 30
    SHIFT_NAMES
%endmacro

; ROUNDS first, count, function
%macro ROUNDS 3
    %assign %%t %1
    %rep %2
        AT_WORD %%t
        %if %%t < 16
            FETCH_WORD %%t, big
            %xdefine %%word ago(0)
        %else
            %if has(avx512)
                %xdefine %%word ago(16)
            %else
                %xdefine %%word m2
            %endif
            VMOV    %%word, ago(16)
            XOR3    %%word, ago(8), ago(14), %%word
            VXOR    %%word, %%word, ago(3)
            VROL    %%word, %%word, 1
            VMOV    ago(0), %%word
        %endif
        ROUND   %3, %%word
        %assign %%t %%t + 1
    %endrep
%endmacro

%macro STAGE 2                          ; number, function
    %if has(avx512)
        vpbroadcastd stage_constant, [.constants + %1 * CONSTANT_BYTES]
    %else
        VMOV    stage_constant, [.constants + %1 * CONSTANT_BYTES]
    %endif
    %if has(avx512) || %1 == 0
        ROUNDS  %1 * STAGE_ROUNDS, STAGE_ROUNDS, %2
    %else
        mov     passes_left, STAGE_ROUNDS / 5
    %%pass:
        ROUNDS  STAGE_ROUNDS, 5, %2
        add     words, 5 * VECTOR
        dec     passes_left
        jnz     %%pass
    %endif
%endmacro

%macro SHA1_LANES 1                     ; isa
    USE     %1, 4
    NAME_VARIABLES m8, m9, m10, m11, m12
    %if has(avx512)
        KERNEL  sha1, %1, LANES, chain_bytes(1)
    %else
        KERNEL  sha1, %1, LANES, chain_bytes(1) + 4 * STAGE_ROUNDS * VECTOR
    %endif
    LOAD_STATES a, b, c, d, e
    xor     position, position
.block:
    %if !has(avx512)
        lea     words, [rsp + chain_bytes(1)]
    %endif
    STAGE   0, CHOOSE
    STAGE   1, XOR3
    STAGE   2, MAJORITY
    STAGE   3, XOR3
    ADD_TO_CHAIN a, b, c, d, e
    add     position, BLOCK_BYTES
    dec     blocks
    jnz     .block
    STORE_STATES a, b, c, d, e
    END_KERNEL
.constants:
    STAGE_CONSTANTS CONSTANT_COPIES
%endmacro

SHA1_LANES sse2
SHA1_LANES avx
SHA1_LANES avx2
SHA1_LANES avx512
