; What the multi-lane kernels share: transposing between lanes and words.
;
; In memory each lane's words lie together. The rounds want the opposite, one register for each
; word, holding it for all lanes. The unit of work is a tile: 16 bytes of every lane. The loads
; put each lane in the right 128 bits, so that only cheap shuffles within 128 bits remain.
; With AVX2 and 4-byte words, where 5c is the third word of lane 5:
;
;     as loaded                          transposed
;     0a 0b 0c 0d | 4a 4b 4c 4d          0a 1a 2a 3a | 4a 5a 6a 7a
;     1a 1b 1c 1d | 5a 5b 5c 5d    ->    0b 1b 2b 3b | 4b 5b 6b 7b
;     2a 2b 2c 2d | 6a 6b 6c 6d          0c 1c 2c 3c | 4c 5c 6c 7c
;     3a 3b 3c 3d | 7a 7b 7c 7d          0d 1d 2d 3d | 4d 5d 6d 7d
;
;     m0, m1     scratch                 m8..m15    the working variables
;     m2..m5     a tile; free between    m16..m31   with AVX-512, the last 16 message words;
;     m6, m7     the kernel's own                   without it they are on the stack

%include "kernels/x86/vector.inc"

%define words r8                        ; where message word 0 is on the stack

; The hardware prefetchers lose track of so many streams, and stop at each page. We prefetch only
; as far as L2: lanes often move in step through their pages, and would conflict in one set of L1.
%assign PREFETCH_DISTANCE 4 * CACHE_LINE

; A kernel with more lanes than a register has works on several groups. This is the current one.
%assign group 0
%define lane_at(row, part) (group * LANES + (part) * TILE + (row))

; TRANSPOSE first: the tile that starts at that register number. It is its own inverse.
%macro TRANSPOSE 1
    %assign %%p %1
    %assign %%q %1 + 1
    %assign %%r %1 + 2
    %assign %%s %1 + 3
    %if TILE == 2
        OP      punpckhqdq, scratch0, m%[%%p], m%[%%q]
        OP      punpcklqdq, m%[%%p], m%[%%p], m%[%%q]
        VMOV    m%[%%q], scratch0
    %else
        OP      punpckldq, scratch0, m%[%%r], m%[%%s]
        OP      punpckhdq, scratch1, m%[%%r], m%[%%s]
        OP      punpckhdq, m%[%%r], m%[%%p], m%[%%q]
        OP      punpckldq, m%[%%p], m%[%%p], m%[%%q]
        OP      punpckhqdq, m%[%%q], m%[%%p], scratch0
        OP      punpcklqdq, m%[%%p], m%[%%p], scratch0
        OP      punpckhqdq, m%[%%s], m%[%%r], scratch1
        OP      punpcklqdq, m%[%%r], m%[%%r], scratch1
    %endif
%endmacro

; EACH_PART action, offset: calls `action register, part, lane, offset` for every 128 bits of
; the tile in m2 and up.
%macro EACH_PART 2
    %assign %%row 0
    %rep TILE
        %assign %%register 2 + %%row
        %assign %%part 0
        %rep VECTOR / 16
            %1      m%[%%register], %%part, lane_at(%%row, %%part), %2
            %assign %%part %%part + 1
        %endrep
        %assign %%row %%row + 1
    %endrep
%endmacro

%macro LOAD_PART 3                      ; register, part, memory
    %if !has(avx)
        movdqu  %1, %3
    %elif %2 == 0
        vmovdqu low128(%1), %3
    %elif has(avx512)
        vinserti32x4 %1, %1, %3, %2
    %else
        vinserti128 %1, %1, %3, %2
    %endif
%endmacro

; ---- States -------------------------------------------------------------------------------------

%macro LOAD_STATE_PART 4
    mov     pointer, state_of(%3)
    LOAD_PART %1, %2, [pointer + %4]
%endmacro

%macro STORE_STATE_PART 4
    mov     pointer, state_of(%3)
    %if !has(avx)
        movdqa  [pointer + %4], %1
    %elif %2 == 0
        vmovdqa [pointer + %4], low128(%1)
    %elif has(avx512)
        vextracti32x4 [pointer + %4], %1, %2
    %else
        vextracti128 [pointer + %4], %1, %2
    %endif
%endmacro

; The frame starts with the transposed chaining values. Those of SHA-1 end within a tile, whose
; other words make the round trip unchanged.
%assign CHAIN_WORDS 8
%define chain(i) [rsp + (group * CHAIN_WORDS + (i)) * VECTOR]
%define chain_bytes(groups) ((groups) * CHAIN_WORDS * VECTOR)

; LOAD_STATES working variables: fills them, and the chain, from the lanes.
%macro LOAD_STATES 1-*
    %assign %%i 0
    %rep (%0 + TILE - 1) / TILE * TILE
        %if %%i % TILE == 0
            EACH_PART LOAD_STATE_PART, %%i * WORD_BYTES
            TRANSPOSE 2
        %endif
        %assign %%register 2 + %%i % TILE
        VMOV    chain(%%i), m%[%%register]
        %if %%i < %0
            VMOV    %1, m%[%%register]
        %endif
        %rotate 1
        %assign %%i %%i + 1
    %endrep
