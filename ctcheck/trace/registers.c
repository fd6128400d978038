#include "registers.h"

#include <string.h>

enum { X87_OFFSET = 32, XMM_OFFSET = 160, HEADER_OFFSET = 512, VECTORS = 32, WORD = 8 };

/* XSAVE need not write a component that is all zero; it then clears its bit in the header. */
static bool is_saved(const registers *r, unsigned component) {
    return r->xsave[HEADER_OFFSET] >> component & 1;
}

/* Where that byte of a vector register is, or 0 if its component was not saved. */
static size_t vector_offset(const registers *r, size_t number, size_t byte) {
    if (number >= 16) {
        return is_saved(r, ZMM_16_TO_31) ? r->offset[ZMM_16_TO_31] + 64 * (number - 16) + byte : 0;
    }
    if (byte >= 32) {
        return is_saved(r, ZMM_HIGH) ? r->offset[ZMM_HIGH] + 32 * number + byte - 32 : 0;
    }
    if (byte >= 16) {
        return is_saved(r, YMM_HIGH) ? r->offset[YMM_HIGH] + 16 * number + byte - 16 : 0;
    }
    return is_saved(r, XMM) ? XMM_OFFSET + 16 * number + byte : 0;
}

unsigned general_number(ZydisRegister name) {
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? whole - ZYDIS_REGISTER_RAX
                                                                : NO_REGISTER;
}

void read_register(const registers *r, ZydisRegister name, uint8_t out[VECTOR_BYTES]) {
    const size_t number = (uint8_t)ZydisRegisterGetId(name);
    const size_t bytes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
    memset(out, 0, VECTOR_BYTES);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        for (size_t byte = 0; byte < bytes; byte += 16) {
            const size_t offset = vector_offset(r, number, byte);
            if (offset != 0) {
                memcpy(out + byte, r->xsave + offset, 16);
            }
        }
        break;
    case ZYDIS_REGCLASS_MASK:
        if (is_saved(r, OPMASK)) {
            memcpy(out, r->xsave + r->offset[OPMASK] + WORD * number, WORD);
        }
        break;
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX: /* the top of the stack is 0 while these are in use */
        if (is_saved(r, X87)) {
            memcpy(out, r->xsave + X87_OFFSET + 16 * number, bytes);
        }
        break;
    default:
        if (general_number(name) != NO_REGISTER) {
            const bool is_high_byte = name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
            const uint64_t value = r->general[general_number(name)] >> (is_high_byte ? 8 : 0);
            memcpy(out, &value, bytes);
        }
    }
}

void replace_in_registers(registers *r, uint64_t old, uint64_t replacement) {
    for (size_t i = 0; i < GENERAL_REGISTERS; i++) {
        if (r->general[i] == old) {
            r->general[i] = replacement;
        }
    }
    for (size_t number = 0; number < VECTORS; number++) {
        for (size_t byte = 0; byte < VECTOR_BYTES; byte += WORD) {
            const size_t offset = vector_offset(r, number, byte);
            if (offset != 0 && memcmp(r->xsave + offset, &old, WORD) == 0) {
                memcpy(r->xsave + offset, &replacement, WORD);
            }
        }
    }
}
