; SHA-256 and SHA-512 (FIPS 180-4): one design, with different words, rotations and round counts.

; USE_SHA2 256 or 512, isa
%macro USE_SHA2 2
    USE     %2, %1 / 64
    %assign BLOCK_BYTES 16 * WORD_BYTES
    %if %1 == 256
        %assign ROUNDS 64
        %define SUM0   2, 13, 22        ; three rotations
        %define SUM1   6, 11, 25
        %define SIGMA0 7, 18, 3         ; two rotations and a shift
        %define SIGMA1 17, 19, 10
    %else
        %assign ROUNDS 80
        %define SUM0   28, 34, 39
        %define SUM1   14, 18, 41
        %define SIGMA0 1, 8, 7
        %define SIGMA1 19, 61, 6
    %endif
%endmacro

; Ends a round. It rotates the register names instead of moving the values, with a period of
; eight rounds.
%macro SHIFT_NAMES 0
    NAME_VARIABLES h, a, b, c, d, e, f, g
%endmacro

%macro NAME_VARIABLES 8
    %xdefine a %1
    %xdefine b %2
    %xdefine c %3
    %xdefine d %4
    %xdefine e %5
    %xdefine f %6
    %xdefine g %7
    %xdefine h %8
%endmacro

; Maj(a, b, c) is b ^ ((a ^ b) & (b ^ c)), and this round's a ^ b is the next round's b ^ c.
; So two registers swap these roles every round.
%macro NAME_DIFFERENCES 2
    %xdefine a_xor_b %1
    %xdefine b_xor_c %2
%endmacro

; XOR_SHIFTS left or right, result, x, distances in falling order: the xor of those shifts of x.
%macro XOR_SHIFTS 4-6
    %xdefine %%direction %1
    %xdefine %%result %2
    %xdefine %%x %3
    %if has(avx)                        ; side by side, for the shortest chain
        SHIFT   %%direction, %%result, %%x, %4
        %rep %0 - 4
            SHIFT   %%direction, scratch0, %%x, %5
            VXOR    %%result, %%result, scratch0
            %rotate 1
        %endrep
    %else                               ; nested, so that x is copied only once
        VMOV    %%result, %%x
        %rep %0 - 4
            SHIFT   %%direction, %%result, %%result, %4 - %5
            VXOR    %%result, %%result, %%x
            %rotate 1
        %endrep
        SHIFT   %%direction, %%result, %%result, %4
    %endif
%endmacro

%macro SHIFT 4
    %ifidn %1, left
        VSHL    %2, %3, (%4)
    %else
        VSHR    %2, %3, (%4)
    %endif
%endmacro

%macro VSUM 5                           ; result, x, SUM0 or SUM1
    %if has(avx512)
        VROR    %1, %2, %3
        VROR    scratch0, %2, %4
        VROR    scratch1, %2, %5
        XOR3    %1, scratch1, scratch0, %1
    %else
        XOR_SHIFTS right, %1, %2, %5, %4, %3
        XOR_SHIFTS left, scratch1, %2, (WORD_BITS - %3), (WORD_BITS - %4), (WORD_BITS - %5)
        VXOR    %1, %1, scratch1
    %endif
%endmacro

%macro VSIGMA 5                         ; result, x, SIGMA0 or SIGMA1
    %if has(avx512)
        VROR    %1, %2, %3
        VROR    scratch0, %2, %4
        VSHR    scratch1, %2, %5
        XOR3    %1, scratch1, scratch0, %1
    %elif rotates_as_bytes(%4)
        XOR_SHIFTS right, %1, %2, %5, %3
        VSHL    scratch0, %2, WORD_BITS - %3
        VROR    scratch1, %2, %4
        XOR3    %1, scratch1, scratch0, %1
    %else
        %if %5 < %3
            XOR_SHIFTS right, %1, %2, %4, %3, %5
        %else
            XOR_SHIFTS right, %1, %2, %4, %5, %3
        %endif
        XOR_SHIFTS left, scratch1, %2, (WORD_BITS - %3), (WORD_BITS - %4)
        VXOR    %1, %1, scratch1
    %endif
%endmacro

; ROUND_CONSTANTS copies of each. SHA-256 takes the upper halves of those of SHA-512.
%macro ROUND_CONSTANTS 1
    EMIT_ROUND_CONSTANTS %1, CUBE_ROOTS
%endmacro

%macro EMIT_ROUND_CONSTANTS 81
    %assign %%copies %1
    %rep ROUNDS
        %rotate 1
        %if WORD_BYTES == 4
            times %%copies dd %1 >> 32
        %else
            times %%copies dq %1
        %endif
    %endrep
%endmacro

; The fractional parts of the cube roots of the first 80 primes.
%define CUBE_ROOTS \
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, \
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, \
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, \
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694, \
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65, \
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, \
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, \
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70, \
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df, \
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b, \
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, \
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, \
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, \
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3, \
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec, \
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, \
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, \
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b, \
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c, \
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817
