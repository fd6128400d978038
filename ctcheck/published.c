/* The same coins give the same pk, so a first run tells which bytes will be published. In a second,
 * breakpoints stop keypair, and tainted bytes that equal a piece of that pk lose their taint.
 *
 * Equality could itself be a secret: the byte beside a seed may match by chance, and a secret may
 * have chosen between two public values. So a release is kept only as far as it recurs for each of
 * SURVEYED_KEYS keys: at the same instruction, for the same bytes of pk, and on the stack at the
 * same address. A choice by one fair secret bit survives that with probability 2^-15 at most. */
#include "published.h"

#if defined(__x86_64__) || defined(__aarch64__)

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "common/compiler.h"
#include "copies.h"
#include "patches.h"

/* RED_ZONE is how much a function may use below the stack pointer, and TRAP_ADVANCE how far a
 * breakpoint has moved the program counter when its handler runs. */
#if defined(__x86_64__)
enum { RED_ZONE = 128, TRAP_ADVANCE = 1 };
#define PROGRAM_COUNTER gregs[REG_RIP]
#define STACK_POINTER gregs[REG_RSP]
#else
enum { RED_ZONE = 0, TRAP_ADVANCE = 0 };
#define PROGRAM_COUNTER pc
#define STACK_POINTER sp
#endif

enum { SURVEYED_KEYS = 16, MOST_ROUNDS = 4, FRAME_ALIGNMENT = 256 };
enum { MOST_STOPS = 1 << 15, MOST_RELEASES = 1 << 12 };

/* A breakpoint, which is removed when it is first reached. */
typedef struct {
    uint8_t *address;
    operation op;
    code_unit code;
    bool is_set;
    bool is_erratic; /* what was found there did not recur */
} stop;

typedef struct {
    stop *where;
    size_t begin; /* in pk */
    size_t end;
    size_t depth; /* see depth_of */
    bool recurred;
} release;

static enum { OFF, DISCOVERING, CONFIRMING, RELEASING } phase;
static stop stops[MOST_STOPS];
static size_t stop_count;
static release releases[MOST_RELEASES];
static size_t release_count;

static size_t pk_bytes;
static size_t sk_bytes;
static uint8_t *secret_keys;
static uint8_t *public_keys; /* one after the other */
static bool *varies;         /* for each byte of pk, whether it differs between keys */
static uint8_t *undefined;   /* room for memcheck's bits of one pk */
static uint8_t *stack_top;
static struct sigaction other_handler;

static bool is_tainted(const uint8_t *address, size_t length) {
    if (VALGRIND_GET_VBITS(address, undefined, length) != 1) { /* freed, or past its block */
        const size_t half = length / 2;
        return length > SHORTEST_COPY &&
               (is_tainted(address, half) || is_tainted(address + half, length - half));
    }
    for (size_t i = 0; i < length; i++) {
        if (undefined[i] != 0) {
            return true;
        }
    }
    return false;
}

/* How far down the stack the whole of pk would start. Zero elsewhere, as heap addresses change. */
static size_t depth_of(const copy *c, const uint8_t *stack_pointer) {
    const bool on_stack = c->address >= stack_pointer && c->address < stack_top;
    return on_stack ? (size_t)(stack_top - c->address) + c->begin : 0;
}

/* A constant byte of pk says nothing of where an equal byte came from, so that one stays secret. */
static void make_public(const copy *c) {
    for (size_t i = c->begin; i < c->end; i++) {
        if (varies[i]) {
            VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(c->address + (i - c->begin), 1);
        }
    }
}

static void discover(stop *here, copies found, const uint8_t *stack_pointer) {
    for (const copy *c = found.of; c < found.of + found.count; c++) {
        if (release_count < MOST_RELEASES && is_tainted(c->address, c->end - c->begin)) {
            releases[release_count++] =
                (release){here, c->begin, c->end, depth_of(c, stack_pointer), true};
            make_public(c);
        }
    }
}

/* The longest tainted part of a copy that lies within the release. */
static copy recurrence(const release *r, copies found, const uint8_t *stack_pointer) {
    copy best = {0};
    for (const copy *c = found.of; c < found.of + found.count; c++) {
        const size_t begin = c->begin > r->begin ? c->begin : r->begin;
        const size_t end = c->end < r->end ? c->end : r->end;
        if (end >= begin + SHORTEST_COPY && end - begin > best.end - best.begin &&
            depth_of(c, stack_pointer) == r->depth &&
            is_tainted(c->address + (begin - c->begin), end - begin)) {
            best = (copy){c->address + (begin - c->begin), begin, end};
        }
    }
    return best;
}

