#include "instruction.h"

#include <string.h>

#include "support.h"

bool decode(instruction *in, const uint8_t *code) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    in->code = code;
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                               &in->is, in->operands));
}

const ZydisDecodedOperand *memory_operand(const instruction *in) {
    for (size_t i = 0; i < in->is.operand_count; i++) {
        if (in->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY) {
            return &in->operands[i];
        }
    }
    return NULL;
}

static unsigned bit_of(ZydisRegister name) {
    return 1U << general_number(name) & 0xFFFF;
}

static unsigned registers_with(const instruction *in, ZydisOperandActions actions) {
    unsigned set = 0;
    for (size_t i = 0; i < in->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && (operand->actions & actions)) {
            set |= bit_of(operand->reg.value);
        }
    }
    return set;
}

unsigned registers_written(const instruction *in) {
    /* Zydis does not list the pointers that every string instruction advances. */
    const bool is_string = in->is.meta.category == ZYDIS_CATEGORY_STRINGOP;
    return registers_with(in, ZYDIS_OPERAND_ACTION_MASK_WRITE) |
           (is_string ? 1U << RSI | 1U << RDI : 0);
}

bool may_use_vectors(const instruction *in) {
    switch (in->is.meta.isa_ext) {
    case ZYDIS_ISA_EXT_BASE:
    case ZYDIS_ISA_EXT_LONGMODE:
    case ZYDIS_ISA_EXT_BMI1:
    case ZYDIS_ISA_EXT_BMI2:
    case ZYDIS_ISA_EXT_ADOX_ADCX:
        return false;
    default:
        return true;
    }
}

static uint8_t *put(uint8_t *out, const void *bytes, size_t length) {
    memcpy(out, bytes, length);
    return out + length;
}

/* mov between a general register and a word near the code. */
static uint8_t *put_move(uint8_t *out, uint8_t opcode, unsigned number, const uint64_t *word) {
    const uint8_t head[] = {number < 8 ? 0x48 : 0x4C, opcode, (uint8_t)((number & 7) << 3 | 5)};
    const int32_t distance = (int32_t)((intptr_t)word - (intptr_t)(out + sizeof head + 4));
    return put(put(out, head, sizeof head), &distance, sizeof distance);
}

/* An operand relative to the instruction pointer becomes one relative to a register that the
 * instruction does not use, and that holds the original pointer meanwhile. */
uint8_t *copy_instruction(uint8_t *out, const instruction *in, const uint64_t *spare) {
    const ZydisDecodedOperand *memory = memory_operand(in);
    if (memory == NULL || ZydisRegisterGetClass(memory->mem.base) != ZYDIS_REGCLASS_IP) {
        return put(out, in->code, in->is.length);
    }
    const unsigned used =
        registers_with(in, ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_MASK_WRITE);
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    memcpy(code, in->code, in->is.length);
    for (unsigned rm = 0; rm < 8; rm++) {
        instruction changed;
        code[in->is.raw.modrm.offset] = (uint8_t)(0x80 | (unsigned)in->is.raw.modrm.reg << 3 | rm);
        if (rm == RSP || !decode(&changed, code)) { /* that value calls for a SIB byte */
            continue;
        }
        /* A prefix decides whether this is one of the upper eight. */
        const unsigned base = general_number(memory_operand(&changed)->mem.base);
        if (!(used >> base & 1)) {
            const uint8_t load_constant[] = {base < 8 ? 0x48 : 0x49, (uint8_t)(0xB8 | rm)};
            const uint64_t original = (uintptr_t)after(in);
            out = put_move(out, 0x89, base, spare);
            out = put(put(out, load_constant, sizeof load_constant), &original, sizeof original);
            return put_move(put(out, code, in->is.length), 0x8B, base, spare);
        }
    }
    die("cannot move the instruction %s", ZydisMnemonicGetString(in->is.mnemonic));
}

address_form address_form_of(const instruction *in, const ZydisDecodedOperand *operand) {
    const bool is_relative = ZydisRegisterGetClass(operand->mem.base) == ZYDIS_REGCLASS_IP;
    return (address_form){
        .displacement =
            (uint64_t)operand->mem.disp.value + (is_relative ? (uintptr_t)after(in) : 0),
        .base = (uint8_t)general_number(operand->mem.base),
        .index = (uint8_t)general_number(operand->mem.index),
        .scale = operand->mem.scale,
        .is_32_bits = in->is.address_width == 32,
        .is_thread_local = operand->mem.segment == ZYDIS_REGISTER_FS,
    };
}

void read_operand(const registers *r, const instruction *in, const ZydisDecodedOperand *operand,
                  uint8_t out[VECTOR_BYTES]) {
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        read_register(r, operand->reg.value, out);
        return;
    }
    memset(out, 0, VECTOR_BYTES);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        const address_form form = address_form_of(in, operand);
        memcpy(out, address_in(r, &form), operand->size / 8);
    } else {
        memcpy(out, &operand->imm.value.u, sizeof operand->imm.value.u);
    }
}

uint64_t operand_word(const registers *r, const instruction *in,
                      const ZydisDecodedOperand *operand) {
    uint8_t bytes[VECTOR_BYTES];
    uint64_t word;
    read_operand(r, in, operand, bytes);
    memcpy(&word, bytes, sizeof word);
    return word;
}
