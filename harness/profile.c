/* profile OUT SEED MILLISECONDS PLUGIN: what `bench` learns about one plug-in before the race.
 * Writes JSON: whether round trips work, their rough cost, the peak stack and coins of each
 * operation, and where the instruction pointer was in each, as offsets into the loaded libraries.
 */
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "coins.h"
#include "counter.h"
#include "plugin.h"

enum {
    STACK_BYTES = 8 << 20, /* Linux's default limit */
    STACK_TRIALS = 4,
    SIGNAL_STACK_BYTES = 1 << 18,
    MAX_SAMPLES = 1 << 16,
    SAMPLE_NANOSECONDS = 97003, /* a prime, so that it does not beat with the operations */
};

static plugin subject;
static buffers data;
static operation current;

static void renew_deadline(void) {
    fputs("kembench alive\n", stderr);
}

static void call_subject(void) {
    plugin_call(&subject, current, &data);
}

static int call_nothing(unsigned char *pk,
                        unsigned char *sk) { // NOLINT(readability-non-const-parameter)
    (void)pk;
    (void)sk;
    return 0;
}

/* Runs the operation on a painted stack, and returns how much of the paint is gone. */
static size_t stack_used(uint8_t *stack, uint8_t paint) {
    ucontext_t caller;
    ucontext_t callee;
    memset(stack, paint, STACK_BYTES);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, call_subject, 0);
    swapcontext(&caller, &callee);
    size_t untouched = 0;
    while (memcmp(stack + untouched, stack + untouched + 1, 4096) == 0 &&
           stack[untouched] == paint && untouched + 8192 < STACK_BYTES) {
        untouched += 4096;
    }
    while (stack[untouched] == paint) {
        untouched++;
    }
    return STACK_BYTES - untouched;
}

static void measure_stack(FILE *out, uint64_t seed) {
    uint8_t *stack = allocate(STACK_BYTES);
    const plugin real = subject;
    subject.keypair = call_nothing;
    current = KEYPAIR;
    const size_t floor = stack_used(stack, 0xA5);
    subject = real;

    fputs("\"operations\": {", out);
    for (current = KEYPAIR; current < OPERATIONS; current++) {
        size_t peak = floor;
        for (uint64_t trial = 0; trial < STACK_TRIALS; trial++) {
            renew_deadline();
            coins_seed(seed + trial);
            const size_t used = stack_used(stack, trial % 2 ? 0xA5 : 0x5A);
            peak = used > peak ? used : peak;
        }
        fprintf(out, "%s\"%s\": {\"stack\": %zu, \"coins\": %" PRIu64 "}", current ? ", " : "",
                OPERATION_NAMES[current], peak - floor, coins_drawn());
    }
    fputs("}, ", out);
}

