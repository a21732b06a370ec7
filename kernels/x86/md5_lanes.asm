; MD5 (RFC 1321) of several messages, one in each word of a vector register.
;
; Every round waits for b from the round before, and has too little other work to fill the wait.
; So each function is arranged to use b last, and the widest kernels interleave two groups of lanes
; that are independent of each other.
;
;     m2  the term being added           m8..m11    a..d of the first group
;                                        m12..m15   a..d of the second
;                                        the rest   see lanes.inc

%include "kernels/x86/lanes.inc"

%assign BLOCK_BYTES 64
%define constants rcx
%define term      m2

; EACH_GROUP action: calls it with `group` set, and the group's a..d named for round `t`.
%macro EACH_GROUP 1+
    %assign group 0
    %rep GROUPS
        %assign %%first 8 + 4 * group
        %assign %%a %%first + ((0 - t) & 3)
        %assign %%b %%first + ((1 - t) & 3)
        %assign %%c %%first + ((2 - t) & 3)
        %assign %%d %%first + ((3 - t) & 3)
        %xdefine a m%[%%a]
        %xdefine b m%[%%b]
        %xdefine c m%[%%c]
        %xdefine d m%[%%d]
        %1
        %assign group group + 1
    %endrep
%endmacro

; ---- The four functions, each added to a --------------------------------------------------------

%macro ADD_F 0
    CHOOSE  term, b, c, d
    VADD    a, a, term
%endmacro

%macro ADD_G 0                          ; d ? b : c
    %if has(avx512)
        TERNARY term, b, c, d, (Z & X) | (~Z & Y)
    %else                               ; the halves share no bits, so they can be added
        VANDN   term, d, c
        VADD    a, a, term
        VAND    term, d, b
    %endif
    VADD    a, a, term
%endmacro

%macro ADD_H 0
    XOR3    term, b, c, d
    VADD    a, a, term
%endmacro

; c ^ (b | ~d) would take three instructions and its complement takes two. Adding x is subtracting
; ~x and one more, and that one has been taken from the constants.
%macro ADD_I 0
    %if has(avx512)
        TERNARY term, b, c, d, Y ^ (~X & Z)
    %else
        VANDN   term, b, d
        VXOR    term, term, c
    %endif
    VSUB    a, a, term
%endmacro

; ---- Rounds -------------------------------------------------------------------------------------

; Lanes that move in step through their pages share a set of L1, which holds only one group's
; lines. So a group's block goes to the stack at once, except that the upper registers of AVX-512
; hold the last group's.
%define evicted (GROUPS > 1 && !(has(avx512) && group == GROUPS - 1))

%macro EVICT_BLOCK 0
    %if evicted
        %assign %%i 0
        %rep 16
            AT_WORD %%i
            FETCH_WORD %%i, little
            %if has(avx512)
                VMOV    stacked_word(%%i), ago(0)
            %endif
            %assign %%i %%i + 1
        %endrep
    %endif
%endmacro

%macro ROUND 3                          ; function, index of the message word, rotation
    %assign %%index %2
    %if evicted
        VADD    a, a, stacked_word(%%index)
    %else
        %if t < 16
            FETCH_WORD t, little
        %endif
        AT_WORD %%index
        VADD    a, a, ago(0)
    %endif
    VADD    a, a, constant(constants + t * CONSTANT_BYTES)
    %1
    VROL    a, a, %3
    VADD    a, a, b
%endmacro

; STAGE function, first message word, stride between words, four rotations
%macro STAGE 7
    %xdefine %%function %1
    %assign %%word %2
    %assign %%stride %3
    %rep 4
        %rotate 3
        %rep 4
            EACH_GROUP ROUND %%function, %%word, %1
            %rotate 1
            %assign %%word (%%word + %%stride) % 16
            %assign t t + 1
        %endrep
    %endrep
%endmacro

%macro LOAD_GROUP 0
    LOAD_STATES a, b, c, d
%endmacro

%macro CHAIN_GROUP 0
    ADD_TO_CHAIN a, b, c, d
%endmacro

%macro STORE_GROUP 0
    STORE_STATES a, b, c, d
%endmacro

%macro MD5_LANES 2                      ; isa, groups
    USE     %1, 4
    %assign GROUPS %2
    %assign t 0
    KERNEL  md5, %1, GROUPS * LANES, chain_bytes(GROUPS) + GROUPS * 16 * VECTOR
    EACH_GROUP LOAD_GROUP
    lea     constants, [.constants]
    lea     words, [rsp + chain_bytes(GROUPS)]
    xor     position, position
.block:
    EACH_GROUP EVICT_BLOCK
    STAGE   ADD_F, 0, 1, 7, 12, 17, 22
    STAGE   ADD_G, 1, 5, 5, 9, 14, 20
    STAGE   ADD_H, 5, 3, 4, 11, 16, 23
    STAGE   ADD_I, 0, 7, 6, 10, 15, 21
    EACH_GROUP CHAIN_GROUP
    add     position, BLOCK_BYTES
    dec     blocks
    jnz     .block
    EACH_GROUP STORE_GROUP
    END_KERNEL
.constants:
    ROUND_CONSTANTS SINES
%endmacro

%macro ROUND_CONSTANTS 64
    %assign %%t 0
    %rep 64
        times CONSTANT_COPIES dd %1 - %%t / 48              ; see ADD_I
        %rotate 1
        %assign %%t %%t + 1
    %endrep
%endmacro

; |sin(1)| to |sin(64)|, after the point.
%define SINES \
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, \
    0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501, \
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, \
    0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821, \
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, \
    0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8, \
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, \
    0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, \
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, \
    0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, \
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, \
    0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, \
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, \
    0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1, \
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, \
    0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391

MD5_LANES sse2, 1
MD5_LANES sse2, 2
MD5_LANES avx, 1
MD5_LANES avx, 2
MD5_LANES avx2, 1
MD5_LANES avx2, 2
MD5_LANES avx512, 1
MD5_LANES avx512, 2
