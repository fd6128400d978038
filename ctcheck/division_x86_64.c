/* A jump is longer than a division, so each division becomes a breakpoint, whose handler sends it
 * to its stub. The flags are free, as a division leaves them undefined.
 *
 * For a floating-point division or square root, the stub takes the result instead of the operands:
 * memcheck taints a lane of it if any bit of that lane's operands is tainted. */
#include "division_probe.h"

#if defined(__x86_64__)

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "patches.h"
#include "support.h"

enum { RAX = 0, RDX = 2 };
enum { XOR_STORE = 0x30, MOV_STORE = 0x88, MOV_LOAD = 0x8A, DIVIDE = 0xF6, JUMP = 0xE9 };
enum { VECTOR_LOAD = 0x10, VECTOR_STORE = 0x11, VECTOR_XOR = 0x57 };

static struct {
    const uint8_t *site;
    const uint8_t *code;
} diversions[MOST_DIVISIONS];
static unsigned count;

/* The 32-bit displacement that ends an instruction. */
static uint8_t *put_displacement(uint8_t *code, const void *target) {
    const intptr_t distance = (intptr_t)target - (intptr_t)(code + 4);
    const int32_t near = (int32_t)distance;
    if (near != distance) {
        die("a division's probe is out of its reach");
    }
    memcpy(code, &near, 4);
    return code + 4;
}

/* An instruction between the low `width` bytes of a register and a word in memory. */
static uint8_t *put_access(uint8_t *code, int opcode, int width, int reg, const uint8_t *word) {
    if (width == 2 || width == 8) {
        *code++ = width == 2 ? 0x66 : 0x48;
    }
    *code++ = (uint8_t)(opcode | (width > 1));
    *code++ = (uint8_t)(reg << 3 | 5);
    return put_displacement(code, word);
}

/* The same for a whole vector register. The 16-byte form leaves the upper half as it is. */
static uint8_t *put_vector_access(uint8_t *code, int opcode, unsigned width, unsigned reg,
                                  const uint8_t *vector) {
    if (width == VECTOR_BYTES) {
        *code++ = 0xC5;
        *code++ = reg < 8 ? 0xFC : 0x7C;
    } else {
        *code++ = reg < 8 ? 0x40 : 0x44;
        *code++ = 0x0F;
    }
    *code++ = (uint8_t)opcode;
    *code++ = (uint8_t)(reg % 8 << 3 | 5);
    return put_displacement(code, vector);
}

static uint8_t *put_copy(uint8_t *code, const division *d) {
    memcpy(code, d->site, d->length);
    if (d->is_relative) { /* none of these instructions has an immediate */
        int32_t displacement;
        memcpy(&displacement, d->site + d->length - 4, 4);
        put_displacement(code + d->length - 4, d->site + d->length + displacement);
    }
    return code + d->length;
}

static uint8_t *put_integer_probe(uint8_t *code, division *d) {
    const uint8_t *site = d->site;
    size_t at = 0; /* of the opcode */
    while (at + 2 < d->length && (site[at] & 0xFE) != DIVIDE) {
        at++;
    }
    const bool has_rex = at > 0 && site[at - 1] >> 4 == 4;
    const int width = site[at] == DIVIDE               ? 1
                      : has_rex && (site[at - 1] & 8)  ? 8
                      : memchr(site, 0x66, at) != NULL ? 2
                                                       : 4;
    code = put_access(code, MOV_STORE, 8, RAX, d->saved);
    code = put_access(code, XOR_STORE, width == 1 ? 2 : width, RAX, d->operands);
    if (width > 1) {
        code = put_access(code, XOR_STORE, width, RDX, d->operands);
    }
    /* The division with another opcode loads its divisor into rax. */
    uint8_t *load = code;
    code = put_copy(code, d);
    load[at] = (uint8_t)(MOV_LOAD | (width > 1));
    load[at + 1] &= 0xC7;
    if (has_rex) {
        load[at - 1] &= 0xFB;
    }
    code = put_access(code, XOR_STORE, width, RAX, d->operands);
    code = put_access(code, MOV_LOAD, 8, RAX, d->saved);
    return put_copy(code, d);
}

/* fxch, fst and fxch again, which need no free register. */
static uint8_t *put_x87_store(uint8_t *code, unsigned reg, const uint8_t *word) {
    const uint8_t exchange[] = {0xD9, (uint8_t)(0xC8 + reg)};
    const uint8_t store[] = {0xDD, 0x15};
    code = mempcpy(code, exchange, sizeof exchange);
    code = put_displacement(mempcpy(code, store, sizeof store), word);
    return mempcpy(code, exchange, sizeof exchange);
}

/* It leaves the flags alone, as these instructions do. */
static uint8_t *put_floating_probe(uint8_t *code, division *d, unit kind) {
    code = put_copy(code, d);
    code = kind == X87 ? put_x87_store(code, d->reg, d->result)
                       : put_vector_access(code, VECTOR_STORE, d->width, d->reg, d->result);
    code = put_vector_access(code, VECTOR_STORE, d->width, 0, d->saved);
    code = put_vector_access(code, VECTOR_LOAD, d->width, 0, d->result);
    code = put_vector_access(code, VECTOR_XOR, d->width, 0, d->operands);
    code = put_vector_access(code, VECTOR_STORE, d->width, 0, d->operands);
    return put_vector_access(code, VECTOR_LOAD, d->width, 0, d->saved);
}

static void on_breakpoint(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    for (unsigned i = 0; i < count; i++) {
        if ((greg_t)diversions[i].site == *rip - 1) {
            *rip = (greg_t)diversions[i].code;
            return;
        }
    }
    abort();
}

void set_probe(division *d, unit kind, uint8_t *code) {
    if (count == 0) {
        const struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
        sigaction(SIGTRAP, &action, NULL);
    }
    diversions[count].site = d->site;
    diversions[count++].code = code;
    code = kind == INTEGER ? put_integer_probe(code, d) : put_floating_probe(code, d, kind);
    *code = JUMP;
    put_displacement(code + 1, d->site + d->length);
    patch(d->site, BREAKPOINT);
}

#endif
