/* taint TASK DIVISIONS STOPS SEED LOOPS RANGES (OFFSET BYTES)... PLUGIN: runs under memcheck with
 * every secret marked undefined, so that a branch or an address that depends on one is reported.
 * The ranges are the public parts of the secret key. Its messages go into memcheck's XML, in order
 * with the errors.
 *
 * TASK is "all", or the one operation whose errors are wanted. If the file DIVISIONS lists any, the
 * first loop is run again with probes on them. Unless STOPS is "-", that file lists the places at
 * which keypair releases what it publishes.
 *
 * The task "cover" needs no memcheck. It runs each path once, for callgrind to see what runs.
 * Nor does "keys", which key_checks.h describes. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>
#include <valgrind/memcheck.h>

#include "anonymous_code.h"
#include "common/compiler.h"
#include "common/loader.h"
#include "divisions.h"
#include "key_checks.h"
#include "libraries.h"
#include "plugin.h"
#include "published.h"

static const char *task;
static uint64_t seed;
static uint64_t generator;
static plugin subject;
static buffers data;
static uint8_t *is_public; /* for each byte of the secret key */
static bool *determined;   /* likewise: pk determines it */
static bool is_surveying;

int randombytes(uint8_t *out, size_t length) {
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)next_random(&generator);
    }
    VALGRIND_MAKE_MEM_UNDEFINED(out, length);
    return 0;
}

void crypto_declassify(const void *value, unsigned long long length) {
    if (is_surveying) { /* it must not take what the code declassifies for a function of pk */
        return;
    }
    VALGRIND_PRINTF_BACKTRACE("kembench declassify %llu\n", length);
    VALGRIND_MAKE_MEM_DEFINED(value, length);
}

/* Says how many secret bytes of an output carry taint, and then makes all of it public. */
static void report_taint(field f) {
    const size_t length = subject.bytes[f];
    uint8_t *undefined = allocate(length);
    size_t secret = 0;
    size_t tainted = 0;
    if (VALGRIND_GET_VBITS(data.of[f], undefined, length) != 1) {
        die("this program must run under memcheck");
    }
    for (size_t i = 0; i < length; i++) {
        if (f != SK || !is_public[i]) {
            secret++;
            tainted += undefined[i] != 0;
        }
    }
    VALGRIND_PRINTF("kembench taint %s %zu %zu\n", field_name(&subject, f), tainted, secret);
    VALGRIND_MAKE_MEM_DEFINED(data.of[f], length);
    free(undefined);
}

/* A copy of the public key within the secret key is public, whatever the manifest says. */
static void find_public_key(void) {
    VALGRIND_MAKE_MEM_DEFINED(data.of[PK], subject.bytes[PK]);
    uint8_t *sk = allocate(subject.bytes[SK]); /* the key itself must keep its taint */
    memcpy(sk, data.of[SK], subject.bytes[SK]);
    VALGRIND_MAKE_MEM_DEFINED(sk, subject.bytes[SK]);
    const uint8_t *copy = memmem(sk, subject.bytes[SK], data.of[PK], subject.bytes[PK]);
    /* If nothing else is left, there would be no secret to follow. */
    if (copy != NULL && subject.bytes[PK] < subject.bytes[SK] &&
        memchr(is_public + (copy - sk), false, subject.bytes[PK]) != NULL) {
        memset(is_public + (copy - sk), true, subject.bytes[PK]);
        VALGRIND_PRINTF("kembench public %zu\n", (size_t)(copy - sk));
    }
    free(sk);
}

/* So is what pk determines, such as its hash, unless that is everything. */
static void release_determined(void) {
    const size_t length = subject.bytes[SK];
    bool leaves_a_secret = false;
    for (size_t i = 0; i < length; i++) {
        leaves_a_secret |= !is_public[i] && !determined[i];
    }
    for (size_t i = 0; leaves_a_secret && i < length; i++) {
        const size_t start = i;
        for (; i < length && determined[i] && !is_public[i]; i++) {
            is_public[i] = true;
        }
        if (i > start) {
            VALGRIND_PRINTF("kembench determined %zu %zu\n", start, i - start);
        }
    }
}

/* Outputs start defined, so taint found in them was put there by the plug-in. */
static void prepare(operation op) {
    for (int f = 0; f < FIELDS; f++) {
        if (WRITES[op] >> f & 1) {
            memset(data.of[f], 0, subject.bytes[f]);
        }
        VALGRIND_MAKE_MEM_DEFINED(data.of[f], subject.bytes[f]);
    }
    for (size_t i = 0; op == DEC && i < subject.bytes[SK]; i++) {
        if (!is_public[i]) {
            VALGRIND_MAKE_MEM_UNDEFINED(data.of[SK] + i, 1);
        }
    }
}

/* The coins of a key depend on its number alone, so that it can be made again. */
static int keypair(size_t key) {
    uint64_t state = seed + key;
    generator = next_random(&state);
    prepare(KEYPAIR);
    return plugin_call(&subject, KEYPAIR, &data);
}

