; SHA-1 of one or two messages with the SHA instructions.
;
; A step is four rounds of one lane. Where sha1rnds4 is pipelined, a second message fills the time
; that the first spends waiting for it. Only SSE encodings appear, as in sha256_shani.asm.
;
; The instructions keep the first word highest. Each lane has seven registers:
;
;     abcd      d c b a   (from the lowest word up)
;     e         e in the highest word, and then the step's message words with e added to the first
;     earlier   abcd as it was a step ago, from which the next e comes; swaps names with e
;     w0..w3    16 message words, those of this step in w0

%include "kernels/x86/vector.inc"
%include "kernels/x86/sha1.inc"

%define reverse m15

%define data_0 r8
%define data_1 r9

%assign LANE_BYTES 2 * 16
%define chained_abcd [rsp + lane * LANE_BYTES]
%define chained_e    [rsp + lane * LANE_BYTES + 16]

%assign PREFETCH_DISTANCE 12 * CACHE_LINE

section .rodata
align CACHE_LINE, db 0
BYTE_PATTERN swap_128, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0

; EACH_LANE action: calls it with `lane`, `data` and the lane's registers named for `step`.
%macro EACH_LANE 1
    %assign lane 0
    %rep STREAMS
        %assign %%abcd 7 * lane
        %assign %%e %%abcd + 1 + step % 2
        %assign %%earlier %%abcd + 2 - step % 2
        %xdefine abcd m%[%%abcd]
        %xdefine e m%[%%e]
        %xdefine earlier m%[%%earlier]
        %assign %%i 0
        %rep 4
            %assign %%register %%abcd + 3 + (step + %%i) % 4
            %xdefine w%[%%i] m%[%%register]
            %assign %%i %%i + 1
        %endrep
        %xdefine data data_%[lane]
        %1
        %assign lane lane + 1
    %endrep
%endmacro

%macro LOAD_STATE 0
    mov     data, data_of(lane)
    mov     pointer, state_of(lane)
    SHUFFLE_DWORDS abcd, [pointer], 3, 2, 1, 0
    movd    e, [pointer + 16]
    pslldq  e, 12
%endmacro

%macro STORE_STATE 0
    mov     pointer, state_of(lane)
    SHUFFLE_DWORDS abcd, abcd, 3, 2, 1, 0
    psrldq  e, 12
    movdqa  [pointer], abcd
    movd    [pointer + 16], e
%endmacro

%macro BEGIN_BLOCK 0
    prefetcht0 [data + position + PREFETCH_DISTANCE]
    movdqa  chained_abcd, abcd
    movdqa  chained_e, e
    %assign %%i 0
    %rep 4
        movdqu  w%[%%i], [data + position + 16 * %%i]
        pshufb  w%[%%i], reverse
        %assign %%i %%i + 1
    %endrep
%endmacro

%macro STEP 0
    %if step == 0
        paddd   e, w0
    %else
        sha1nexte e, w0
    %endif
    movdqa  earlier, abcd
    sha1rnds4 abcd, e, 4 * step / STAGE_ROUNDS
    %if step < 16                       ; the words for four steps on
        sha1msg1 w0, w1
        pxor    w0, w2
        sha1msg2 w0, w3
    %endif
%endmacro

%macro END_BLOCK 0
    sha1nexte e, chained_e
    paddd   abcd, chained_abcd
%endmacro

%macro SHA1_SHANI 1                     ; lanes
    USE     ssse3, 4
    %assign STREAMS %1
    %assign step 0
    KERNEL  sha1, shani, STREAMS, STREAMS * LANE_BYTES
    EACH_LANE LOAD_STATE
    movdqa  reverse, [swap_128]
    xor     position, position
.block:
    EACH_LANE BEGIN_BLOCK
    %rep 20
        EACH_LANE STEP
        %assign step step + 1
    %endrep
    EACH_LANE END_BLOCK
    add     position, BLOCK_BYTES
    dec     blocks
    jnz     .block
    EACH_LANE STORE_STATE
    END_KERNEL
%endmacro

SHA1_SHANI 1
SHA1_SHANI 2
