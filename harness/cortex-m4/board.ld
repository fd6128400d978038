/* QEMU's mps2-an386. It loads each segment where it belongs, so nothing is copied at reset. The
 * stack has a memory of its own: an overflow faults, and cannot reach the heap. */
MEMORY {
    CODE (rx)  : ORIGIN = 0x00000000, LENGTH = 4M
    DATA (rw)  : ORIGIN = 0x20000000, LENGTH = 4M
    STACK (rw) : ORIGIN = 0x21000000, LENGTH = 1M
}

ENTRY(board_reset)

SECTIONS {
    .text : {
        LONG(board_stack_top)
        KEEP(*(.vectors))
        *(.text* .rodata*)
    } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE
    .data : { *(.data*) } > DATA
    .bss : { *(.bss* COMMON) . = ALIGN(8); board_heap = .; } > DATA
    board_heap_end = ORIGIN(DATA) + LENGTH(DATA);
    board_timer = 0x40000000;
    board_stack = ORIGIN(STACK);
    board_stack_top = ORIGIN(STACK) + LENGTH(STACK);
}