static void repeat(const stop *here, copies found, const uint8_t *stack_pointer) {
    for (release *r = releases; r < releases + release_count; r++) {
        if (r->where != here) {
            continue;
        }
        const copy again = recurrence(r, found, stack_pointer);
        make_public(&again);
        if (phase != RELEASING && again.address != NULL) {
            *r = (release){r->where, again.begin, again.end, r->depth, true};
        }
    }
}

static void set_stop(stop *s, bool wanted) {
    if (wanted && !s->is_set) {
        s->code = patch(s->address, BREAKPOINT);
    } else if (!wanted && s->is_set) {
        patch(s->address, s->code);
    }
    s->is_set = wanted;
}

static void on_breakpoint(int number, siginfo_t *info, void *context) {
    /* On Arm, valgrind passes the context and the return address in registers that keep the taint
     * of the interrupted code. The return address is the second word of the frame record. */
    VALGRIND_MAKE_MEM_DEFINED(&context, sizeof context);
    VALGRIND_MAKE_MEM_DEFINED(__builtin_frame_address(0), 2 * sizeof(uintptr_t));
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    const uintptr_t address = (uintptr_t)registers->PROGRAM_COUNTER - TRAP_ADVANCE;
    stop *here = stops;
    while (here < stops + stop_count && !(here->is_set && (uintptr_t)here->address == address)) {
        here++;
    }
    if (here == stops + stop_count) {
        if (!(other_handler.sa_flags & SA_SIGINFO)) {
            abort();
        }
        other_handler.sa_sigaction(number, info, context); /* a division's */
        return;
    }
    set_stop(here, false);
    registers->PROGRAM_COUNTER -= TRAP_ADVANCE;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    uint8_t *stack_pointer = (uint8_t *)registers->STACK_POINTER - RED_ZONE;
    const copies found = copies_find(stack_pointer, stack_top);
    repeat(here, found, stack_pointer);
    if (phase == DISCOVERING && !here->is_erratic) {
        discover(here, found, stack_pointer);
    }
}

/* Code that aligns its frames must find the stack alike from whichever depth it is called. An
 * aligned local would not do: on Arm, gcc makes room for one without aligning the stack pointer. */
static NEVER_INLINE int on_aligned_stack(keyed_function *function, size_t key) {
    stack_top = alloca((uintptr_t)__builtin_frame_address(0) % FRAME_ALIGNMENT + 1);
    const int status = function(key);
    stack_top = NULL;
    return status;
}

static bool has_stops(operation op) {
    for (size_t i = 0; i < stop_count; i++) {
        if (stops[i].op == op) {
            return true;
        }
    }
    return false;
}

int published_call(operation op, keyed_function *function, size_t key) {
    if (phase == OFF || !has_stops(op)) {
        return function(key);
    }
    copies_look_for(public_keys + key * pk_bytes, pk_bytes);
    for (size_t i = 0; phase == DISCOVERING && i < stop_count; i++) {
        set_stop(&stops[i], stops[i].op == op && stops[i].address != NULL);
    }
    for (size_t i = 0; i < release_count; i++) {
        set_stop(releases[i].where, releases[i].where->op == op);
        releases[i].recurred = releases[i].where->op != op;
    }
    const struct sigaction action = {.sa_sigaction = on_breakpoint, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, &other_handler);
    const int status = on_aligned_stack(function, key);
    sigaction(SIGTRAP, &other_handler, NULL);
    for (size_t i = 0; i < stop_count; i++) {
        set_stop(&stops[i], false);
    }
    return status;
}

/* Returns whether all were kept. */
static bool keep_recurring_releases(void) {
    const size_t before = release_count;
    release_count = 0;
    for (size_t i = 0; i < before; i++) {
        if (releases[i].recurred) {
            releases[release_count++] = releases[i];
        } else {
            releases[i].where->is_erratic = true;
        }
    }
    return release_count == before;
}

