/* Decoding an instruction, and copying it to another address. */
#ifndef KEMBENCH_TRACE_INSTRUCTION_H
#define KEMBENCH_TRACE_INSTRUCTION_H

#include "registers.h"

typedef struct {
    const uint8_t *code;
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} instruction;

bool decode(instruction *in, const uint8_t *code);

static inline const uint8_t *after(const instruction *in) {
    return in->code + in->is.length;
}

/* The first operand that accesses memory, or NULL. */
const ZydisDecodedOperand *memory_operand(const instruction *in);

/* A bit for each general register. */
unsigned registers_written(const instruction *in);

/* False only if it touches nothing that XSAVE saves. */
bool may_use_vectors(const instruction *in);

enum { LONGEST_COPY = 48 };

/* Writes code with the same effect, which must not be a jump, and returns its end. The code may
 * use the word at `spare`, which must be within 2 GiB. */
uint8_t *copy_instruction(uint8_t *out, const instruction *in, const uint64_t *spare);

/* A memory operand, in a form that is quick to evaluate. */
typedef struct {
    uint64_t displacement;
    uint8_t base;
    uint8_t index; /* NO_REGISTER for a vector too */
    uint8_t scale;
    bool is_32_bits;
    bool is_thread_local;
} address_form;

address_form address_form_of(const instruction *in, const ZydisDecodedOperand *operand);

static inline uint8_t *address_in(const registers *r, const address_form *form) {
    uint64_t sum = form->displacement;
    sum += form->base != NO_REGISTER ? r->general[form->base] : 0;
    sum += form->index != NO_REGISTER ? r->general[form->index] * form->scale : 0;
    sum = form->is_32_bits ? (uint32_t)sum : sum;
    return pointer_to(form->is_thread_local ? sum + r->thread_pointer : sum);
}

/* Reads a register, memory or an immediate. The rest of `out` is zero. */
void read_operand(const registers *r, const instruction *in, const ZydisDecodedOperand *operand,
                  uint8_t out[VECTOR_BYTES]);

/* Its first 64 bits. */
uint64_t operand_word(const registers *r, const instruction *in,
                      const ZydisDecodedOperand *operand);

#endif
