/* fuzz REJECTION PLUGIN [LIBFUZZER ARGUMENTS]: libFuzzer's target. An input's first byte chooses
 * pk for enc, or ct or sk for dec, and whether the other bytes replace the start of a valid one or
 * are XORed into it. The valid ones never change, so that a stored input can be replayed. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "coins.h"
#include "plugin.h"

static plugin subject;
static buffers valid;
static buffers trial; /* of the exact sizes, for the sanitizer */
static bool rejects;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    arguments args = {*argv + 1};
    rejects = strcmp(take_text(&args), "none") != 0;
    announce_start();
    subject = plugin_load(&args);
    args.next[-1] = **argv;
    *argc -= (int)(args.next - 1 - *argv);
    *argv = args.next - 1;

    valid = buffers_allocate(subject.bytes, 0);
    trial = buffers_allocate(subject.bytes, 0);
    coins_seed(0);
    const char *fault = plugin_round_trip(&subject, &valid);
    if (fault != NULL) {
        die("%s", fault);
    }
    return 0;
}

static bool is_unchanged(field f) {
    return memcmp(trial.of[f], valid.of[f], subject.bytes[f]) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const field TARGETS[] = {CT, PK, CT, SK};
    if (size == 0) {
        return 0;
    }
    const field target = TARGETS[data[0] & 3];
    const uint8_t kept = data[0] & 4 ? 0xFF : 0;
    for (int f = 0; f < SS; f++) {
        memcpy(trial.of[f], valid.of[f], subject.bytes[f]);
    }
    memset(trial.of[SS], 0, subject.bytes[SS]);
    for (size_t i = 0; i + 1 < size && i < subject.bytes[target]; i++) {
        trial.of[target][i] = (trial.of[target][i] & kept) ^ data[i + 1];
    }
    coins_seed(1);
    plugin_call(&subject, target == PK ? ENC : DEC, &trial);
    if (rejects && target == CT && !is_unchanged(CT) && is_unchanged(SS)) {
        fputs("finding: dec gives the true secret for a changed ciphertext\n", stderr);
        abort();
    }
    return 0;
}
