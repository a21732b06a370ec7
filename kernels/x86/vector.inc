; One set of vector macros for every instruction set and for both word sizes.
;
; After `USE avx2, 4`, m0..m15 are ymm registers of 4-byte words. Operations are written with three
; operands, destination first, and become the shortest sequence that the instruction set has: a
; rotation is one instruction with AVX-512, three with AVX, and four with SSE2, which must copy.
;
; m0 and m1 are scratch: any macro here that needs a temporary takes them. Memory operands must be
; aligned.

%include "kernels/x86/abi.inc"

; Each instruction set includes those before it.
%assign ISA_sse2   0
%assign ISA_ssse3  1
%assign ISA_avx    2
%assign ISA_avx2   3
%assign ISA_avx512 4
%define has(isa) (ISA >= ISA_ %+ isa)

%define scratch0 m0
%define scratch1 m1

; USE isa, bytes in a word
%macro USE 2
    %assign ISA ISA_%1
    %assign WORD_BYTES %2
    %assign WORD_BITS 8 * WORD_BYTES
    %if has(avx512)
        NAME_REGISTERS zmm, 64, 32
    %elif has(avx2)
        NAME_REGISTERS ymm, 32, 16
    %else
        NAME_REGISTERS xmm, 16, 16
    %endif
    %assign LANES VECTOR / WORD_BYTES   ; words in a register
    %assign TILE 16 / WORD_BYTES        ; words in 128 bits, the reach of most shuffles

    ; Only AVX-512 can broadcast a memory operand. For the others, tables repeat each word.
    %if has(avx512)
        %assign CONSTANT_COPIES 1
        %xdefine constant(address) [address]{1to%[LANES]}
    %else
        %assign CONSTANT_COPIES LANES
        %xdefine constant(address) [address]
    %endif
    %assign CONSTANT_BYTES CONSTANT_COPIES * WORD_BYTES
%endmacro

; NAME_REGISTERS prefix, bytes in each, count
%macro NAME_REGISTERS 3
    %assign VECTOR %2
    %assign %%i 0
    %rep %3
        %xdefine m%[%%i] %1%[%%i]
        %xdefine low128_%1%[%%i] xmm%[%%i]
        %xdefine low256_%1%[%%i] ymm%[%%i]
        %assign %%i %%i + 1
    %endrep
%endmacro
%define low128(register) low128_ %+ register
%define low256(register) low256_ %+ register

; ---- Single instructions ------------------------------------------------------------------------

%macro VMOV 2
    %ifidn %1, %2                       ; nothing to do
    %elif has(avx512)
        vmovdqa32 %1, %2
    %elif has(avx)
        vmovdqa %1, %2
    %else
        movdqa  %1, %2
    %endif
%endmacro

; OP instruction, result, x, y [, immediate]: any SSE instruction in its three-operand form.
%macro OP 4-5
    %if has(avx)
        v%1     %{2:-1}
    %else
        %ifidn %2, %4
            %ifnidn %2, %3
                %error copying %3 to %2 would destroy the other operand of %1
            %endif
        %endif
        VMOV    %2, %3
        %1      %2, %{4:-1}
    %endif
%endmacro

; The instruction for the size of word in use.
%macro ARITHMETIC 4                     ; stem, result, x, y
    %if WORD_BYTES == 4
        OP      %{1}d, %2, %3, %4
    %else
        OP      %{1}q, %2, %3, %4
    %endif
%endmacro

%macro LOGIC 4                          ; stem, result, x, y
    %if has(avx512)
        OP      %{1}d, %2, %3, %4
    %else
        OP      %1, %2, %3, %4
    %endif
%endmacro

; VADD result, x, y, and so on. VANDN is ~x & y.
%define VADD  ARITHMETIC padd,
%define VSUB  ARITHMETIC psub,
%define VSHR  ARITHMETIC psrl,
%define VSAR  ARITHMETIC psra,
%define VAND  LOGIC pand,
%define VANDN LOGIC pandn,
%define VOR   LOGIC por,
%define VXOR  LOGIC pxor,

%macro VSHL 3
    %if %3 == 1
        VADD    %1, %2, %2              ; more ports can add than shift
    %else
        ARITHMETIC psll, %1, %2, %3
    %endif
