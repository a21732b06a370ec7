; SHA-1 of one message, for processors without SHA instructions.
;
; The rounds run in the general registers. The vector units compute the message schedule meanwhile,
; 16 rounds ahead and four words at a step, and leave W + K on the stack.
;
; The specification's recurrence reaches back only three words, so the fourth word of a step needs
; the first and has to be fixed up afterwards. Applied to itself it gives one that reaches back six,
; and holds from word 32 on:
;
;     W[t] = rol1(W[t-3] ^ W[t-8]  ^ W[t-14] ^ W[t-16])
;     W[t] = rol2(W[t-6] ^ W[t-16] ^ W[t-28] ^ W[t-32])
;
; A round copies a and rotates the original by 5. In the next round that word is b: the function
; consumes the copy, and the original rotates 25 bits further to become c. One copy serves both.
;
;     five general registers   a, rol5(b), c, d, e     m2, m3    temporaries
;     two more                 copies of a and b       m8..m15   the last 32 message words

%include "kernels/x86/vector.inc"
%include "kernels/x86/sha1.inc"

%define data  r10
%define state r11
%define sum(t) [rsp + (t) % 16 * 4]

%assign PREFETCH_DISTANCE 8 * CACHE_LINE

%macro NAME_COPIES 2
    %xdefine copy_of_a %1
    %xdefine copy_of_b %2
%endmacro

%macro ROUND 1
    add     e, sum(%1)
    %if %1 / STAGE_ROUNDS == 0          ; choose: d ^ (b & (c ^ d))
        mov     copy_of_a, c
        xor     copy_of_a, d
        and     copy_of_b, copy_of_a
        xor     copy_of_b, d
    %elif %1 / STAGE_ROUNDS == 2        ; majority: c ^ ((b ^ c) & (c ^ d))
        mov     copy_of_a, c
        xor     copy_of_a, d
        xor     copy_of_b, c
        and     copy_of_b, copy_of_a
        xor     copy_of_b, c
    %else                               ; parity
        xor     copy_of_b, d
        xor     copy_of_b, c
    %endif
    mov     copy_of_a, a
    rol     a, 5
    add     e, copy_of_b
    rol     b, 25
    add     e, a
    NAME_COPIES copy_of_b, copy_of_a
    SHIFT_NAMES
%endmacro

; AT_STEP t: ago(n) is the register with words t - n to t - n + 3, for n = 0, 4, ... 32.
%define ago(n) words_ago_ %+ n
%macro AT_STEP 1
    %assign %%n 0
    %rep 9
        %assign %%register 8 + (%1 + 32 - %%n) / 4 % 8
        %xdefine words_ago_%[%%n] m%[%%register]
        %assign %%n %%n + 4
    %endrep
%endmacro

; SCHEDULE t: words t to t + 3.
%macro SCHEDULE 1
    %assign %%t %1
    AT_STEP %%t
    %if %%t < 16
        movdqu  ago(0), [data + 4 * %%t]
        SWAP_BYTES ago(0)
    %elif %%t < 32
        OP      palignr, ago(0), ago(12), ago(16), 8        ; 14 words back
        OP      psrldq, m2, ago(4), 4                       ; 3 back, and zero for the missing one
        XOR3    ago(0), ago(8), ago(16), ago(0)
        VXOR    ago(0), ago(0), m2
        OP      pslldq, m3, ago(0), 12                      ; the missing one, before its rotation
        VROL    ago(0), ago(0), 1
        VROL    m3, m3, 2
        VXOR    ago(0), ago(0), m3
    %else
        OP      palignr, m2, ago(4), ago(8), 8              ; 6 words back
        XOR3    ago(0), ago(16), ago(28), ago(32)
        VXOR    ago(0), ago(0), m2
        VROL    ago(0), ago(0), 2
    %endif
    VMOV    m2, [.constants + %%t / STAGE_ROUNDS * 16]
    VADD    m2, m2, ago(0)
    VMOV    sum(%%t), m2
%endmacro

; EACH_VARIABLE action, a..e: calls `action variable, its place in the state`.
%macro EACH_VARIABLE 6
    %xdefine %%action %1
    %assign %%i 0
    %rep 5
        %%action %2, [state + 4 * %%i]
        %rotate 1
        %assign %%i %%i + 1
    %endrep
%endmacro

%macro ADD_TO_CHAIN 2
    add     %1, %2
    mov     %2, %1
%endmacro

USE ssse3, 4
NAME_VARIABLES eax, ebx, ecx, edx, edi
NAME_COPIES r8d, r9d

KERNEL sha1, ssse3, 1, 16 * 4, rbx
    mov     data, data_of(0)
    mov     state, state_of(0)
    EACH_VARIABLE mov, a, b, c, d, e
.block:
    prefetcht0 [data + PREFETCH_DISTANCE]
    SCHEDULE 0
    SCHEDULE 4
    SCHEDULE 8
    SCHEDULE 12
    mov     copy_of_b, b
    rol     b, 5
    %assign t 0
    %rep 4 * STAGE_ROUNDS
        ROUND   t
        %assign t t + 1
        %if t % 4 == 0 && t <= 64       ; refill the four sums just used
            SCHEDULE t + 12
        %endif
    %endrep
    mov     b, copy_of_b
    EACH_VARIABLE ADD_TO_CHAIN, a, b, c, d, e
    add     data, BLOCK_BYTES
    dec     blocks
    jnz     .block
END_KERNEL
.constants:
    STAGE_CONSTANTS 4
