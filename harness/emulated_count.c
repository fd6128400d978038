/* emulated-count SEED TRIPS PLUGIN: round trips for qemu-user to log, on 64-bit Arm.
 *
 * Each stretch that is to be counted lies between two calls of count_mark. The first is empty, the
 * second is a loop of known length, and each further one is an operation. */
#include "coins.h"
#include "plugin.h"

enum { KNOWN_INSTRUCTIONS = 1000 }; /* as in kembench/stages/bench/qemu_log.py */

static __attribute__((noinline)) void count_mark(void) {
    __asm__ volatile("" : : : "memory");
}

static void mark_known_stretches(void) {
    __asm__ volatile("bl %0\n"
                     "bl %0\n"
                     "bl %0\n"
                     "mov x9, %1\n"
                     "nop\n"
                     "1: subs x9, x9, 1\n"
                     "b.ne 1b\n"
                     "bl %0"
                     :
                     : "S"(count_mark), "i"(KNOWN_INSTRUCTIONS / 2 - 1)
                     : "x9", "x30", "cc");
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    uint64_t seed = take_number(&args);
    const uint64_t trips = take_number(&args);
    const plugin subject = plugin_load(&args);
    const buffers data = buffers_allocate(subject.bytes, SPARE_BYTES);
    mark_known_stretches();

    /* This trip takes whatever is done once, and shows how many coins to make ready. */
    coins_seed(seed);
    plugin_round_trip(&subject, &data);

    for (uint64_t trip = 0; trip < trips; trip++) {
        for (operation op = KEYPAIR; op < OPERATIONS; op++) {
            coins_seed(next_random(&seed));
            count_mark();
            const int status = plugin_call(&subject, op, &data);
            count_mark();
            if (status != 0) {
                fprintf(stderr, "%s returned %d for valid input\n", OPERATION_NAMES[op], status);
                return 1;
            }
        }
    }
    return 0;
}