static void read_stops(const char *path) {
    FILE *file = open_file(path, "r");
    int op = 0;
    while (stop_count < MOST_STOPS && fscanf(file, "%d ", &op) == 1 &&
           read_address(file, &stops[stop_count].address)) {
        stops[stop_count++].op = (operation)op;
    }
    fclose(file);
}

static void copy_untainted(uint8_t *values, const uint8_t *output, size_t length) {
    memcpy(values, output, length);
    VALGRIND_MAKE_MEM_DEFINED(values, length);
}

/* A byte follows from pk if it has taint without the releases and none with them. One that never
 * had any may be a secret that memcheck lost track of, as may one that the coins do not decide. */
static void find_determined(keyed_function *keypair, size_t key, const uint8_t *sk, size_t length,
                            bool *determined) {
    uint8_t *room = allocate(4 * length);
    uint8_t *plain = room;
    uint8_t *plain_taint = room + length;
    uint8_t *released = room + 2 * length;
    uint8_t *released_taint = room + 3 * length;
    published_call(KEYPAIR, keypair, key);
    (void)VALGRIND_GET_VBITS(sk, released_taint, length);
    copy_untainted(released, sk, length);
    keypair(key);
    (void)VALGRIND_GET_VBITS(sk, plain_taint, length);
    copy_untainted(plain, sk, length);
    const bool repeats = memcmp(plain, released, length) == 0;
    for (size_t i = 0; i < length; i++) {
        determined[i] &= repeats && plain_taint[i] != 0 && released_taint[i] == 0;
    }
    free(room);
}

/* A release may fail to recur because not every key reaches its stop. Another round then finds the
 * value at a later one. */
static void find_releases(operation op, keyed_function *function, size_t keys, uint8_t *sk) {
    bool is_settled = false;
    for (int round = 0; round < MOST_ROUNDS && !is_settled; round++) {
        is_settled = true;
        for (size_t key = 0; key < keys; key++) {
            phase = key == 0 ? DISCOVERING : CONFIRMING;
            if (op == DEC) {
                memcpy(sk, secret_keys + key * sk_bytes, sk_bytes);
            }
            published_call(op, function, key);
            is_settled &= keep_recurring_releases();
        }
    }
}

void published_survey(const char *path, keyed_function *keypair, keyed_function *dec, size_t keys,
                      const plugin *subject, const buffers *data, bool *determined) {
    keys = keys > SURVEYED_KEYS ? keys : SURVEYED_KEYS;
    pk_bytes = subject->bytes[PK];
    public_keys = allocate(keys * pk_bytes);
    sk_bytes = subject->bytes[SK];
    secret_keys = allocate(keys * sk_bytes);
    varies = (bool *)allocate(pk_bytes);
    undefined = allocate(pk_bytes);
    /* All keys come first, so that no run finds what an earlier one left of its own key. */
    for (size_t key = 0; key < keys; key++) {
        uint8_t *pk = public_keys + key * pk_bytes;
        keypair(key);
        copy_untainted(pk, data->of[PK], pk_bytes);
        copy_untainted(secret_keys + key * sk_bytes, data->of[SK], sk_bytes);
        for (size_t i = 0; i < pk_bytes; i++) {
            varies[i] |= pk[i] != public_keys[i];
        }
    }
    read_stops(path);
    find_releases(KEYPAIR, keypair, keys, data->of[SK]);
    if (has_stops(DEC)) {
        find_releases(DEC, dec, keys, data->of[SK]);
    }
    phase = RELEASING;
    memset(determined, true, subject->bytes[SK]);
    for (size_t key = 1; key <= 2; key++) {
        find_determined(keypair, key, data->of[SK], subject->bytes[SK], determined);
    }
    for (const release *r = releases; r < releases + release_count; r++) {
        VALGRIND_PRINTF("kembench published %zu %zu %zu\n", (size_t)(r->where - stops), r->begin,
                        r->end - r->begin);
    }
}

#else

void published_survey(const char *path, keyed_function *keypair, keyed_function *dec, size_t keys,
                      const plugin *subject, const buffers *data, bool *determined) {
    (void)path;
    (void)keypair;
    (void)dec;
    (void)keys;
    (void)subject;
    (void)data;
    (void)determined;
}

int published_call(operation op, keyed_function *function, size_t key) {
    (void)op;
    return function(key);
}

#endif