/* How many bytes of a field the operation writes, up to the last one. */
static size_t extent(operation op, field f, uint64_t seed) {
    size_t longest = 0;
    for (int paint = 0; paint <= 0xFF; paint += 0xFF) {
        size_t length = subject.bytes[f] + SPARE_BYTES;
        memset(data.of[f], paint, length);
        renew_deadline();
        coins_seed(seed);
        plugin_call(&subject, op, &data);
        while (length > 0 && data.of[f][length - 1] == paint) {
            length--;
        }
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* Sizes go into the tables, so a manifest that misstates one must not get a figure.
 * Some code leaves the end of its secret key unused. */
static bool sizes_hold(FILE *out, uint64_t seed) {
    for (field f = PK; f < FIELDS; f++) {
        const operation op = f == PK || f == SK ? KEYPAIR : ENC;
        const size_t written = extent(op, f, seed);
        if (written > subject.bytes[f] || (written < subject.bytes[f] && f != SK)) {
            fprintf(out, "{\"fault\": \"%s writes %zu bytes of %s, but sizes.%s is %zu\"}\n",
                    OPERATION_NAMES[op], written, field_name(&subject, f), field_name(&subject, f),
                    subject.bytes[f]);
            return false;
        }
    }
    return true;
}

static bool round_trip_holds(FILE *out, uint64_t seed) {
    renew_deadline();
    coins_seed(seed);
    const char *fault = plugin_round_trip(&subject, &data);
    if (fault != NULL) {
        fprintf(out, "{\"fault\": \"%s\"}\n", fault);
    }
    return fault == NULL;
}

static uintptr_t samples[OPERATIONS][MAX_SAMPLES];
static volatile sig_atomic_t sample_count[OPERATIONS];
static uint64_t calls[OPERATIONS];
static uint64_t spent[OPERATIONS];                /* in nanoseconds */
static volatile sig_atomic_t inside = OPERATIONS; /* the operation that runs, if any */

static void take_sample(int signal, siginfo_t *info, void *context) {
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    (void)signal;
    (void)info;
    const int op = inside;
    if (op < OPERATIONS && sample_count[op] < MAX_SAMPLES) {
#if defined(__x86_64__)
        samples[op][sample_count[op]++] = (uintptr_t)registers->gregs[REG_RIP];
#elif defined(__aarch64__)
        samples[op][sample_count[op]++] = (uintptr_t)registers->pc;
#endif
    }
}

/* The kernel puts some kilobytes on the stack for each signal. A goroutine's stack has no room for
 * them, and the heap lies beside it. Go keeps a signal stack that it finds. */
static void set_signal_stack(void) {
    const stack_t stack = {.ss_sp = allocate(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    if (sigaltstack(&stack, NULL) != 0) {
        die("cannot set a stack for signals");
    }
}

static void call_sampled(operation op, uint64_t *seed) {
    coins_seed(next_random(seed));
    const uint64_t start = counter_read();
    inside = (sig_atomic_t)op;
    plugin_call(&subject, op, &data);
    inside = OPERATIONS;
    spent[op] += counter_read() - start;
    calls[op]++;
}

static bool holds(const struct dl_phdr_info *library, uintptr_t offset) {
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

/* The path is in hexadecimal, as it may hold any bytes. This program comes first, with none. */
static int write_library(struct dl_phdr_info *library, size_t size, void *out) {
    static int written;
    (void)size;
    fprintf(out, "%s{\"path\": \"", written++ ? ", " : "");
    for (const char *byte = library->dlpi_name; *byte != '\0'; byte++) {
        fprintf(out, "%02x", (unsigned char)*byte);
    }
    fputs("\", \"offsets\": {", out);
    for (operation op = KEYPAIR; op < OPERATIONS; op++) {
        const char *separator = "";
        fprintf(out, "%s\"%s\": [", op ? ", " : "", OPERATION_NAMES[op]);
        for (int i = 0; i < sample_count[op]; i++) {
            const uintptr_t offset = samples[op][i] - library->dlpi_addr;
            if (holds(library, offset)) {
                fprintf(out, "%s%" PRIuPTR, separator, offset);
                separator = ",";
            }
        }
        fputs("]", out);
    }
    fputs("}}", out);
    return 0;
}

static void write_samples(FILE *out) {
    double seconds = 0;
    fputs("\"sampled\": {", out);
    for (operation op = KEYPAIR; op < OPERATIONS; op++) {
        fprintf(out, "%s\"%s\": {\"calls\": %" PRIu64 ", \"samples\": %d}", op ? ", " : "",
                OPERATION_NAMES[op], calls[op], (int)sample_count[op]);
        seconds += (double)spent[op] / 1e9 / (double)calls[op];
    }
    fprintf(out, "}, \"round_trip_seconds\": %g, \"libraries\": [", seconds);
    dl_iterate_phdr(write_library, out);
    fputs("]", out);
}

static void sample_round_trips(FILE *out, uint64_t seed, uint64_t milliseconds) {
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid(); /* and no thread of the plug-in's run time */
    const struct itimerspec period = {{0, SAMPLE_NANOSECONDS}, {0, SAMPLE_NANOSECONDS}};
    timer_t timer;
    if (sigaction(SIGPROF, &action, NULL) != 0 ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &period, NULL) != 0) {
        die("cannot start the sampling timer");
    }
    const uint64_t end = counter_read() + milliseconds * 1000000;
    do {
        call_sampled(KEYPAIR, &seed);
        /* A slow key generation would else leave the others few samples. */
        do {
            call_sampled(ENC, &seed);
            call_sampled(DEC, &seed);
        } while (spent[ENC] + spent[DEC] < 3 * spent[KEYPAIR] / 2 &&
                 spent[ENC] + spent[DEC] < milliseconds * 1000000);
    } while (counter_read() < end);
    timer_delete(timer);
    counter_confirm();
    write_samples(out);
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    FILE *out = open_file(take_text(&args), "w");
    const uint64_t seed = take_number(&args);
    const uint64_t milliseconds = take_number(&args);
    counter_open("clock"); /* the share of hashing differs between kinds of core */
    set_signal_stack();
    subject = plugin_load(&args);
    data = buffers_allocate(subject.bytes, SPARE_BYTES);

    if (sizes_hold(out, seed) && round_trip_holds(out, seed)) {
        fputs("{", out);
        measure_stack(out, seed);
        renew_deadline();
        sample_round_trips(out, seed, milliseconds);
        fputs("}\n", out);
    }
    close_file(out);
    return 0;
}
