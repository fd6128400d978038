/* Memcheck lets a secret pass through a division in silence. So each division becomes a breakpoint,
 * whose handler sends it to a stub. The stub XORs the operands into a word of its own, divides, and
 * jumps back. Under XOR a tainted bit stays tainted, so that word tells afterwards whether any
 * operand was secret. The flags are free, as a division leaves them undefined. */
#include "divisions.h"

#if defined(__x86_64__)

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <valgrind/memcheck.h>

#include "support.h"

enum { MOST = 1 << 14, PAGE = 4096, BREAKPOINT = 0xCC, RAX = 0, RDX = 2 };
enum { XOR_STORE = 0x30, MOV_STORE = 0x88, MOV_LOAD = 0x8A, DIVIDE = 0xF6, JUMP = 0xE9 };

typedef struct {
    uint8_t *site;
    size_t offset;
    uint64_t operands;
    uint64_t saved_rax;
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
static uint8_t *put_access(uint8_t *code, int opcode, int width, int reg, const uint64_t *word) {
    if (width == 2 || width == 8) {
        *code++ = width == 2 ? 0x66 : 0x48;
    }
    *code++ = (uint8_t)(opcode | (width > 1));
    *code++ = (uint8_t)(reg << 3 | 5);
    return put_displacement(code, word);
}

/* A copy of an instruction, whose ModRM byte follows the opcode at `at`. */
static uint8_t *put_copy(uint8_t *code, const uint8_t *site, size_t length, size_t at) {
    memcpy(code, site, length);
    if ((site[at + 1] & 0xC7) == 5) { /* relative to rip */
        int32_t displacement;
        memcpy(&displacement, site + length - 4, 4);
        put_displacement(code + length - 4, site + length + displacement);
    }
    return code + length;
}

static void write_stub(uint8_t *code, division *d, size_t length) {
    const uint8_t *site = d->site;
    size_t at = 0;
    while (at + 2 < length && (site[at] & 0xFE) != DIVIDE) {
        at++;
    }
    const bool has_rex = at > 0 && site[at - 1] >> 4 == 4;
    const int width = site[at] == DIVIDE               ? 1
                      : has_rex && (site[at - 1] & 8)  ? 8
                      : memchr(site, 0x66, at) != NULL ? 2
                                                       : 4;
    code = put_access(code, MOV_STORE, 8, RAX, &d->saved_rax);
    code = put_access(code, XOR_STORE, width == 1 ? 2 : width, RAX, &d->operands);
    if (width > 1) {
        code = put_access(code, XOR_STORE, width, RDX, &d->operands);
    }
    /* The division with another opcode loads its divisor into rax. */
    uint8_t *load = code;
    code = put_copy(code, site, length, at);
    load[at] = (uint8_t)(MOV_LOAD | (width > 1));
    load[at + 1] &= 0xC7;
    if (has_rex) {
        load[at - 1] &= 0xFB;
    }
    code = put_access(code, XOR_STORE, width, RAX, &d->operands);
    code = put_access(code, MOV_LOAD, 8, RAX, &d->saved_rax);
    code = put_copy(code, site, length, at);
    *code = JUMP;
    put_displacement(code + 1, site + length);
}

static int by_site(const void *site, const void *element) {
    const uintptr_t other = (uintptr_t)((const division *)element)->site;
    return (*(const uintptr_t *)site > other) - (*(const uintptr_t *)site < other);
}

static void on_breakpoint(int number, siginfo_t *info, void *context) {
    (void)number;
    (void)info;
    greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    const uintptr_t site = (uintptr_t)*rip - 1;
    const division *d = bsearch(&site, divisions, count, sizeof *d, by_site);
    if (d == NULL) {
        abort();
    }
    *rip = (greg_t)stubs[d - divisions];
}

static void *map(size_t bytes, int protection) {
    void *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        die("cannot map the probes of divisions");
    }
    return memory;
}

unsigned divisions_probe(const char *path, uintptr_t base) {
    const int everything = PROT_READ | PROT_WRITE | PROT_EXEC;
    FILE *file = open_file(path, "r");
    divisions = map(MOST * sizeof *divisions, PROT_READ | PROT_WRITE);
    stubs = map(MOST * sizeof *stubs, everything);
    size_t offset;
    size_t length;
    for (; fscanf(file, "%zu %zu", &offset, &length) == 2; count++) {
        uint8_t *site = (uint8_t *)(base + offset); // NOLINT(performance-no-int-to-ptr)
        if (count == MOST || mprotect(site - (uintptr_t)site % PAGE, PAGE, everything) != 0) {
            die("cannot probe the division at %#zx", offset);
        }
        divisions[count] = (division){.site = site, .offset = offset};
        write_stub(stubs[count], &divisions[count], length);
        *site = BREAKPOINT;
        VALGRIND_DISCARD_TRANSLATIONS(site, length);
    }
    fclose(file);
    const struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    return count;
}

void divisions_report(void) {
    for (division *d = divisions; d != NULL && d < divisions + count; d++) {
        uint64_t tainted = 0;
        (void)VALGRIND_GET_VBITS(&d->operands, &tainted, sizeof tainted);
        if (tainted != 0) {
            VALGRIND_PRINTF("kembench division %zu\n", d->offset);
        }
        d->operands = 0;
    }
}

#else

unsigned divisions_probe(const char *path, uintptr_t base) {
    (void)path;
    (void)base;
    return 0;
}

void divisions_report(void) {
}

#endif
