/* trace FILE SEED LEADERS FOLLOWERS RANGES (OFFSET BYTES)... PLUGIN: runs each operation on the
 * real CPU with equal public inputs and different secrets, and writes to FILE where the runs
 * differ. The ranges are the public parts of the secret key.
 *
 * Every run is a fork of one process, so all start with the same memory at the same addresses. A
 * follower's keypair is given the leader's public values as they appear. It therefore ends with
 * another secret key for the same public parts, which is what that follower's dec needs. */
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"
#include "common/loader.h"
#include "lockstep.h"
#include "plugin.h"
#include "published.h"

enum { DEC_REJECTED = OPERATIONS, PATHS };
static const char *const PATH_NAMES[PATHS] = {"keypair", "enc", "dec", "dec_rejected"};
static const char *const EVENT_NAMES[EVENT_KINDS] = {"branch", "address",      "division",
                                                     "root",   "declassified", "published"};

/* The runs of one comparison. The first three have the same secrets. */
enum { NATIVE, LEADER, REPEAT, ZERO_COINS, ONE_COINS, INVERTED_COINS };

typedef struct {
    bool has_ended;
    int status;
    buffers data;
} result;

static plugin subject;
static FILE *report;
static size_t run_count;
static uint8_t *is_public; /* for each byte of the secret key */
static buffers inputs;
static result *results[PATHS];

/* Of the run in this process. */
static buffers data;
static operation current;
static uint64_t generator;
static uint8_t coin_mask = 0xFF;
static uint8_t coin_inversion;

int randombytes(uint8_t *out, size_t length) {
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)((next_random(&generator) & coin_mask) ^ coin_inversion);
    }
    return 0;
}

void crypto_declassify(const void *value, unsigned long long length) {
    (void)value;
    (void)length;
}

static int call_operation(void) {
    return plugin_call(&subject, current, &data);
}

static void set_inputs(unsigned path, size_t run, uint64_t seed) {
    current = path == DEC_REJECTED ? DEC : (operation)path;
    generator = seed + (run > INVERTED_COINS ? run : 0);
    generator = next_random(&generator);
    coin_mask = run == ZERO_COINS || run == ONE_COINS ? 0 : 0xFF;
    coin_inversion = run == ONE_COINS || run == INVERTED_COINS ? 0xFF : 0;
    for (int f = 0; f < FIELDS; f++) {
        memset(data.of[f], 0, subject.bytes[f]);
        if (READS[current] >> f & 1) {
            memcpy(data.of[f], inputs.of[f], subject.bytes[f]);
        }
    }
    for (size_t i = 0; current == DEC && i < subject.bytes[SK]; i++) {
        if (!is_public[i]) {
            data.of[SK][i] = results[KEYPAIR][run].data.of[SK][i];
        }
    }
}

static void run_in_child(unsigned path, size_t run, uint64_t seed, const uint8_t *pk, bool lists) {
    result *outcome = &results[path][run];
    uint64_t instructions = 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    set_inputs(path, run, seed);
    if (run == NATIVE) {
        outcome->status = call_operation();
    } else {
        const observer *watching =
            run == LEADER ? lead(path, pk, lists) : follow(path, run != REPEAT);
        outcome->status = execute(call_operation, watching, &instructions);
    }
    for (int f = 0; f < FIELDS; f++) {
        memcpy(outcome->data.of[f], data.of[f], subject.bytes[f]);
    }
    outcome->has_ended = true;
}

/* Returns why the run did not reach its end, or NULL. */
static const char *try_run(unsigned path, size_t run, uint64_t seed, const uint8_t *pk,
                           bool lists) {
    int status = 0;
    results[path][run].has_ended = false;
    const pid_t child = fork();
    if (child == 0) {
        run_in_child(path, run, seed, pk, lists);
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child) {
        die("cannot start a process");
    }
    if (results[path][run].has_ended) {
        return NULL;
    }
    if (WIFSIGNALED(status)) {
        return sigabbrev_np(WTERMSIG(status));
    }
    return WEXITSTATUS(status) == EXIT_HARNESS ? "gave-up" : "exited";
}

