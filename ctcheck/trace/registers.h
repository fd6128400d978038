/* The registers of the traced code, while it is not running. */
#ifndef KEMBENCH_TRACE_REGISTERS_H
#define KEMBENCH_TRACE_REGISTERS_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, GENERAL_REGISTERS = 16, NO_REGISTER = 16 };

/* The components of an XSAVE area. */
enum { X87 = 0, XMM = 1, YMM_HIGH = 2, OPMASK = 5, ZMM_HIGH = 6, ZMM_16_TO_31 = 7, COMPONENTS };

enum { VECTOR_BYTES = 64, XSAVE_BYTES = 4096 };

/* The assembly in execute.c knows the offsets of the first three fields. */
typedef struct {
    _Alignas(64) uint8_t xsave[XSAVE_BYTES]; /* in the standard form, not the compacted one */
    uint64_t general[GENERAL_REGISTERS];
    uint64_t flags;
    uint64_t thread_pointer;
    uint32_t offset[COMPONENTS]; /* from CPUID: Intel and AMD put AVX-512 at different places */
} registers;

static inline uint8_t *pointer_to(uint64_t address) {
    return (uint8_t *)address; /* NOLINT(performance-no-int-to-ptr): registers hold numbers */
}

/* The number of the general register that holds `name`, or NO_REGISTER. */
unsigned general_number(ZydisRegister name);

/* Reads a general, vector, opmask or x87 register. The rest of `out` is zero. */
void read_register(const registers *r, ZydisRegister name, uint8_t out[VECTOR_BYTES]);

/* Replaces a value in every general register and every 64-bit lane that holds it. */
void replace_in_registers(registers *r, uint64_t old, uint64_t replacement);

#endif
