/* Memcheck lets a secret pass through a division in silence. So each division is diverted to a
 * stub, which XORs the operands into a word of its own, divides, and jumps back. Under XOR a
 * tainted bit stays tainted, so that word tells afterwards whether any operand was secret. */
#include "divisions.h"

#if defined(__x86_64__) || defined(__aarch64__)

#include <string.h>
#include <sys/mman.h>
#include <valgrind/memcheck.h>

#include "division_probe.h"
#include "patches.h"
#include "support.h"

/* Data and code lie apart, or memcheck would translate a stub anew after each of its stores. */
static division *divisions;
static stub *stubs;
static unsigned count;

static void *map(size_t bytes, int protection) {
    void *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        die("cannot map the probes of divisions");
    }
    return memory;
}

/* Not yet writable, or the search for copies of pk would read it at every stop. */
void divisions_reserve(void) {
    stubs = map(MOST_DIVISIONS * sizeof *stubs, PROT_NONE);
}

unsigned divisions_probe(const char *path) {
    FILE *file = open_file(path, "r");
    divisions = map(MOST_DIVISIONS * sizeof *divisions, PROT_READ | PROT_WRITE);
    if (mprotect(stubs, MOST_DIVISIONS * sizeof *stubs, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        die("cannot map the probes of divisions");
    }
    division next = {0};
    unsigned kind;
    while (fscanf(file, "%u %u %u %u %u", &kind, &next.length, &next.is_relative, &next.reg,
                  &next.width) == 5) {
        if (count == MOST_DIVISIONS || !read_address(file, &next.site) || next.site == NULL) {
            die("cannot probe division number %u", count);
        }
        divisions[count] = next;
        set_probe(&divisions[count], kind, stubs[count]);
        count++;
    }
    fclose(file);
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

void divisions_reserve(void) {
}

unsigned divisions_probe(const char *path) {
    (void)path;
    return 0;
}

void divisions_report(void) {
}

#endif
