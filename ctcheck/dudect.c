/* dudect OUT COUNTER SEED SAMPLES LEAST MILLISECONDS TEST PLUGIN: times one operation on inputs of
 * two classes, after Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?". Writes
 * pairs of 32-bit words: class and time. Once it has LEAST samples, it stops after MILLISECONDS.
 *
 *   rejection  dec of a valid ciphertext (class 0), or of one with a bit flipped (class 1)
 *   message    enc with fixed coins (class 0) or fresh ones (class 1)
 *
 * The class is drawn for each sample. Both classes run the same instructions on the same addresses
 * up to the timed call, and have the same key. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "coins.h"
#include "counter.h"
#include "plugin.h"

enum { POOL = 64, WARM_UP = 200 };

typedef struct {
    uint32_t class;
    uint32_t time;
} sample;

/* What one call gets, fixed before any timing. */
typedef struct {
    uint64_t coins;
    uint32_t ciphertext;
    uint32_t byte;
    uint8_t flip;
} input;

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    FILE *out = open_file(take_text(&args), "wb");
    counter_open(take_text(&args));
    uint64_t random = take_number(&args);
    size_t count = WARM_UP + take_number(&args);
    const size_t least = WARM_UP + take_number(&args);
    const uint64_t budget = take_number(&args) * 1000000;
    const operation op = strcmp(take_text(&args), "rejection") == 0 ? DEC : ENC;
    const plugin p = plugin_load(&args);
    const size_t ct_bytes = p.bytes[CT];
    buffers b = buffers_allocate(p.bytes, SPARE_BYTES);

    coins_seed(next_random(&random));
    const char *fault = plugin_round_trip(&p, &b);
    if (fault != NULL) {
        die("%s", fault);
    }
    uint8_t *pool = allocate(POOL * ct_bytes);
    for (size_t i = 0; i < POOL; i++) {
        coins_seed(next_random(&random));
        plugin_call(&p, ENC, &b);
        memcpy(pool + i * ct_bytes, b.of[CT], ct_bytes);
    }
    if (op == ENC && coins_drawn() == 0) {
        die("enc does not call randombytes, so its coins cannot be fixed");
    }

    sample *samples = (void *)allocate(count * sizeof *samples);
    input *inputs = (void *)allocate(count * sizeof *inputs);
    const uint64_t fixed = next_random(&random);
    for (size_t i = 0; i < count; i++) {
        const bool second = next_random(&random) & 1;
        const uint64_t fresh = next_random(&random);
        const uint64_t bit = next_random(&random) % (8 * ct_bytes);
        samples[i].class = second;
        inputs[i] = (input){.coins = op == ENC && !second ? fixed : fresh,
                            .ciphertext = (uint32_t)(fresh % POOL),
                            .byte = (uint32_t)(bit / 8),
                            .flip = (uint8_t)(op == DEC && second ? 1 << bit % 8 : 0)};
    }

    const uint64_t end = nanoseconds() + budget;
    for (size_t i = 0; i < count; i++) {
        if (i >= least && i % 256 == 0 && nanoseconds() > end) {
            count = i;
            break;
        }
        memcpy(b.of[CT], pool + inputs[i].ciphertext * ct_bytes, ct_bytes);
        b.of[CT][inputs[i].byte] ^= inputs[i].flip;
        coins_seed(inputs[i].coins);
        const uint64_t start = counter_read();
        plugin_call(&p, op, &b);
        const uint64_t time = counter_read() - start;
        samples[i].time = time < UINT32_MAX ? (uint32_t)time : UINT32_MAX;
    }
    counter_confirm();
    fwrite(samples + WARM_UP, sizeof *samples, count - WARM_UP, out);
    close_file(out);
    free(inputs);
    free(samples);
    free(pool);
    buffers_free(&b);
    return 0;
}
