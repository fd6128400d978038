/* taint DIVISIONS SEED LOOPS RANGES (OFFSET BYTES)... PLUGIN: runs under memcheck with every secret
 * marked undefined, so that a branch or an address that depends on one is reported. The ranges are
 * the public parts of the secret key. Its messages go into memcheck's XML, in order with the
 * errors. If the file DIVISIONS lists any, the first loop is then run again with probes on them. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "common/loader.h"
#include "divisions.h"
#include "plugin.h"

static uint64_t generator;
static plugin subject;
static buffers data;
static uint8_t *is_public; /* for each byte of the secret key */

int randombytes(uint8_t *out, size_t length) {
    for (size_t i = 0; i < length; i++) {
        out[i] = (uint8_t)next_random(&generator);
    }
    VALGRIND_MAKE_MEM_UNDEFINED(out, length);
    return 0;
}

void crypto_declassify(const void *value, unsigned long long length) {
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

/* Outputs start defined, so taint found in them was put there by the plug-in. */
static void begin(const char *path, operation op) {
    VALGRIND_PRINTF("kembench path %s\n", path);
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

static void end(int status, field secret) {
    VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
    VALGRIND_PRINTF("kembench status %d\n", status);
    report_taint(secret);
    divisions_report();
}

/* Returns a digest of the results. Memcheck reports each stack once, so each path has a call site
 * of its own. */
static uint64_t every_path(bool is_first) {
    begin("keypair", KEYPAIR);
    const int status = plugin_call(&subject, KEYPAIR, &data);
    if (is_first) {
        find_public_key();
    }
    end(status, SK);
    begin("enc", ENC);
    /* A message is tainted before it is encrypted, so there the ciphertext is the proof. */
    end(plugin_call(&subject, ENC, &data), subject.encrypt != NULL ? CT : SS);
    begin("dec", DEC);
    end(plugin_call(&subject, DEC, &data), SS);

    const uint64_t bit = next_random(&generator) % (8 * subject.bytes[CT]);
    data.of[CT][bit / 8] ^= (uint8_t)(1 << bit % 8);
    begin("dec_rejected", DEC);
    end(plugin_call(&subject, DEC, &data), SS);

    uint64_t digest = 0;
    for (int f = 0; f < FIELDS; f++) {
        VALGRIND_MAKE_MEM_DEFINED(data.of[f], subject.bytes[f]);
        for (size_t i = 0; i < subject.bytes[f]; i++) {
            digest = next_random(&digest) + data.of[f][i];
        }
    }
    return digest;
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    const char *divisions = take_text(&args);
    const uint64_t seed = take_number(&args);
    const uint64_t loops = take_number(&args);
    const uint64_t range_count = take_number(&args);
    arguments ranges = args;
    for (uint64_t i = 0; i < 2 * range_count; i++) {
        take_number(&args);
    }
    subject = plugin_load(&args);
    data = buffers_allocate(subject.bytes, 0);
    is_public = allocate(subject.bytes[SK]);
    for (uint64_t i = 0; i < range_count; i++) {
        const uint64_t offset = take_number(&ranges);
        memset(is_public + offset, true, take_number(&ranges));
    }

    VALGRIND_PRINTF("kembench base %zu\n", (size_t)subject.base);
    generator = seed;
    const uint64_t first = every_path(true);
    for (uint64_t loop = 1; loop < loops; loop++) {
        every_path(false);
    }
    if (divisions_probe(divisions, subject.base) > 0) {
        VALGRIND_PRINTF("kembench probing\n");
        generator = seed;
        /* As when a table among the code was taken for a division. */
        if (every_path(false) != first) {
            VALGRIND_PRINTF("kembench disturbed\n");
        }
    }
    VALGRIND_PRINTF("kembench end\n");
    return 0;
}
