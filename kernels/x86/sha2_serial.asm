; SHA-256 and SHA-512 of one message, for processors without SHA instructions.
;
; The rounds are a serial chain and run in the general registers. The message schedule does not
; depend on them, so the vector units compute it meanwhile, 16 rounds ahead and 128 bits at a step,
; and leave W + K on the stack. With AVX2 the upper half of each register schedules the next block
; for free, and that block then runs rounds alone.
;
;     the stack, with AVX2 and SHA-256:   | W+K 0..3 | next block's | W+K 4..7 | next block's | ...
;
;     eight general registers   a..h               m2, m3    temporaries
;     three more                a temporary,       m8 up     the last 16 message words,
;                               a ^ b and b ^ c              oldest first in w0, w1, ...

%include "kernels/x86/vector.inc"
%include "kernels/x86/sha2.inc"

%define data       r13
%define sums       r14                  ; slides along W + K
%define constants  r15                  ; in the scheduling loop
%define loop_limit r15                  ; in the other

%define sum_offset(t) ((t) / TILE * VECTOR + (t) % TILE * WORD_BYTES)
%define blocks_left   qword [rsp + sum_offset(ROUNDS)]
%define state         [rsp + sum_offset(ROUNDS) + 8]

%assign PREFETCH_DISTANCE 8 * CACHE_LINE

; ---- Rounds -------------------------------------------------------------------------------------

; SUM x, SUM0 or SUM1: leaves it in the temporary. Until Maj needs it, a_xor_b is a second one.
%macro SUM 4
    %if has(avx2)
        rorx    temporary, %1, %2
        rorx    a_xor_b, %1, %3
        xor     temporary, a_xor_b
        rorx    a_xor_b, %1, %4
        xor     temporary, a_xor_b
    %else                               ; a second copy of x shortens the chain from five to three
        mov     temporary, %1
        ror     temporary, %4
        mov     a_xor_b, %1
        ror     a_xor_b, %2
        xor     temporary, a_xor_b
        ror     a_xor_b, %3 - %2
        xor     temporary, a_xor_b
    %endif
%endmacro

%macro ROUND 1                          ; place in the pass
    add     h, [sums + sum_offset(%1)]
    SUM     e, SUM1
    mov     a_xor_b, f
    %if has(avx2)                       ; the halves of Ch share no bits, so they can be added
        and     a_xor_b, e
        add     h, a_xor_b
        andn    a_xor_b, e, g
    %else
        xor     a_xor_b, g
        and     a_xor_b, e
        xor     a_xor_b, g
    %endif
    add     h, a_xor_b
    add     h, temporary
    add     d, h
    SUM     a, SUM0
    mov     a_xor_b, b
    xor     a_xor_b, a
    and     b_xor_c, a_xor_b
    xor     b_xor_c, b
    add     h, b_xor_c
    add     h, temporary
    NAME_DIFFERENCES b_xor_c, a_xor_b
    SHIFT_NAMES
%endmacro

; EACH_VARIABLE action, a..h: calls `action variable, its place in the state`.
%macro EACH_VARIABLE 9
    %xdefine %%action %1
    mov     rax, state
    %assign %%i 0
    %rep 8
        %%action %2, [rax + %%i * WORD_BYTES]
        %rotate 1
        %assign %%i %%i + 1
    %endrep
    mov     b_xor_c, b
    xor     b_xor_c, c
%endmacro

%macro ADD_TO_CHAIN 2
    add     %1, %2
    mov     %2, %1
%endmacro

; ---- Schedule -----------------------------------------------------------------------------------

; AT_STEP n: names the message registers, for the step that replaces the nth of them.
%macro AT_STEP 1
    %assign %%count 16 / TILE
    %assign %%i 0
    %rep %%count
        %assign %%register 8 + (%1 + %%i) % %%count
        %xdefine w%[%%i] m%[%%register]
        %xdefine newest m%[%%register]
        %assign %%i %%i + 1
    %endrep
%endmacro

%macro STORE_SUMS 1                     ; first round; the words are in w0
    %if has(avx2)
        vbroadcasti128 m2, [constants + (%1) * WORD_BYTES]
        VADD    m2, m2, w0
    %else
        VADD    m2, w0, [constants + (%1) * WORD_BYTES]
    %endif
    VMOV    [sums + sum_offset(%1)], m2
%endmacro

; ADD_SIGMA1_OF_PAIR from, index, index, placement, SIGMA1
; Of four new SHA-256 words the last two depend on the first two, so sigma1 comes in pairs. That
; leaves room to double each word to 64 bits, where a shift rotates it.
%macro ADD_SIGMA1_OF_PAIR 7
    SHUFFLE_DWORDS m2, %1, %2, %2, %3, %3
    VSHR    m3, m2, %7
    OP      psrlq, m2, m2, %5
    VXOR    m3, m3, m2
    OP      psrlq, m2, m2, %6 - %5
    VXOR    m3, m3, m2
    OP      pshufb, m3, m3, [%4]
    VADD    w0, w0, m3
