/* count TRIPS PLUGIN: run under callgrind, it dumps the instructions of each call of an operation.
 * The coins are fixed, so that counts of different runs and machines can be compared. */
#include <pthread.h>
#include <valgrind/callgrind.h>

#include "coins.h"
#include "plugin.h"

static plugin subject;
static uint64_t trips;

static void *count_round_trips(void *unused) {
    const buffers data = buffers_allocate(subject.bytes, SPARE_BYTES);
    /* The first trip binds symbols, and is not counted. */
    for (uint64_t trip = 0; trip <= trips; trip++) {
        for (operation op = KEYPAIR; op < OPERATIONS; op++) {
            coins_seed(trip * OPERATIONS + op);
            CALLGRIND_ZERO_STATS;
            const int status = plugin_call(&subject, op, &data);
            if (trip > 0) {
                CALLGRIND_DUMP_STATS_AT(OPERATION_NAMES[op]);
            }
            if (status != 0) {
                die("%s returned %d", OPERATION_NAMES[op], status);
            }
        }
    }
    return unused;
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    trips = take_number(&args);
    subject = plugin_load(&args);
    /* libc's paths depend on alignment, and the main stack's on the size of the environment. */
    pthread_t thread;
    if (pthread_create(&thread, NULL, count_round_trips, NULL) != 0) {
        die("cannot start a thread");
    }
    return pthread_join(thread, NULL);
}
