#include "probes.h"

#include <string.h>

#include "support.h"

static uint64_t mix(uint64_t digest, uint64_t value) {
    return next_random(&digest) ^ value;
}

static uint64_t low_bits(uint64_t value, size_t count) {
    return count < 64 ? value & ((1ULL << count) - 1) : value;
}

static uint64_t lane(const uint8_t *vector, size_t number, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, vector + number * bytes, bytes);
    return value;
}

static size_t register_bytes(ZydisRegister name) {
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name) / 8;
}

static bool has_opmask(const instruction *in) {
    return in->is.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && in->is.raw.evex.aaa != 0;
}

/* A bit for each lane that takes part. */
static uint64_t opmask(const registers *r, const instruction *in, size_t lanes) {
    uint8_t mask[VECTOR_BYTES];
    if (!has_opmask(in)) {
        return low_bits(UINT64_MAX, lanes);
    }
    read_register(r, in->is.avx.mask.reg, mask);
    return low_bits(lane(mask, 0, 8), lanes);
}

/* Before AVX-512, a mask is the sign bits of a vector. */
static uint64_t sign_bits(const registers *r, ZydisRegister name, size_t lanes, size_t bytes) {
    uint8_t vector[VECTOR_BYTES];
    uint64_t mask = 0;
    read_register(r, name, vector);
    for (size_t i = 0; i < lanes; i++) {
        mask |= (uint64_t)(vector[(i + 1) * bytes - 1] >> 7) << i;
    }
    return mask;
}

/* Addresses */

/* Of a gather or scatter: the mask, and the address of each lane that it selects. */
static uint64_t read_lanes(const registers *r, const instruction *in) {
    const ZydisDecodedOperand *memory = memory_operand(in);
    const size_t index_bytes = in->is.opcode & 1 ? 8 : 4;
    const size_t data_bytes = memory->size / 8;
    const size_t widest = index_bytes > data_bytes ? index_bytes : data_bytes;
    const size_t lanes = in->is.avx.vector_length / 8 / widest;
    const uint64_t mask = in->is.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX
                              ? opmask(r, in, lanes)
                              : sign_bits(r, in->operands[2].reg.value, lanes, data_bytes);
    const address_form form = address_form_of(in, memory);
    uint8_t indices[VECTOR_BYTES];
    read_register(r, memory->mem.index, indices);
    uint64_t digest = mask;
    for (size_t i = 0; i < lanes; i++) {
        if (mask >> i & 1) {
            const uint64_t index = lane(indices, i, index_bytes);
            const uint64_t extended = index_bytes == 4 ? (uint64_t)(int32_t)index : index;
            digest = mix(digest, (uintptr_t)address_in(r, &form) + extended * form.scale);
        }
    }
    return digest;
}

static uint64_t read_opmask(const registers *r, const instruction *in) {
    const uint64_t mask = opmask(r, in, memory_operand(in)->element_count);
    const ZydisInstructionCategory category = in->is.meta.category;
    /* These two touch consecutive elements, one for each bit. */
    const bool is_dense = category == ZYDIS_CATEGORY_COMPRESS || category == ZYDIS_CATEGORY_EXPAND;
    return is_dense ? (uint64_t)__builtin_popcountll(mask) : mask;
}

/* The bytes in a lane of a move that is masked by a vector; 0 for other instructions. */
static size_t masked_lane_bytes(const instruction *in) {
    switch (in->is.mnemonic) {
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return 1;
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        return 4;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return 8;
    default:
        return 0;
    }
}

static uint64_t read_vector_mask(const registers *r, const instruction *in) {
    const ZydisRegister mask = in->operands[1].reg.value;
    const size_t bytes = masked_lane_bytes(in);
    return bytes != 0 ? sign_bits(r, mask, register_bytes(mask) / bytes, bytes) : 0;
}

/* Arithmetic under an opmask is how AVX-512 code selects in constant time, and compilers fold
 * whole loads into it. So the mask counts only for stores, and for loads that do nothing else. */
static bool is_masked_access(const instruction *in, const ZydisDecodedOperand *memory) {
    return has_opmask(in) && ((memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) ||
                              in->is.meta.category == ZYDIS_CATEGORY_DATAXFER ||
                              in->is.meta.category == ZYDIS_CATEGORY_EXPAND);
}

