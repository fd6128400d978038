#include "registers.h"

#if defined(__x86_64__) || defined(__aarch64__)

#include "support.h"

// Calls a function with five arguments and with `registers` in those of NAMES. Stores there what
// these hold on return, and on x86-64 then the flags.
extern "C" void call_watched(uintptr_t function, const uintptr_t *arguments, uint64_t *registers);

#if defined(__x86_64__)

#include <xmmintrin.h>

const char *const SAVED_REGISTERS =
    "rbx, rbp, r12 to r15, mxcsr's control bits and the direction flag";

namespace {

constexpr std::array NAMES = {"rbx", "rbp", "r12", "r13", "r14", "r15"};
constexpr const char *CONTROL_NAME = "the control bits of mxcsr";
constexpr uint64_t DIRECTION_FLAG = 1 << 10;

uint64_t control_bits() {
    return _mm_getcsr() & 0xFFC0;
}

} // namespace

__asm__(R"(
    .pushsection .text
call_watched:
    .irp r, rbx, rbp, r12, r13, r14, r15, rdx
    push %\r
    .endr
    mov %rdi, %rax
    mov %rsi, %r10
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov (%rdx), %\r
    add $8, %rdx
    .endr
    .irp r, rdi, rsi, rdx, rcx, r8
    mov (%r10), %\r
    add $8, %r10
    .endr
    call *%rax
    pop %rdx
    pushfq
    popq 48(%rdx)
    cld
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov %\r, (%rdx)
    add $8, %rdx
    .endr
    .irp r, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret
    .popsection
)");

#else

// On Linux a function may change x18, the upper halves of v8 to v15, and FPSR.
const char *const SAVED_REGISTERS =
    "x19 to x29, d8 to d15 (the low halves of v8 to v15) and FPCR's control bits";

namespace {

constexpr std::array NAMES = {"x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                              "x29", "d8",  "d9",  "d10", "d11", "d12", "d13", "d14", "d15"};
constexpr const char *CONTROL_NAME = "the control bits of FPCR";
constexpr uint64_t DIRECTION_FLAG = 0; // Arm has none

// All of FPCR, since the status bits are in FPSR.
uint64_t control_bits() {
    uint64_t fpcr = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr) : : "memory");
    return fpcr;
}

} // namespace

// The frame holds x30, the pointer to `registers`, and the caller's 19 registers.
__asm__(R"(
    .macro for_saved opcode, pointer
    .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
    \opcode \r, [\pointer], 8
    .endr
    .irp r, d8, d9, d10, d11, d12, d13, d14, d15
    \opcode \r, [\pointer], 8
    .endr
    .endm

    .pushsection .text
    .balign 4
call_watched:
    stp x30, x2, [sp, -176]!
    add x9, sp, 16
    for_saved str, x9
    for_saved ldr, x2
    mov x16, x0
    mov x9, x1
    .irp r, x0, x1, x2, x3, x4
    ldr \r, [x9], 8
    .endr
    blr x16
    ldp x30, x2, [sp]
    for_saved str, x2
    add x9, sp, 16
    for_saved ldr, x9
    add sp, sp, 176
    ret
    .popsection
)");

#endif

const char *clobbered_by(const Call &call, uint64_t seed) {
    std::array<uint64_t, NAMES.size() + 1> before{};
    for (uint64_t &value : before) {
        value = next_random(&seed);
    }
    auto after = before;
    const uint64_t control = control_bits();
    call_watched(call[0], &call[1], after.data());
    for (size_t i = 0; i < NAMES.size(); i++) {
        if (after[i] != before[i]) {
            return NAMES[i];
        }
    }
    if (control_bits() != control) {
        return CONTROL_NAME;
    }
    return (after.back() & DIRECTION_FLAG) != 0 ? "the direction flag" : "";
}

#else

const char *const SAVED_REGISTERS = nullptr;

const char *clobbered_by(const Call & /*call*/, uint64_t /*seed*/) {
    return "";
}

#endif