%endmacro

; ADD_TO_CHAIN working variables: ends a block, and leaves them ready for the next.
%macro ADD_TO_CHAIN 1-*
    %assign %%i 0
    %rep %0
        VADD    %1, %1, chain(%%i)
        VMOV    chain(%%i), %1
        %rotate 1
        %assign %%i %%i + 1
    %endrep
%endmacro

; STORE_STATES working variables
%macro STORE_STATES 1-*
    %assign %%i 0
    %rep (%0 + TILE - 1) / TILE * TILE
        %assign %%register 2 + %%i % TILE
        %if %%i < %0
            VMOV    m%[%%register], %1
        %else
            VMOV    m%[%%register], chain(%%i)
        %endif
        %rotate 1
        %assign %%i %%i + 1
        %if %%i % TILE == 0
            TRANSPOSE 2
            EACH_PART STORE_STATE_PART, (%%i - TILE) * WORD_BYTES
        %endif
    %endrep
%endmacro

; ---- Message words ------------------------------------------------------------------------------

%define stacked_word(i) [words + (group * 16 + (i)) * VECTOR]

; AT_WORD t: from here on, ago(n) is the location of message word t - n, for n from 0 to 16.
%define ago(n) word_ago_ %+ n
%macro AT_WORD 1
    %assign %%n 0
    %rep 17
        %assign %%i %1 - %%n
        %if has(avx512)
            %assign %%register 16 + (%%i & 15)
            %xdefine word_ago_%[%%n] m%[%%register]
        %else
            %xdefine word_ago_%[%%n] stacked_word(%%i)
        %endif
        %assign %%n %%n + 1
    %endrep
%endmacro

%macro POINT_AT_DATA 2                  ; lane, offset
    mov     pointer, data_of(%1)
    %if (%2) % CACHE_LINE == 0 && PREFETCH_DISTANCE > 0
        prefetcht1 [pointer + position + %2 + PREFETCH_DISTANCE]
    %endif
%endmacro

%macro LOAD_DATA_PART 4
    POINT_AT_DATA %3, %4
    LOAD_PART %1, %2, [pointer + position + %4]
%endmacro

; LOAD_FOUR_TILES first register, offset. With AVX-512 there is room to take 64 bytes of a lane at
; once, before the other lanes push them out of L1, and wider loads need fewer merges.
%macro LOAD_FOUR_TILES 2
    %assign %%row 0
    %rep TILE
        LOAD_TWO_LANES m2, m3, lane_at(%%row, 0), lane_at(%%row, 1), %2
        LOAD_TWO_LANES m4, m5, lane_at(%%row, 2), lane_at(%%row, 3), %2
        %assign %%p %1 + %%row
        %assign %%q %%p + TILE
        %assign %%r %%q + TILE
        %assign %%s %%r + TILE
        vshufi32x4 m%[%%p], m2, m4, order(0, 2, 0, 2)
        vshufi32x4 m%[%%q], m2, m4, order(1, 3, 1, 3)
        vshufi32x4 m%[%%r], m3, m5, order(0, 2, 0, 2)
        vshufi32x4 m%[%%s], m3, m5, order(1, 3, 1, 3)
        %assign %%row %%row + 1
    %endrep
%endmacro

%macro LOAD_TWO_LANES 5                 ; their first 32 bytes, their next 32, lane, lane, offset
    POINT_AT_DATA %3, %5
    vmovdqu low256(%1), [pointer + position + %5]
    vmovdqu low256(%2), [pointer + position + %5 + 32]
    POINT_AT_DATA %4, %5
    vinserti64x4 %1, %1, [pointer + position + %5], 1
    vinserti64x4 %2, %2, [pointer + position + %5 + 32], 1
%endmacro

; FETCH_WORD t, big or little: makes sure that the block's word t is in place. Call it for each
; t in turn, just before the round, so that the shuffles spread out among the arithmetic.
%macro FETCH_WORD 2
    %assign %%offset %1 * WORD_BYTES
    %if %1 % TILE == 0
        %if has(avx512)
            %assign %%register 16 + %1
            %if %%offset % 64 == 0
                LOAD_FOUR_TILES %%register, %%offset
            %endif
        %else
            %assign %%register 2
            EACH_PART LOAD_DATA_PART, %%offset
        %endif
        TRANSPOSE %%register
        %assign %%i %1
        %rep TILE
            %ifidn %2, big
                SWAP_BYTES m%[%%register]
            %endif
            %if !has(avx512)
                VMOV    stacked_word(%%i), m%[%%register]
            %endif
            %assign %%register %%register + 1
            %assign %%i %%i + 1
        %endrep
    %endif
%endmacro