static uint64_t read_repeats(const registers *r, const instruction *in) {
    return low_bits(r->general[RCX], in->is.address_width);
}

static uint64_t read_table_index(const registers *r, const instruction *in) {
    (void)in;
    return low_bits(r->general[RAX], 8);
}

/* bt and its kin reach beyond their memory operand, by the number of the bit. */
static uint64_t read_bit_offset(const registers *r, const instruction *in) {
    return operand_word(r, in, &in->operands[1]) / in->is.operand_width;
}

/* What decides the bytes that are touched, beside the address in the operand. */
static reader *extent_reader(const instruction *in, const ZydisDecodedOperand *memory) {
    switch (in->is.mnemonic) {
    case ZYDIS_MNEMONIC_XLAT:
        return read_table_index;
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        return read_bit_offset;
    default:
        break;
    }
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        return read_lanes;
    }
    if (masked_lane_bytes(in) != 0) {
        return read_vector_mask;
    }
    return is_masked_access(in, memory) ? read_opmask : NULL;
}

/* Divisions and square roots */

/* The operands of a division: its dividend is among the implicit ones. */
static uint64_t read_inputs(const registers *r, const instruction *in) {
    uint64_t digest = 0;
    for (size_t i = 0; i < in->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        uint8_t bytes[VECTOR_BYTES];
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
            read_operand(r, in, operand, bytes);
            digest = mix(mix(digest, lane(bytes, 0, 8)), lane(bytes, 1, 8));
        }
    }
    return digest;
}

/* The name of an SSE or AVX instruction, less the v. Its last two letters give the lanes. */
static const char *plain_name(const instruction *in) {
    const char *name = ZydisMnemonicGetString(in->is.mnemonic);
    return name[0] == 'v' ? name + 1 : name;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Only the lanes that are computed: the others may well hold secrets. */
static uint64_t read_floating_lanes(const registers *r, const instruction *in) {
    const char *name = plain_name(in);
    const char *suffix = name + strlen(name) - 2;
    const size_t bytes = suffix[1] == 'd' ? 8 : (suffix[1] == 's' ? 4 : 2);
    const size_t lanes = suffix[0] == 's' ? 1 : register_bytes(in->operands[0].reg.value) / bytes;
    const uint64_t mask = opmask(r, in, lanes);
    const size_t end = in->is.operand_count_visible;
    uint64_t digest = mask;
    for (size_t i = end - (starts_with(name, "sqrt") ? 1 : 2); i < end; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        uint8_t vector[VECTOR_BYTES];
        const uint8_t *source = vector;
        size_t stride = 1;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) { /* lanes left out may be unmapped */
            const address_form form = address_form_of(in, operand);
            source = address_in(r, &form);
            stride = operand->size / 8 == bytes ? 0 : 1; /* a broadcast */
        } else {
            read_register(r, operand->reg.value, vector);
        }
        for (size_t j = 0; j < lanes; j++) {
            if (mask >> j & 1) {
                digest = mix(digest, lane(source, j * stride, bytes));
            }
        }
    }
    return digest;
}

static reader *floating_reader(const instruction *in) {
    const char *name = plain_name(in);
    if (starts_with(name, "fdiv") || starts_with(name, "fidiv") || starts_with(name, "fprem") ||
        starts_with(name, "fsqrt")) {
        return read_inputs;
    }
    const bool is_vector = starts_with(name, "divs") || starts_with(name, "divp");
    return is_vector || starts_with(name, "sqrt") ? read_floating_lanes : NULL;
}

size_t probes_of(const instruction *in, probe out[MOST_PROBES]) {
    const ZydisInstructionCategory category = in->is.meta.category;
    const ZydisDecodedOperand *memory = memory_operand(in);
    size_t count = 0;
    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP) {
        return 0;
    }
    for (size_t i = 0; i < in->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type == ZYDIS_MEMOP_TYPE_MEM) {
            const address_form form = address_form_of(in, operand);
            if (form.base != NO_REGISTER || form.index != NO_REGISTER) {
                out[count++] = (probe){LEAK_ADDRESS, in->code, NULL, in, form};
            }
        }
    }
    probe other = {.place = in->code, .in = in};
    if (in->is.attributes &
        (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) {
        other.kind = LEAK_BRANCH;
        other.read = read_repeats;
    } else if (in->is.mnemonic == ZYDIS_MNEMONIC_DIV || in->is.mnemonic == ZYDIS_MNEMONIC_IDIV) {
        other.kind = LEAK_DIVISION;
        other.read = read_inputs;
    } else if (floating_reader(in) != NULL) {
        other.kind = strstr(plain_name(in), "sqrt") != NULL ? LEAK_SQUARE_ROOT : LEAK_DIVISION;
        other.read = floating_reader(in);
    } else if (memory != NULL) {
        other.kind = LEAK_ADDRESS;
        other.read = extent_reader(in, memory);
    }
    if (other.read != NULL) {
        out[count++] = other;
    }
    return count;
}