static bool have_equal_outputs(const result *a, const result *b) {
    for (int f = 0; f < FIELDS; f++) {
        if (memcmp(a->data.of[f], b->data.of[f], subject.bytes[f]) != 0) {
            return false;
        }
    }
    return a->status == b->status;
}

/* The runs with the leader's secrets. They must agree, or a difference would prove nothing. */
static const char *lead_the_way(unsigned path, uint64_t seed, bool releases, bool lists) {
    const result *runs = results[path];
    const char *stop = try_run(path, NATIVE, seed, NULL, false);
    const uint8_t *pk = results[KEYPAIR][NATIVE].data.of[PK];
    if (stop != NULL) {
        return stop;
    }
    publish(pk, subject.bytes[PK]);
    stop = try_run(path, LEADER, seed, releases ? pk : NULL, lists);
    if (stop != NULL || !have_equal_outputs(&runs[NATIVE], &runs[LEADER])) {
        return stop != NULL ? stop : "unrepeatable";
    }
    size_t count;
    events(&count);
    const uint64_t before = differences();
    stop = try_run(path, REPEAT, seed, NULL, false);
    forget_events_from(count);
    return differences() != before ? "unrepeatable" : stop;
}

/* A follower that was forced down a branch may crash. Then the others must do. */
static const char *compare_runs(unsigned path, uint64_t seed, bool releases, bool lists) {
    const char *stop = lead_the_way(path, seed, releases, lists);
    size_t unfinished = 0;
    if (stop != NULL) {
        return stop;
    }
    for (size_t run = ZERO_COINS; run < run_count; run++) {
        const uint64_t before = differences();
        if (path >= DEC && !results[KEYPAIR][run].has_ended) {
            results[path][run].has_ended = false;
            unfinished++;
            continue;
        }
        const char *cause = try_run(path, run, seed, NULL, false);
        if (cause != NULL) {
            stop = cause;
            unfinished++;
            if (differences() == before) {
                return stop; /* nothing explains it */
            }
        }
    }
    return 2 * unfinished > run_count - ZERO_COINS ? stop : NULL;
}

static field secret_output(unsigned path) {
    if (path == KEYPAIR) {
        return SK;
    }
    return path == ENC && subject.encrypt != NULL ? CT : SS;
}

/* Counts the secret bytes of the output, and those of them that some follower changed. */
static size_t varied_bytes(unsigned path, size_t *secret) {
    const field f = secret_output(path);
    const result *runs = results[path];
    size_t varied = 0;
    *secret = 0;
    for (size_t i = 0; i < subject.bytes[f]; i++) {
        bool varies = false;
        for (size_t run = ZERO_COINS; run < run_count; run++) {
            varies |= runs[run].has_ended && runs[run].data.of[f][i] != runs[LEADER].data.of[f][i];
        }
        if (f != SK || !is_public[i]) {
            *secret += 1;
            varied += varies;
        }
    }
    return varied;
}

/* Returns whether sk holds a copy of pk, which is public whatever the manifest says. */
static bool mark_public_key(void) {
    const uint8_t *copy =
        memmem(inputs.of[SK], subject.bytes[SK], inputs.of[PK], subject.bytes[PK]);
    if (copy == NULL || subject.bytes[PK] == subject.bytes[SK]) {
        return false;
    }
    memset(is_public + (copy - inputs.of[SK]), true, subject.bytes[PK]);
    return true;
}

/* The parts of sk that came out the same for all secrets: pk determines them. */
static void report_determined_parts(void) {
    const result *runs = results[KEYPAIR];
    size_t start = 0;
    for (size_t i = 0; i <= subject.bytes[SK]; i++) {
        bool is_same = i < subject.bytes[SK];
        for (size_t run = ZERO_COINS; is_same && run < run_count; run++) {
            is_same = !runs[run].has_ended || runs[run].data.of[SK][i] == inputs.of[SK][i];
        }
        if (!is_same) {
            if (i - start >= WINDOW) {
                fprintf(report, "determined %zu %zu\n", start, i - start);
            }
            start = i + 1;
        }
    }
}

