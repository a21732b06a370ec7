; BLAKE3 of several nodes of its tree, one in each word of a vector register. The state, and the
; way in which each lane finds its own end, are those of portable/blake3.hpp.
;
;     m8..m15   v0..v7                   m0..m7    v8..v15 during the rounds
;                                        the rest  see lanes.inc
;
; Without AVX-512 a rotation needs m0, so v8 is on the stack.

%include "kernels/x86/lanes.inc"

%assign BLOCK_BYTES 64
%assign CHUNK_BYTES 1024
%assign CHUNK_START 1

; The frame: the state, two more vectors, and the message words.
%define counter(i) chain(8 + (i))
%define bytes_left chain(10)
%define flags_left chain(11)
%define unended    chain(12)            ; a mask of lanes; with AVX-512 it is k1
%define stacked_v8 chain(13)
%assign WORDS_AT 14

%define table(label, i) constant(label + (i) * CONSTANT_BYTES)

%macro LOAD_CONSTANT 3                  ; register, label, index
    %if has(avx512)
        vpbroadcastd %1, [%2 + (%3) * CONSTANT_BYTES]
    %else
        VMOV    %1, table(%2, %3)
    %endif
%endmacro

; ---- Rounds -------------------------------------------------------------------------------------

; EACH_G action: calls it for the four columns (slope 0) or diagonals (slope 1), which are
; independent, with a..d and the message word named.
%macro EACH_G 1+
    %assign %%g 0
    %rep 4
        %assign %%a 8 + %%g
        %assign %%b 12 + (%%g + slope) % 4
        %assign %%c (%%g + 2 * slope) % 4
        %assign %%d 4 + (%%g + 3 * slope) % 4
        %xdefine a m%[%%a]
        %xdefine b m%[%%b]
        %xdefine c m%[%%c]
        %xdefine d m%[%%d]
        %assign c_is_stacked %%c == 0 && !has(avx512)
        %assign place 8 * slope + 2 * %%g + half
        %1
        %assign %%g %%g + 1
    %endrep
%endmacro

%macro MIX_A_AND_D 1                    ; rotation
    AT_WORD word_at_%[place]
    VADD    a, a, ago(0)
    VADD    a, a, b
    VXOR    d, d, a
    VROR    d, d, %1
%endmacro

%macro MIX_C_AND_B 1                    ; rotation
    %if c_is_stacked
        VADD    c, d, stacked_v8
        VMOV    stacked_v8, c
    %else
        VADD    c, c, d
    %endif
    VXOR    b, b, c
    VROR    b, b, %1
%endmacro

%macro HALF 3                           ; 0 or 1, two rotations
    %assign half %1
    EACH_G  MIX_A_AND_D %2
    EACH_G  MIX_C_AND_B %3
%endmacro

; ORDER_WORDS 16 indices: the message word for each place in the next round.
%macro ORDER_WORDS 16
    %assign %%place 0
    %rep 16
        %assign word_at_%[%%place] %1
        %rotate 1
        %assign %%place %%place + 1
    %endrep
%endmacro

; PERMUTE_WORDS 16 places: each place gets the word that was at the one given for it.
%macro PERMUTE_WORDS 16
    %assign %%place 0
    %rep 16
        %assign next_word_at_%[%%place] word_at_%1
        %rotate 1
        %assign %%place %%place + 1
    %endrep
    %assign %%place 0
    %rep 16
        %assign word_at_%[%%place] next_word_at_%[%%place]
        %assign %%place %%place + 1
    %endrep
%endmacro

; The lanes mostly hold neighbouring chunks, so this is where each will be in the next call. All
; of these miss, and in one burst they would hold up the loads behind them.
%assign PREFETCH_DISTANCE 0             ; so lanes.inc leaves it to us
%macro PREFETCH_SHARE 2                 ; step, steps in a block
    %assign %%lane %1 * LANES / %2
    %rep (%1 + 1) * LANES / %2 - %%lane
        mov     pointer, data_of(%%lane)
        prefetcht1 [pointer + position + LANES * CHUNK_BYTES]
        %assign %%lane %%lane + 1
    %endrep