%endmacro

section .rodata
align 32, db 0
to_low_pair:  times 2 dd 0x03020100, 0x0b0a0908, -1, -1
to_high_pair: times 2 dd -1, -1, 0x03020100, 0x0b0a0908

; SCHEDULE place in the pass: the share of a step that goes with this round.
%macro SCHEDULE 1
    %assign %%share %1 % TILE
    AT_STEP %1 / TILE
    %if %%share == 0
        OP      palignr, m2, w1, w0, WORD_BYTES             ; 15 words back
        VSIGMA  m3, m2, SIGMA0
        VADD    w0, w0, m3
    %elif TILE == 2
        OP      palignr, m2, w5, w4, WORD_BYTES             ; 7 words back
        VADD    w0, w0, m2
        VSIGMA  m3, newest, SIGMA1
        VADD    w0, w0, m3
    %elif %%share == 1
        OP      palignr, m2, w3, w2, WORD_BYTES             ; 7 words back
        VADD    w0, w0, m2
        ADD_SIGMA1_OF_PAIR newest, 2, 3, to_low_pair, SIGMA1
    %elif %%share == 2
        ADD_SIGMA1_OF_PAIR w0, 0, 1, to_high_pair, SIGMA1
    %endif
    %if %%share == TILE - 1
        STORE_SUMS 16 + %1 - %%share
    %endif
%endmacro

%macro LOAD_BLOCKS 0
    %if has(avx2)                       ; the last block stands in for the one after it
        lea     rax, [data + BLOCK_BYTES]
        cmp     blocks_left, 1
        cmove   rax, data
    %endif
    %assign %%offset 0
    %rep 16 / TILE
        AT_STEP %%offset / 16
        %if has(avx2)
            vmovdqu low128(w0), [data + %%offset]
            vinserti128 w0, w0, [rax + %%offset], 1
        %else
            movdqu  w0, [data + %%offset]
        %endif
        SWAP_BYTES w0
        STORE_SUMS %%offset / WORD_BYTES
        %assign %%offset %%offset + 16
    %endrep
    %assign %%offset 0
    %rep BLOCK_BYTES * VECTOR / 16 / CACHE_LINE
        prefetcht0 [data + PREFETCH_DISTANCE + %%offset]
        %assign %%offset %%offset + CACHE_LINE
    %endrep
    add     data, BLOCK_BYTES * VECTOR / 16
%endmacro

; ---- The kernel ---------------------------------------------------------------------------------

%macro SHA2_SERIAL 2                    ; 256 or 512, isa
    USE_SHA2 %1, %2
    KERNEL  sha%1, %2, 1, sum_offset(ROUNDS) + 16, rbx, r12, r13, r14, r15
    %if WORD_BYTES == 4
        NAME_VARIABLES edx, esi, edi, r8d, r9d, r10d, r11d, r12d
        NAME_DIFFERENCES ebx, ecx
        %define temporary eax
    %else
        NAME_VARIABLES rdx, rsi, rdi, r8, r9, r10, r11, r12
        NAME_DIFFERENCES rbx, rcx
        %define temporary rax
    %endif
    mov     data, data_of(0)
    mov     rax, state_of(0)
    mov     state, rax
    mov     blocks_left, blocks
    EACH_VARIABLE mov, a, b, c, d, e, f, g, h
.load:
    mov     sums, rsp
    lea     constants, [.constants]
    LOAD_BLOCKS
.rounds_with_schedule:
    %assign %%t 0
    %rep 16
        SCHEDULE %%t
        ROUND   %%t
        %assign %%t %%t + 1
    %endrep
    add     sums, sum_offset(16)
    add     constants, 16 * WORD_BYTES
    lea     rax, [rsp + sum_offset(ROUNDS - 16)]
    cmp     sums, rax
    jne     .rounds_with_schedule

    lea     loop_limit, [rsp + sum_offset(ROUNDS)]
.rounds_alone:
    %assign %%t 0
    %rep 8
        ROUND   %%t
        %assign %%t %%t + 1
    %endrep
    add     sums, sum_offset(8)
    cmp     sums, loop_limit
    jb      .rounds_alone

    EACH_VARIABLE ADD_TO_CHAIN, a, b, c, d, e, f, g, h
    dec     blocks_left
    %if has(avx2)
        jz      .done
        cmp     sums, loop_limit        ; the upper halves end 16 bytes further on
        jne     .load
        lea     sums, [rsp + 16]
        jmp     .rounds_alone
    %else
        jnz     .load
    %endif
.done:
    END_KERNEL
.constants:
    ROUND_CONSTANTS 1
%endmacro

SHA2_SERIAL 256, ssse3
SHA2_SERIAL 256, avx2

SHA2_SERIAL 512, ssse3
SHA2_SERIAL 512, avx2
