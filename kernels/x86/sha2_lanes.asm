; SHA-256 and SHA-512 of several messages, one in each word of a vector register.
;
; The rounds are those of the specification with vectors for words, so the vector ports are the
; limit and every instruction counts. Each message word is fetched or computed in the round that
; uses it, which mixes shuffles, shifts and additions evenly.
;
; The rounds run in two loops, each as short as the register names allow, to stay within the
; micro-op cache. A pass is 8 rounds when the message words are on the stack, where `words` slides
; along them, and 16 when they are in registers.
;
;     m2  the word being scheduled       m6, m7    a ^ b and b ^ c
;     m3  the term being added           m8..m15   a..h
;     m4  an earlier word                the rest  see lanes.inc

%include "kernels/x86/lanes.inc"
%include "kernels/x86/sha2.inc"

%define constants  rcx
%define loop_limit r9
%define term       m3

%macro ROUND 2                          ; place in the pass, message word
    VADD    h, h, constant(constants + %1 * CONSTANT_BYTES)
    VADD    h, h, %2
    CHOOSE  term, e, f, g
    VADD    h, h, term
    VSUM    term, e, SUM1
    VADD    h, h, term
    VADD    d, d, h
    %if has(avx512)
        MAJORITY term, a, b, c
        VADD    h, h, term
    %else
        VXOR    a_xor_b, a, b
        VAND    b_xor_c, b_xor_c, a_xor_b
        VXOR    b_xor_c, b_xor_c, b
        VADD    h, h, b_xor_c
        NAME_DIFFERENCES b_xor_c, a_xor_b
    %endif
    VSUM    term, a, SUM0
    VADD    h, h, term
    SHIFT_NAMES
%endmacro

%macro FETCHING_ROUND 1
    FETCH_WORD %1, big
    ROUND   %1, ago(0)
%endmacro

%macro SCHEDULING_ROUND 1
    %if has(avx512)
        %xdefine %%word ago(16)
        VSIGMA  term, ago(15), SIGMA0
        VADD    %%word, %%word, term
        VSIGMA  term, ago(2), SIGMA1
    %else
        %xdefine %%word m2
        VMOV    m4, ago(15)
        VSIGMA  %%word, m4, SIGMA0
        VADD    %%word, %%word, ago(16)
        VMOV    m4, ago(2)
        VSIGMA  term, m4, SIGMA1
    %endif
    VADD    %%word, %%word, ago(7)
    VADD    %%word, %%word, term
    VMOV    ago(0), %%word
    ROUND   %1, %%word
%endmacro

; ROUNDS_UNTIL round number, kind of round, bytes of input that each takes
%macro ROUNDS_UNTIL 3
    lea     loop_limit, [.constants + %1 * CONSTANT_BYTES]
%%pass:
    %assign %%t 0
    %rep PASS
        AT_WORD %%t
        %2      %%t
        %assign %%t %%t + 1
    %endrep
    %if %3
        add     position, PASS * %3
    %endif
    %if !has(avx512)
        add     words, PASS * VECTOR
    %endif
    add     constants, PASS * CONSTANT_BYTES
    cmp     constants, loop_limit
    jne     %%pass
%endmacro

%macro SHA2_LANES 2                     ; 256 or 512, isa
    USE_SHA2 %1, %2
    NAME_VARIABLES m8, m9, m10, m11, m12, m13, m14, m15
    NAME_DIFFERENCES m6, m7
    %if has(avx512)
        %assign PASS 16
        KERNEL  sha%1, %2, LANES, chain_bytes(1)
    %else
        %assign PASS 8
        KERNEL  sha%1, %2, LANES, chain_bytes(1) + ROUNDS * VECTOR
    %endif
    LOAD_STATES a, b, c, d, e, f, g, h
    xor     position, position
.block:
    lea     constants, [.constants]
    %if !has(avx512)
        lea     words, [rsp + chain_bytes(1)]
        VXOR    b_xor_c, b, c
    %endif
    ROUNDS_UNTIL 16, FETCHING_ROUND, WORD_BYTES
    ROUNDS_UNTIL ROUNDS, SCHEDULING_ROUND, 0
    ADD_TO_CHAIN a, b, c, d, e, f, g, h
    dec     blocks
    jnz     .block
    STORE_STATES a, b, c, d, e, f, g, h
    END_KERNEL
.constants:
    ROUND_CONSTANTS CONSTANT_COPIES
%endmacro

SHA2_LANES 256, sse2
SHA2_LANES 256, avx
SHA2_LANES 256, avx2
SHA2_LANES 256, avx512

SHA2_LANES 512, sse2
SHA2_LANES 512, avx
SHA2_LANES 512, avx2
SHA2_LANES 512, avx512