/* Comparisons */

/* The result, not the operands: a compiler may add one secret to both sides of a comparison, and
 * a test may pick a public bit from among secret ones. */
static uint64_t read_result(const registers *r, const instruction *in) {
    const uint64_t a = operand_word(r, in, &in->operands[0]);
    const uint64_t b = in->is.operand_count_visible > 1 ? operand_word(r, in, &in->operands[1]) : 0;
    const char *name = ZydisMnemonicGetString(in->is.mnemonic);
    size_t bits = in->operands[0].size;
    if (name[0] == 'k') { /* the last letter gives the width */
        bits = (size_t)8 << strcspn("bwdq", name + strlen(name) - 1);
        return low_bits(starts_with(name, "kor") ? a | b : a & b, bits);
    }
    switch (in->is.mnemonic) {
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
        return low_bits(a & b, bits);
    case ZYDIS_MNEMONIC_OR:
        return low_bits(a | b, bits);
    case ZYDIS_MNEMONIC_XOR:
        return low_bits(a ^ b, bits);
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_ADC:
        return low_bits(a + b, bits);
    default:
        return low_bits(a - b, bits);
    }
}

static uint64_t common_bits(const registers *r, const instruction *in, uint64_t inversion) {
    uint8_t a[VECTOR_BYTES];
    uint8_t b[VECTOR_BYTES];
    uint64_t digest = 0;
    read_operand(r, in, &in->operands[0], a);
    read_operand(r, in, &in->operands[1], b);
    for (size_t i = 0; i < VECTOR_BYTES / 8; i++) {
        digest = mix(digest, (lane(a, i, 8) ^ inversion) & lane(b, i, 8));
    }
    return digest;
}

static uint64_t read_vector_and(const registers *r, const instruction *in) {
    return common_bits(r, in, 0);
}

static uint64_t read_vector_and_not(const registers *r, const instruction *in) {
    return common_bits(r, in, UINT64_MAX);
}

static reader *comparison_reader(const instruction *in, ZydisAccessedFlagsMask tested) {
    const char *name = plain_name(in);
    const bool tests_zero = (tested & ZYDIS_CPUFLAG_ZF) != 0;
    switch (in->is.mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_SBB:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_ADC:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_NEG:
        return read_result;
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
        return tests_zero ? read_result : NULL; /* the sign is one bit, which the jump shows */
    case ZYDIS_MNEMONIC_PTEST:
    case ZYDIS_MNEMONIC_VPTEST:
        return tests_zero ? read_vector_and : read_vector_and_not;
    default:
        break;
    }
    if (starts_with(name, "kortest") || (starts_with(name, "ktest") && tests_zero)) {
        return read_result;
    }
    return starts_with(name, "comis") || starts_with(name, "ucomis") ? read_floating_lanes : NULL;
}

static ZydisAccessedFlagsMask flags_written(const instruction *in) {
    const ZydisAccessedFlags *flags = in->is.cpu_flags;
    return flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

bool comparison_probe(const instruction *in, probe *out) {
    ZydisAccessedFlagsMask live = in->is.cpu_flags->modified;
    instruction next;
    for (const uint8_t *code = after(in); live != 0 && decode(&next, code); code = after(&next)) {
        const ZydisAccessedFlagsMask tested = next.is.cpu_flags->tested & live;
        if (next.is.meta.category == ZYDIS_CATEGORY_COND_BR && tested != 0) {
            *out = (probe){LEAK_BRANCH, code, comparison_reader(in, tested), in, {0}};
            return out->read != NULL;
        }
        if (next.is.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) {
            break;
        }
        live &= ~flags_written(&next);
    }
    return false;
}