%endmacro

; A shuffle's immediate, from the indices that fill the lowest place, the next, and so on.
%define order(p, q, r, s) ((p) | (q) << 2 | (r) << 4 | (s) << 6)

%macro SHUFFLE_DWORDS 6                 ; result, x, four indices
    %if has(avx)
        vpshufd %1, %2, order(%3, %4, %5, %6)
    %else
        pshufd  %1, %2, order(%3, %4, %5, %6)
    %endif
%endmacro

; ---- Bytes and rotations ------------------------------------------------------------------------

; BYTE_PATTERN name, indices: a pshufb operand that rearranges every word alike.
%macro BYTE_PATTERN 2-*
%1:
    %assign %%size %0 - 1
    %assign %%i 0
    %rep 64 / %%size
        %rep %%size
            %rotate 1
            db %1 + %%i % 16
        %endrep
        %rotate 1
        %assign %%i %%i + %%size
    %endrep
%endmacro

section .rodata
align CACHE_LINE, db 0
BYTE_PATTERN swap_32,         3, 2, 1, 0
BYTE_PATTERN swap_64,         7, 6, 5, 4, 3, 2, 1, 0
BYTE_PATTERN rotate_32_by_8,  1, 2, 3, 0
BYTE_PATTERN rotate_32_by_16, 2, 3, 0, 1
BYTE_PATTERN rotate_64_by_8,  1, 2, 3, 4, 5, 6, 7, 0

%macro SWAP_BYTES 1
    %if has(ssse3)
        OP      pshufb, %1, %1, [swap_%[WORD_BITS]]
    %else
        %assign %%flip WORD_BYTES / 2 - 1
        %assign %%halves order(0 ^ %%flip, 1 ^ %%flip, 2 ^ %%flip, 3 ^ %%flip)
        pshuflw %1, %1, %%halves
        pshufhw %1, %1, %%halves
        OP      psrlw, scratch0, %1, 8
        psllw   %1, 8
        por     %1, scratch0
    %endif
%endmacro

%define rotates_as_bytes(bits) (has(ssse3) && (bits) % 8 == 0)

%macro VROR 3                           ; result, x, bits
    %assign %%bits %3
    %if has(avx512)
        ARITHMETIC pror, %1, %2, %%bits
    %elif rotates_as_bytes(%%bits)
        OP      pshufb, %1, %2, [rotate_%[WORD_BITS]_by_%[%%bits]]
    %else
        VSHR    scratch0, %2, %%bits
        VSHL    %1, %2, WORD_BITS - %%bits
        VOR     %1, %1, scratch0
    %endif
%endmacro

%macro VROL 3
    VROR    %1, %2, WORD_BITS - %3
%endmacro

; ---- Functions of three words -------------------------------------------------------------------
; Each is `NAME result, x, y, z`. It uses x last, so x should be the word that is ready last.

; TERNARY result, x, y, z, an expression in X, Y and Z. AVX-512 only.
%assign X 0b10101010
%assign Y 0b11001100
%assign Z 0b11110000
%macro TERNARY 5
    VMOV    %1, %4
    vpternlogd %1, %3, %2, (%5) & 0xff
%endmacro

%macro XOR3 4                           ; the result may be z
    %if has(avx512)
        TERNARY %1, %2, %3, %4, X ^ Y ^ Z
    %else
        VXOR    %1, %4, %3
        VXOR    %1, %1, %2
    %endif
%endmacro

%macro CHOOSE 4                         ; x ? y : z
    %if has(avx512)
        TERNARY %1, %2, %3, %4, (X & Y) | (~X & Z)
    %else
        VXOR    %1, %4, %3
        VAND    %1, %1, %2
        VXOR    %1, %1, %4
    %endif
%endmacro

%macro MAJORITY 4
    %if has(avx512)
        TERNARY %1, %2, %3, %4, (X & Y) | (X & Z) | (Y & Z)
    %else
        VAND    scratch0, %4, %3
        VOR     %1, %4, %3
        VAND    %1, %1, %2
        VOR     %1, %1, scratch0
    %endif
%endmacro
