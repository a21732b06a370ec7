; A ROM for Bochs. It goes from reset to long mode with AVX-512 on, loads the disk at 1 MiB, makes
; the calls that bochs_test.cpp has put there, prints every lane's state, and switches off.
; There are no exception handlers: a fault ends the emulation, and the states go missing.
;
;     0 to 1 MiB     page tables, the stack and this ROM
;     1 to 2 MiB     the calls, their lanes, states and data
;     2 to 4 MiB     not mapped, so that a read past the data faults
;     from 4 MiB     the test program, for the kernels in it

%assign ROM        0xf0000
%assign ROM_BYTES  0x10000
%assign PML4       0x1000
%assign PDPT       0x2000
%assign DIRECTORY  0x3000
%assign STACK_TOP  0x80000
%assign CALLS      0x100000
%assign GUARD      0x200000

%assign WRITABLE_PAGE 0x03
%assign HUGE_PAGE     0x80
%assign CONSOLE_PORT  0xe9
%assign SHUTDOWN_PORT 0x8900
%assign DISK_PORT     0x1f0
%assign STATE_BYTES   576

struc Call
    .kernel:     resq 1                 ; zero ends the list
    .lanes:      resq 1
    .lane_count: resq 1
    .blocks:     resq 1
endstruc

org ROM

bits 16
start:
    mov     dword [PML4], PDPT | WRITABLE_PAGE
    mov     dword [PDPT], DIRECTORY | WRITABLE_PAGE
    mov     di, DIRECTORY
    mov     eax, HUGE_PAGE | WRITABLE_PAGE
.map:
    mov     [di], eax
    add     eax, 2 << 20
    add     di, 8
    cmp     di, DIRECTORY + 4096
    jne     .map

    mov     eax, PML4
    mov     cr3, eax
    mov     eax, 1 << 5 | 1 << 9 | 1 << 18      ; PAE, OSFXSR, OSXSAVE
    mov     cr4, eax
    mov     ecx, 0xc0000080                     ; EFER
    mov     eax, 1 << 8                         ; long mode
    xor     edx, edx
    wrmsr
    lgdt    [cs:descriptors.pointer - $$]
    mov     eax, 1 << 31 | 1                    ; paging, protection
    mov     cr0, eax
    jmp     dword descriptors.code - descriptors:long_mode

bits 64
long_mode:
    mov     esp, STACK_TOP
    xor     ecx, ecx
    mov     eax, 0xe7                           ; x87, SSE, AVX and the three parts of AVX-512
    xsetbv

    call    load_disk
    mov     dword [DIRECTORY + 8 * (GUARD >> 21)], 0
    invlpg  [GUARD]

    mov     ebx, CALLS
.call:
    mov     rdi, [rbx + Call.lanes]
    mov     rsi, [rbx + Call.blocks]
    call    [rbx + Call.kernel]
    mov     rdi, [rbx + Call.lanes]
.lane:
    mov     rsi, [rdi]
    call    print_state
    add     rdi, 16
    dec     qword [rbx + Call.lane_count]
    jnz     .lane
    add     rbx, Call_size
    cmp     qword [rbx + Call.kernel], 0
    jne     .call

    mov     esi, shutdown
    mov     ecx, shutdown.end - shutdown
    mov     dx, SHUTDOWN_PORT
    rep outsb
    hlt

%macro DISK_REGISTER 2                          ; number, value
    mov     dx, DISK_PORT + %1
    mov     al, %2
    out     dx, al
%endmacro

; Reads one ATA sector after another, until the disk says that there are no more.
load_disk:
    mov     edi, CALLS
    xor     ebx, ebx
.sector:
    rorx    ecx, ebx, 16
    DISK_REGISTER 6, 0xe0                       ; the first drive, by sector number
    DISK_REGISTER 5, cl
    DISK_REGISTER 4, bh
    DISK_REGISTER 3, bl
    DISK_REGISTER 2, 1                          ; how many
    DISK_REGISTER 7, 0x20                       ; read
.busy:
    in      al, dx
    test    al, 0x80
    jnz     .busy
    test    al, 0x01                            ; error
    jnz     .done
    mov     dx, DISK_PORT
    mov     ecx, 512 / 2
    rep insw
    inc     ebx
    jmp     .sector
.done:
    ret

; Prints the state at rsi in hexadecimal, on a line of its own.
print_state:
    mov     ecx, STATE_BYTES
    mov     al, `\n`
    out     CONSOLE_PORT, al
.byte:
    movzx   eax, byte [rsi]
    shr     eax, 4
    call    print_digit
    lodsb
    and     eax, 15
    call    print_digit
    loop    .byte
    mov     al, `\n`
    out     CONSOLE_PORT, al
    ret

print_digit:
    mov     al, [digits + rax]
    out     CONSOLE_PORT, al
    ret

digits:
    db "0123456789abcdef"
shutdown:
    db "Shutdown"
.end:

align 8
descriptors:
    dq 0
.code:
    dq 0x00209b0000000000                       ; 64-bit code, present, already accessed
.pointer:
    dw .pointer - descriptors - 1
    dd descriptors

    times ROM_BYTES - 16 - ($ - $$) db 0
bits 16
reset:
    jmp     ROM >> 4:start - $$
    times ROM_BYTES - ($ - $$) db 0
