; SHA-256 of one to four messages with the SHA instructions.
;
; Each sha256rnds2 waits for the one before it, and the unit could start another in half that time
; or less. Interleaving independent messages fills those gaps. A step is four rounds of one lane,
; with the next step's message words computed between its two halves.
;
; Only SSE encodings appear, because some processors have these instructions and no AVX.
;
;     m0        W + K, where sha256rnds2 expects it
;     m1        a temporary
;     m2 up     for each lane:  abef = f e b a   (from the lowest word up)
;                               cdgh = h g d c
;     then      with one or two lanes, four registers of message words for each;
;               with more, only each lane's newest four words and a spare; the rest on the stack

%include "kernels/x86/vector.inc"
%include "kernels/x86/sha2.inc"

%define swap m15

%define data_0 r8
%define data_1 r9
%define data_2 r10
%define data_3 r11

; The frame holds, for each lane, its chaining value and a ring of message words.
%assign LANE_BYTES 6 * 16
%define chained_abef [rsp + lane * LANE_BYTES]
%define chained_cdgh [rsp + lane * LANE_BYTES + 16]
%define stacked(n)   [rsp + lane * LANE_BYTES + 32 + ((n) & 3) * 16]

%assign PREFETCH_DISTANCE 12 * CACHE_LINE

; EACH_LANE action: calls it with `lane`, `data`, `abef` and `cdgh` set.
%macro EACH_LANE 1
    %assign lane 0
    %rep STREAMS
        %assign %%abef 2 + 2 * lane
        %assign %%cdgh 3 + 2 * lane
        %xdefine abef m%[%%abef]
        %xdefine cdgh m%[%%cdgh]
        %xdefine data data_%[lane]
        %1
        %assign lane lane + 1
    %endrep
%endmacro

%macro LOAD_STATE 0
    mov     data, data_of(lane)
    mov     pointer, state_of(lane)
    movdqa  abef, [pointer + 16]
    movdqa  cdgh, abef
    shufps  abef, [pointer], order(1, 0, 1, 0)
    shufps  cdgh, [pointer], order(3, 2, 3, 2)
%endmacro

%macro STORE_STATE 0
    mov     pointer, state_of(lane)
    OP      shufps, m1, abef, cdgh, order(3, 2, 3, 2)
    shufps  abef, cdgh, order(1, 0, 1, 0)
    movdqa  [pointer], m1
    movdqa  [pointer + 16], abef
%endmacro

; AT_STEP n: names the lane's last 16 message words w0..w3, where w3 is for step n, and names the
; register `next`, which will take those for the step after.
%macro AT_STEP 1
    %assign %%first 2 + 2 * STREAMS
    %if STREAMS <= 2
        %assign %%i 0
        %rep 4
            %assign %%register %%first + 4 * lane + ((%1 + 1 + %%i) & 3)
            %xdefine w%[%%i] m%[%%register]
            %assign %%i %%i + 1
        %endrep
        %xdefine next w0
    %else                               ; each lane's `next` is the w3 that the lane before gave up
        %assign %%turn (%1 + 1) * STREAMS + lane
        %assign %%newest %%first + (%%turn + 1) % (STREAMS + 1)
        %assign %%spare %%first + %%turn % (STREAMS + 1)
        %xdefine w0 stacked(%1 - 3)
        %xdefine w1 stacked(%1 - 2)
        %xdefine w2 stacked(%1 - 1)
        %xdefine w3 m%[%%newest]
        %xdefine next m%[%%spare]
    %endif
%endmacro

%macro NEXT_WORDS 1                     ; the step that they are for
    %if %1 < 4
        movdqu  next, [data + position + 16 * (%1)]
        pshufb  next, swap
    %else
        OP      sha256msg1, next, w0, w1
        OP      palignr, m1, w3, w2, 4  ; 7 words back
        paddd   next, m1
        sha256msg2 next, w3
    %endif
    %if STREAMS > 2 && %1 < 14
        movdqa  stacked(%1), next
    %endif
%endmacro

%macro BEGIN_BLOCK 0
    prefetcht0 [data + position + PREFETCH_DISTANCE]
    AT_STEP -1
    NEXT_WORDS 0
    movdqa  chained_abef, abef
    movdqa  chained_cdgh, cdgh
%endmacro

%macro STEP 0
    AT_STEP step
    movdqa  m0, [.constants + 16 * step]
    paddd   m0, w3
    sha256rnds2 cdgh, abef              ; two rounds on, the old a, b, e, f are c, d, g, h
    %if step < 15
        NEXT_WORDS step + 1
    %endif
    punpckhqdq m0, m0
    sha256rnds2 abef, cdgh
%endmacro

%macro END_BLOCK 0
    paddd   cdgh, chained_cdgh
    paddd   abef, chained_abef
%endmacro

%macro SHA256_SHANI 1                   ; lanes
    USE_SHA2 256, ssse3
    %assign STREAMS %1
    KERNEL  sha256, shani, STREAMS, STREAMS * LANE_BYTES
    EACH_LANE LOAD_STATE
    movdqa  swap, [swap_32]
    xor     position, position
.block:
    EACH_LANE BEGIN_BLOCK
    %assign step 0
    %rep 16
        EACH_LANE STEP
        %assign step step + 1
    %endrep
    EACH_LANE END_BLOCK
    add     position, BLOCK_BYTES
    dec     blocks
    jnz     .block
    EACH_LANE STORE_STATE
    END_KERNEL
.constants:
    ROUND_CONSTANTS 1
%endmacro

SHA256_SHANI 1
SHA256_SHANI 2
SHA256_SHANI 3
SHA256_SHANI 4
