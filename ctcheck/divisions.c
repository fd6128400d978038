/* Memcheck lets a secret pass through a division in silence. So each division becomes a breakpoint,
 * whose handler sends it to a stub. The stub XORs the operands into a word of its own, divides, and
 * jumps back. Under XOR a tainted bit stays tainted, so that word tells afterwards whether any
 * operand was secret. The flags are free, as a division leaves them undefined.
 *
 * For a floating-point division or square root, the stub takes the result instead: memcheck taints
 * a lane of it if any bit of that lane's operands is tainted. */
#include "divisions.h"

#if defined(__x86_64__)

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/memcheck.h>

#include "patches.h"
#include "support.h"

enum { MOST = 1 << 14, RAX = 0, RDX = 2, VECTOR_BYTES = 32 };
enum { XOR_STORE = 0x30, MOV_STORE = 0x88, MOV_LOAD = 0x8A, DIVIDE = 0xF6, JUMP = 0xE9 };
enum { VECTOR_LOAD = 0x10, VECTOR_STORE = 0x11, VECTOR_XOR = 0x57 };

typedef enum { INTEGER, VECTOR, X87 } unit;

typedef struct {
    _Alignas(VECTOR_BYTES) uint8_t operands[VECTOR_BYTES];
    uint8_t saved[VECTOR_BYTES]; /* the register that the stub borrows */
    uint8_t result[VECTOR_BYTES];
    uint8_t *site;
    unsigned length;
    unsigned is_relative; /* to rip */
    unsigned destination;
    unsigned width; /* of `operands` */
} division;

typedef uint8_t stub[128];

/* Data and code lie apart, or memcheck would translate a stub anew after each of its stores. */
static division *divisions;
static stub *stubs;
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
    code = kind == X87 ? put_x87_store(code, d->destination, d->result)
                       : put_vector_access(code, VECTOR_STORE, d->width, d->destination, d->result);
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
        if ((greg_t)divisions[i].site == *rip - 1) {
            *rip = (greg_t)stubs[i];
            return;
        }
    }
    abort();
}

static void *map(size_t bytes, int protection) {
    void *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        die("cannot map the probes of divisions");
    }
    return memory;
}

unsigned divisions_probe(const char *path) {
    FILE *file = open_file(path, "r");
    divisions = map(MOST * sizeof *divisions, PROT_READ | PROT_WRITE);
    stubs = map(MOST * sizeof *stubs, PROT_READ | PROT_WRITE | PROT_EXEC);
    division next = {0};
    unsigned kind;
    while (fscanf(file, "%u %u %u %u %u", &kind, &next.length, &next.is_relative, &next.destination,
                  &next.width) == 5) {
        if (count == MOST || !read_address(file, &next.site) || next.site == NULL) {
            die("cannot probe division number %u", count);
        }
        division *d = &divisions[count];
        *d = next;
        uint8_t *code = stubs[count++];
        code = kind == INTEGER ? put_integer_probe(code, d) : put_floating_probe(code, d, kind);
        *code = JUMP;
        put_displacement(code + 1, d->site + d->length);
        patch(d->site, BREAKPOINT);
    }
    fclose(file);
    const struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    return count;
}

void divisions_report(void) {
    static const uint8_t untainted[VECTOR_BYTES];
    for (unsigned i = 0; i < count; i++) {
        division *d = &divisions[i];
        uint8_t taint[VECTOR_BYTES] = {0};
        (void)VALGRIND_GET_VBITS(d->operands, taint, d->width);
        if (memcmp(taint, untainted, sizeof taint) != 0) {
            VALGRIND_PRINTF("kembench division %u\n", i);
        }
        memset(d->operands, 0, sizeof d->operands);
    }
}

#else

unsigned divisions_probe(const char *path) {
    (void)path;
    return 0;
}

void divisions_report(void) {
}

#endif
