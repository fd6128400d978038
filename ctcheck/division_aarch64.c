/* Each division becomes a branch to its stub. All operands are registers, so the division runs
 * there unchanged. The stub XORs whole registers, and the report reads only the bytes that the
 * instruction does. It borrows registers by way of the stack, which has no red zone on Arm, and
 * leaves the flags alone. */
#include "division_probe.h"

#if defined(__aarch64__)

#include <string.h>

#include "patches.h"
#include "support.h"

enum { SP = 31, FRAME_BYTES = 32, BRANCH_REACH = 1 << 27 };

static const uint32_t SUBTRACT = 0xD1000000;
static const uint32_t ADD = 0x91000000;
static const uint32_t LOAD_LITERAL = 0x58000000;
static const uint32_t BRANCH = 0x14000000;

/* The opcodes for one kind of register. Loads and stores count their offset in registers. */
typedef struct {
    uint32_t load, store, eor;
} opcodes;

static const opcodes ON_X = {.load = 0xF9400000, .store = 0xF9000000, .eor = 0xCA000000};
static const opcodes ON_Q = {.load = 0x3DC00000, .store = 0x3D800000, .eor = 0x6E201C00};

static uint8_t *put(uint8_t *code, uint32_t instruction) {
    return mempcpy(code, &instruction, sizeof instruction);
}

static uint8_t *put_immediate(uint8_t *code, uint32_t opcode, unsigned reg, unsigned base,
                              unsigned immediate) {
    return put(code, opcode | immediate << 10 | base << 5 | reg);
}

static uint32_t branch(const uint8_t *from, const uint8_t *to) {
    const intptr_t distance = (intptr_t)to - (intptr_t)from;
    if (distance < -BRANCH_REACH || distance >= BRANCH_REACH) {
        die("a division's probe is out of its reach");
    }
    return BRANCH | ((uint32_t)(distance / 4) & 0x03FFFFFF);
}

/* The first register from `reg` on that is neither operand. */
static unsigned spare(unsigned reg, unsigned first, unsigned last) {
    while (reg == first || reg == last) {
        reg++;
    }
    return reg;
}

void set_probe(division *d, unit kind, uint8_t *code) {
    uint32_t original;
    memcpy(&original, d->site, sizeof original);
    const unsigned first = original >> 5 & 31;
    const unsigned last = d->reg;
    const unsigned pointer = spare(0, first, last);
    const unsigned sum = spare(pointer + 1, first, last);
    const opcodes *on = kind == INTEGER ? &ON_X : &ON_Q;
    const uint32_t entry = branch(d->site, code);

    const uint8_t *operands = d->operands;
    uint8_t *literal = code + sizeof(stub) - sizeof operands;
    memcpy(literal, (const void *)&operands, sizeof operands);

    code = put_immediate(code, SUBTRACT, SP, SP, FRAME_BYTES);
    code = put_immediate(code, ON_X.store, pointer, SP, 0);
    code = put_immediate(code, on->store, sum, SP, 1);
    code = put(code, LOAD_LITERAL | (uint32_t)(literal - code) / 4 << 5 | pointer);
    code = put_immediate(code, on->load, sum, pointer, 0);
    code = put(code, on->eor | first << 16 | sum << 5 | sum);
    if (last != first) {
        code = put(code, on->eor | last << 16 | sum << 5 | sum);
    }
    code = put_immediate(code, on->store, sum, pointer, 0);
    code = put_immediate(code, on->load, sum, SP, 1);
    code = put_immediate(code, ON_X.load, pointer, SP, 0);
    code = put_immediate(code, ADD, SP, SP, FRAME_BYTES);
    code = put(code, original);
    put(code, branch(code, d->site + sizeof original));

    patch(d->site, entry);
}

#endif
