; SHA-1 (FIPS 180-4): 80 rounds in four stages, each with its own function and constant.

%assign BLOCK_BYTES 64
%assign STAGE_ROUNDS 20

; Ends a round. It rotates the register names instead of moving the values, with a period of
; five rounds.
%macro SHIFT_NAMES 0
    NAME_VARIABLES e, a, b, c, d
%endmacro

%macro NAME_VARIABLES 5
    %xdefine a %1
    %xdefine b %2
    %xdefine c %3
    %xdefine d %4
    %xdefine e %5
%endmacro

; STAGE_CONSTANTS copies of each: 2^30 times the square roots of 2, 3, 5 and 10.
%macro STAGE_CONSTANTS 1
    times %1 dd 0x5a827999
    times %1 dd 0x6ed9eba1
    times %1 dd 0x8f1bbcdc
    times %1 dd 0xca62c1d6
%endmacro
