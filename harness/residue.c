/* residue SEED FILE PLUGIN: runs keypair, enc, dec, and dec on a damaged ciphertext, each on a
 * stack of zeros, for two keys. After each call it writes to FILE what the stack holds, the coins
 * that were drawn, and pk, sk, ct and ss, each preceded by its length in 64 bits. */
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "coins.h"
#include "common/loader.h"
#include "plugin.h"

enum { STACK_BYTES = 8 << 20, BLOCK = 4096 }; /* the usual limit of a main thread */

static _Alignas(64) uint8_t stack[STACK_BYTES];
static plugin subject;
static buffers values;
static operation running;

static void call(void) {
    plugin_call(&subject, running, &values);
}

static void write_part(FILE *file, const void *bytes, uint64_t length) {
    fwrite(&length, sizeof length, 1, file);
    fwrite(bytes, 1, length, file);
}

static size_t unused_bytes(void) {
    static const uint8_t zeros[BLOCK];
    size_t at = 0;
    while (at < STACK_BYTES && memcmp(stack + at, zeros, BLOCK) == 0) {
        at += BLOCK;
    }
    return at;
}

static void run(FILE *file, operation op, uint64_t seed) {
    static ucontext_t caller;
    static ucontext_t callee;
    if (getcontext(&callee) != 0) {
        die("cannot make a stack");
    }
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    running = op;
    coins_seed(seed);
    swapcontext(&caller, &callee);

    const size_t unused = unused_bytes();
    write_part(file, stack + unused, STACK_BYTES - unused);
    memset(stack + unused, 0, STACK_BYTES - unused);

    const size_t drawn = coins_drawn();
    uint8_t *coins = allocate(drawn + 1);
    coins_seed(seed);
    randombytes(coins, drawn);
    write_part(file, coins, drawn);
    free(coins);
    for (int f = 0; f < FIELDS; f++) {
        write_part(file, values.of[f], subject.bytes[f]);
    }
    fputs("kembench alive\n", stderr); /* renews the deadline */
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    uint64_t random = take_number(&args);
    FILE *file = open_file(take_text(&args), "wb");
    announce_start();
    subject = plugin_load(&args);
    values = buffers_allocate(subject.bytes, SPARE_BYTES);
    for (int key = 0; key < 2; key++) {
        run(file, KEYPAIR, next_random(&random));
        run(file, ENC, next_random(&random));
        run(file, DEC, next_random(&random));
        values.of[CT][subject.bytes[CT] / 2] ^= 1;
        run(file, DEC, next_random(&random));
    }
    close_file(file);
    buffers_free(&values);
    return 0;
}