static int dec(size_t key) {
    (void)key;
    prepare(DEC);
    return plugin_call(&subject, DEC, &data);
}

static void damage_ciphertext(void) {
    const uint64_t bit = next_random(&generator) % (8 * subject.bytes[CT]);
    data.of[CT][bit / 8] ^= (uint8_t)(1 << bit % 8);
}

/* Memcheck reports an error once for its innermost four frames, so one operation's may hide
 * another's. It counts them all, which tells the driver whether to ask for each operation apart.
 * This is inlined so that each path has a call site of its own. */
static ALWAYS_INLINE void run_path(const char *path, operation op, size_t key) {
    const bool is_muted = strcmp(task, "all") != 0 && strcmp(task, OPERATION_NAMES[op]) != 0;
    const unsigned errors = VALGRIND_COUNT_ERRORS;
    VALGRIND_PRINTF("kembench path %s\n", path);
    prepare(op);
    if (is_muted) {
        VALGRIND_DISABLE_ERROR_REPORTING;
    }
    int status = op == ENC ? plugin_call(&subject, ENC, &data)
                           : published_call(op, op == KEYPAIR ? keypair : dec, key);
    if (is_muted) {
        VALGRIND_ENABLE_ERROR_REPORTING;
    }
    VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
    VALGRIND_PRINTF("kembench status %d %u\n", status, VALGRIND_COUNT_ERRORS - errors);
    divisions_report();
}

/* Returns a digest of the results. */
static uint64_t every_path(size_t key, bool is_first) {
    run_path("keypair", KEYPAIR, key);
    if (is_first) {
        find_public_key();
        release_determined();
    }
    report_taint(SK);
    run_path("enc", ENC, key);
    /* A message is tainted before it is encrypted, so there the ciphertext is the proof. */
    report_taint(subject.encrypt != NULL ? CT : SS);
    run_path("dec", DEC, key);
    report_taint(SS);
    damage_ciphertext();
    run_path("dec_rejected", DEC, key);
    report_taint(SS);

    uint64_t digest = 0;
    for (int f = 0; f < FIELDS; f++) {
        VALGRIND_MAKE_MEM_DEFINED(data.of[f], subject.bytes[f]);
        for (size_t i = 0; i < subject.bytes[f]; i++) {
            digest = next_random(&digest) + data.of[f][i];
        }
    }
    return digest;
}

/* Whatever is set up on first use may load further libraries. */
static void set_up_for_callgrind(void) {
    make_code_anonymous();
    keypair(0);
    make_code_anonymous();
}

static void cover(void) {
    set_up_for_callgrind();
    CALLGRIND_DUMP_STATS_AT("other");
    keypair(0);
    CALLGRIND_DUMP_STATS_AT("keypair");
    plugin_call(&subject, ENC, &data);
    CALLGRIND_DUMP_STATS_AT("enc");
    plugin_call(&subject, DEC, &data);
    CALLGRIND_DUMP_STATS_AT("dec");
    damage_ciphertext();
    plugin_call(&subject, DEC, &data);
}

static void survey(const char *stops, size_t keys) {
    VALGRIND_DISABLE_ERROR_REPORTING;
    is_surveying = true;
    published_survey(stops, keypair, dec, keys, &subject, &data, determined);
    is_surveying = false;
    VALGRIND_ENABLE_ERROR_REPORTING;
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    task = take_text(&args);
    const char *divisions = take_text(&args);
    const char *stops = take_text(&args);
    seed = take_number(&args);
    const uint64_t loops = take_number(&args);
    const uint64_t range_count = take_number(&args);
    arguments ranges = args;
    for (uint64_t i = 0; i < 2 * range_count; i++) {
        take_number(&args);
    }
    subject = plugin_load(&args);
    data = buffers_allocate(subject.bytes, 0);
    is_public = allocate(subject.bytes[SK]);
    determined = (bool *)allocate(subject.bytes[SK]);
    for (uint64_t i = 0; i < range_count; i++) {
        const uint64_t offset = take_number(&ranges);
        memset(is_public + offset, true, take_number(&ranges));
    }
    if (strcmp(task, "cover") == 0) {
        cover();
        return 0;
    }
    if (strcmp(task, "keys") == 0) {
        set_up_for_callgrind();
        generator = seed;
        return key_checks_cover(&subject, &data, is_public) ? EXIT_SUCCESS : EXIT_FAILURE;
    }

    divisions_reserve();
    report_libraries();
    if (strcmp(stops, "-") != 0) {
        survey(stops, loops);
    }
    const uint64_t first = every_path(0, true);
    report_libraries(); /* with those that were loaded on first use */
    for (uint64_t key = 1; key < loops; key++) {
        every_path(key, false);
    }
    if (divisions_probe(divisions) > 0) {
        VALGRIND_PRINTF("kembench probing\n");
        /* As when a table among the code was taken for a division. */
        if (every_path(0, false) != first) {
            VALGRIND_PRINTF("kembench disturbed\n");
        }
    }
    VALGRIND_PRINTF("kembench end\n");
    return 0;
}