%endmacro

%macro ROUNDS 0
    %assign %%step 0
    ORDER_WORDS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    %rep 7
        %assign slope 0
        %rep 2
            HALF    0, 16, 12
            HALF    1, 8, 7
            PREFETCH_SHARE %%step, 14
            %assign %%step %%step + 1
            %assign slope slope + 1
        %endrep
        PERMUTE_WORDS 2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8
    %endrep
%endmacro

; ---- Blocks -------------------------------------------------------------------------------------

; Sets v14 and v15 to the block's length and flags, and takes those from what is left.
%macro TAKE_LENGTH_AND_FLAGS 0
    VMOV    m6, bytes_left
    LOAD_CONSTANT m1, .block_bytes, 0
    VSUB    m1, m1, m6
    VSAR    m2, m1, 31                  ; the lanes in which another block follows
    VAND    m1, m1, m2
    VADD    m3, m6, m1
    VSUB    m6, m6, m3
    VMOV    bytes_left, m6
    VMOV    m6, m3

    VMOV    m3, flags_left
    VAND    m2, m2, table(.last_flags, 0)
    VANDN   m7, m2, m3
    VXOR    m1, m1, m1
    %if has(avx512)
        vpcmpgtd k1, m3, m1
    %else
        OP      pcmpgtd, m2, m3, m1
        VMOV    unended, m2
    %endif
    VXOR    m3, m3, m7
    VMOV    flags_left, m3
%endmacro

%macro BEGIN_BLOCK 0
    %assign %%i 0
    %rep 16
        FETCH_WORD %%i, little
        %assign %%i %%i + 1
    %endrep
    TAKE_LENGTH_AND_FLAGS
    %assign %%i 0
    %rep 4
        LOAD_CONSTANT m%[%%i], .iv, %%i
        %assign %%i %%i + 1
    %endrep
    %if !has(avx512)
        VMOV    stacked_v8, m0
    %endif
    VMOV    m4, counter(0)
    VMOV    m5, counter(1)
%endmacro

; A lane that has ended goes on computing, but no longer writes to its chain.
%macro END_BLOCK 0
    %if !has(avx512)
        VMOV    m0, stacked_v8
    %endif
    %assign %%i 0
    %rep 8
        %assign %%v 8 + %%i
        VXOR    m%[%%v], m%[%%v], m%[%%i]
        %if has(avx512)
            vmovdqa32 chain(%%i){k1}, m%[%%v]
        %else
            VXOR    m%[%%i], m%[%%v], chain(%%i)
            VAND    m%[%%i], m%[%%i], unended
            VXOR    m%[%%i], m%[%%i], chain(%%i)
            VMOV    chain(%%i), m%[%%i]
        %endif
        %assign %%i %%i + 1
    %endrep
%endmacro

%macro CONSTANTS 1-*
    %rep %0
        times CONSTANT_COPIES dd %1
        %rotate 1
    %endrep
%endmacro

%macro BLAKE3_LANES 1                   ; isa
    USE     %1, 4
    KERNEL  blake3, %1, LANES, (WORDS_AT + 16) * VECTOR
    LOAD_STATES m8, m9, m10, m11, m12, m13, m14, m15, counter(0), counter(1), bytes_left, flags_left
    lea     words, [rsp + WORDS_AT * VECTOR]
    xor     position, position
.block:
    BEGIN_BLOCK
    ROUNDS
    END_BLOCK
    add     position, BLOCK_BYTES
    dec     blocks
    jnz     .block
    STORE_STATES chain(0), chain(1), chain(2), chain(3), chain(4), chain(5), chain(6), chain(7), \
                 counter(0), counter(1), bytes_left, flags_left
    END_KERNEL
.iv:
    CONSTANTS 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a
.block_bytes:
    CONSTANTS BLOCK_BYTES
.last_flags:
    CONSTANTS ~CHUNK_START
%endmacro

BLAKE3_LANES sse2
BLAKE3_LANES avx
BLAKE3_LANES avx2
BLAKE3_LANES avx512