static bool examine_every_path(uint64_t seed, bool is_first) {
    bool holds_pk = false;
    for (unsigned path = 0; path < PATHS; path++) {
        const uint64_t coins = next_random(&seed);
        const result *leader = &results[path][LEADER];
        if (path == DEC_REJECTED) {
            const uint64_t bit = coins % (8 * subject.bytes[CT]);
            inputs.of[CT][bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        /* A key that is only a seed makes dec derive pk again. */
        const bool releases = path == KEYPAIR || (path >= DEC && !holds_pk);
        const char *stop = compare_runs(path, coins, releases, is_first);
        size_t secret;
        if (stop == NULL && path >= DEC && releases && varied_bytes(path, &secret) == 0) {
            /* With pk known, nothing secret was left to follow. */
            stop = compare_runs(path, coins, false, false);
        }
        if (stop != NULL) {
            fprintf(report, "stop %s %s\n", PATH_NAMES[path], stop);
            return false;
        }
        for (int f = 0; path < DEC && f < FIELDS; f++) {
            if (WRITES[path] >> f & 1) {
                memcpy(inputs.of[f], leader->data.of[f], subject.bytes[f]);
            }
        }
        if (path == KEYPAIR) {
            holds_pk = mark_public_key();
            if (is_first) {
                report_determined_parts();
            }
        }
        const size_t varied = varied_bytes(path, &secret);
        fprintf(report, "output %s %d %s %zu %zu\n", PATH_NAMES[path], leader->status,
                field_name(&subject, secret_output(path)), varied, secret);
    }
    return true;
}

static int report_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size;
    (void)unused;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            fprintf(report, "code %" PRIu64 " %" PRIu64 " %" PRIu64 " %s\n", library->dlpi_addr,
                    segment->p_vaddr, segment->p_memsz, library->dlpi_name);
        }
    }
    return 0;
}

static void report_events(void) {
    size_t count;
    const event *all = events(&count);
    dl_iterate_phdr(report_library, NULL);
    for (const event *e = all; e < all + count; e++) {
        fprintf(report, "event %s %s %" PRIu64 " %" PRIu64, PATH_NAMES[e->path],
                EVENT_NAMES[e->kind], e->bytes, e->calls);
        for (size_t i = 0; i < e->frame_count; i++) {
            fprintf(report, " %" PRIuPTR, (uintptr_t)e->frames[i]);
        }
        fputc('\n', report);
    }
}

static void allocate_results(void) {
    for (unsigned path = 0; path < PATHS; path++) {
        results[path] = map_shared(run_count * sizeof(result));
        for (size_t run = 0; run < run_count; run++) {
            for (int f = 0; f < FIELDS; f++) {
                results[path][run].data.of[f] = map_shared(subject.bytes[f] + 1);
            }
        }
    }
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    report = open_file(take_text(&args), "w");
    setvbuf(report, NULL, _IONBF, 0); /* or a child would write the buffer again */
    uint64_t seed = take_number(&args);
    const uint64_t leaders = take_number(&args);
    run_count = ZERO_COINS + take_number(&args);
    const uint64_t range_count = take_number(&args);
    arguments ranges = args;
    for (uint64_t i = 0; i < 2 * range_count; i++) {
        take_number(&args);
    }
    subject = plugin_load(&args);
    data = buffers_allocate(subject.bytes, SPARE_BYTES);
    inputs = buffers_allocate(subject.bytes, 0);
    is_public = allocate(subject.bytes[SK]);
    for (uint64_t i = 0; i < range_count; i++) {
        const uint64_t offset = take_number(&ranges);
        memset(is_public + offset, true, take_number(&ranges));
    }
    const struct rlimit no_core_files = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core_files);

    /* Libraries choose their code, and load more of it, on first use. */
    generator = next_random(&seed);
    (void)plugin_round_trip(&subject, &data);
    allocate_results();
    execute_start();
    lockstep_start(subject.bytes[PK]);
    uint64_t done = 0;
    while (done < leaders && examine_every_path(next_random(&seed), done == 0)) {
        done++;
    }
    report_events();
    fprintf(report, "end\n");
    close_file(report);
    return 0;
}
