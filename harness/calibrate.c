/* calibrate COUNTER: reads a counter around chains of dependent multiplications, and prints JSON.
 * A usable counter doubles when the chain does. */
#include "counter.h"
#include "support.h"

enum { TRIALS = 40, LENGTH = 20000 };

static uint64_t time_chain(int length) {
    uint64_t least = UINT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t x = 3;
        const uint64_t start = counter_read();
        for (int i = 0; i < length; i++) {
            x *= x;
            __asm__ volatile("" : "+r"(x));
        }
        const uint64_t time = counter_read() - start;
        least = time < least ? time : least;
    }
    return least;
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    counter_open(take_text(&args));
    const uint64_t clock_start = nanoseconds();
    const uint64_t start = counter_read();
    time_chain(LENGTH); /* lets the core reach its working frequency */
    const uint64_t single = time_chain(LENGTH);
    const uint64_t twice = time_chain(2 * LENGTH);
    const double elapsed = (double)(counter_read() - start);
    const double per_second = 1e9 * elapsed / (double)(nanoseconds() - clock_start);
    counter_confirm();
    printf("{\"single\": %lu, \"double\": %lu, \"per_second\": %.0f, \"overhead\": %.1f}\n", single,
           twice, per_second, counter_overhead());
    return 0;
}
