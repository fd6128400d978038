/* memcheck SEED LOOPS PLUGIN: runs under memcheck with nothing marked secret, so that what it
 * reports is uninitialised data or a stray access, in C or in assembly. */
#include <valgrind/memcheck.h>

#include "coins.h"
#include "libraries.h"
#include "plugin.h"

static void run(const char *path, const plugin *p, operation op, const buffers *b) {
    VALGRIND_PRINTF("kembench path %s\n", path);
    for (int f = 0; f < FIELDS; f++) {
        if (WRITES[op] >> f & 1) {
            VALGRIND_MAKE_MEM_UNDEFINED(b->of[f], p->bytes[f]);
        }
    }
    const int status = plugin_call(p, op, b);
    for (int f = 0; f < FIELDS; f++) {
        if (status == 0) {
            (void)VALGRIND_CHECK_MEM_IS_DEFINED(b->of[f], p->bytes[f]);
        }
        VALGRIND_MAKE_MEM_DEFINED(b->of[f], p->bytes[f]);
    }
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    uint64_t random = take_number(&args);
    const uint64_t loops = take_number(&args);
    const plugin p = plugin_load(&args);
    buffers b = buffers_allocate(p.bytes, 0);
    report_libraries();
    for (uint64_t loop = 0; loop < loops; loop++) {
        coins_seed(next_random(&random));
        run("keypair", &p, KEYPAIR, &b);
        run("enc", &p, ENC, &b);
        run("dec", &p, DEC, &b);
        b.of[CT][next_random(&random) % p.bytes[CT]] ^= 1;
        run("dec_rejected", &p, DEC, &b);
    }
    VALGRIND_PRINTF("kembench end\n");
    buffers_free(&b);
    return 0;
}
