; unsigned registers_changed_by(const Lane* lanes, size_t blocks, Compress* kernel)
;
; Calls the kernel with a mark in every callee-saved register, and counts the marks that are lost.

%include "kernels/x86/abi.inc"

%define mark(i) (0x0123456789abcdef + (i))

%macro CHECKED_CALL 1-*
    %rep %0
        push    %1
        %rotate 1
    %endrep
    %assign %%i 0
    %rep %0
        mov     %1, mark(%%i)
        %rotate 1
        %assign %%i %%i + 1
    %endrep
    push    rax                         ; aligns the stack
    call    rdx
    pop     rax
    xor     eax, eax
    %rep %0
        %rotate -1
        %assign %%i %%i - 1
        mov     rdx, mark(%%i)
        xor     rdx, %1
        neg     rdx                     ; carries unless it is zero
        adc     eax, 0
        pop     %1
    %endrep
%endmacro

section .text
global registers_changed_by:function
registers_changed_by:
    CHECKED_CALL rbx, rbp, r12, r13, r14, r15
    ret

; A kernel that breaks the rule, to show that the check can fail.
global clobber_two_registers:function
clobber_two_registers:
    endbr64
    xor     ebx, ebx
    mov     r15d, r15d
    ret
