; The calling convention: the contract of kernel.hpp under the System V ABI, in ELF.

default rel

section .note.GNU-stack noalloc noexec nowrite progbits

; One object without this note would turn control-flow protection off for the whole program.
section .note.gnu.property note alloc noexec nowrite align=8
    dd 4, 16, 5                         ; name size, data size, NT_GNU_PROPERTY_TYPE_0
    db "GNU", 0
    dd 0xc0000002, 4, 3, 0              ; X86_FEATURE_1_AND: branch tracking, shadow stack

struc Lane
    .state: resq 1
    .data:  resq 1
endstruc

; void kernel(const Lane* lanes, size_t blocks)
%define lanes  rdi
%define blocks rsi

; Kernels with several lanes also agree on these.
%define pointer  rax
%define position rdx                    ; bytes already taken from each lane

%define state_of(lane) [lanes + (lane) * Lane_size + Lane.state]
%define data_of(lane)  [lanes + (lane) * Lane_size + Lane.data]

%assign CACHE_LINE 64

; KERNEL algorithm, isa, lanes, frame bytes [, callee-saved registers that it uses]
; Opens the function fhash_ALGORITHM_ISA_xLANES, with rsp at a frame aligned to a cache line.
%macro KERNEL 4-*
    %assign %%lanes %3
    %xdefine %%name fhash_%1_%2_x%[%%lanes]
    %assign %%frame_bytes %4
    section .text
    global %%name:function hidden (%%name %+ .end - %%name)
    align CACHE_LINE, int3
%%name:
    endbr64
    push    rbp
    mov     rbp, rsp
    %assign SAVED_COUNT %0 - 4
    %assign %%i 0
    %rep SAVED_COUNT
        %xdefine SAVED_%[%%i] %5
        push    %5
        %rotate 1
        %assign %%i %%i + 1
    %endrep
    sub     rsp, %%frame_bytes
    and     rsp, -CACHE_LINE
%endmacro

; Returns, and moves to the read-only section, where the kernel's constants may follow.
%macro END_KERNEL 0
    %if VECTOR > 16                     ; bytes in a register, as set by USE in vector.inc
        vzeroupper                      ; avoids the AVX-to-SSE transition penalty in the caller
    %endif
    %assign %%i 0
    %rep SAVED_COUNT
        mov     SAVED_%[%%i], [rbp - 8 * (%%i + 1)]
        %assign %%i %%i + 1
    %endrep
    leave
    ret
.end:
    section .rodata
    align CACHE_LINE, db 0
%endmacro
