/* trace-count FILE TRIPS PLUGIN: as harness/count.c, on the real CPU. It writes a line to FILE for
 * each operation, with the instructions of all trips together. */
#include <inttypes.h>

#include "coins.h"
#include "execute.h"
#include "plugin.h"

static plugin subject;
static buffers data;
static operation current;

static int call_operation(void) {
    return plugin_call(&subject, current, &data);
}

int main(int argc, char **argv) {
    (void)argc;
    arguments args = {argv + 1};
    FILE *out = open_file(take_text(&args), "w");
    const uint64_t trips = take_number(&args);
    subject = plugin_load(&args);
    data = buffers_allocate(subject.bytes, SPARE_BYTES);
    uint64_t totals[OPERATIONS] = {0};
    /* The first trip binds symbols, and is not counted. */
    for (uint64_t trip = 0; trip <= trips; trip++) {
        if (trip == 1) {
            execute_start();
        }
        for (current = KEYPAIR; current < OPERATIONS; current++) {
            coins_seed(trip * OPERATIONS + current);
            const int status =
                trip == 0 ? call_operation() : execute(call_operation, NULL, &totals[current]);
            if (status != 0) {
                die("%s returned %d", OPERATION_NAMES[current], status);
            }
        }
    }
    for (operation op = KEYPAIR; op < OPERATIONS; op++) {
        fprintf(out, "%s %" PRIu64 "\n", OPERATION_NAMES[op], totals[op]);
    }
    close_file(out);
    return 0;
}
