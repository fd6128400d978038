#include "key_checks.h"

#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

enum { HONEST_KEYS = 8, PLACES = 24, PATTERNS = 3, CHANGES = PLACES * PATTERNS };

/* Leaves a key and its ciphertext in `data`. */
static bool accepts_honest_keys(const plugin *subject, const buffers *data) {
    for (size_t key = 0; key < HONEST_KEYS; key++) {
        if (plugin_round_trip(subject, data) != NULL) {
            return false;
        }
        uint8_t *damaged = &data->of[CT][key * subject->bytes[CT] / HONEST_KEYS];
        *damaged ^= 1;
        const int status = plugin_call(subject, DEC, data);
        *damaged ^= 1;
        if (status != 0) {
            return false;
        }
    }
    return true;
}

/* Overwrites one or two secret bytes. The places differ modulo 3, as packed fields do. */
static bool refuses_change(const plugin *subject, const buffers *data, const uint8_t *is_public,
                           size_t change) {
    static const struct {
        uint8_t value;
        size_t length;
    } patterns[PATTERNS] = {{0xFF, 1}, {0xFF, 2}, {0x00, 2}};
    const size_t length = subject->bytes[SK];
    const size_t place = change / PATTERNS;
    size_t secret = 0;
    for (size_t i = 0; i < length; i++) {
        secret += !is_public[i];
    }
    const size_t first = place * secret / PLACES / 3 * 3 + place % 3;
    buffers changed = *data;
    changed.of[SK] = allocate(length);
    memcpy(changed.of[SK], data->of[SK], length);
    for (size_t i = 0, number = 0; i < length; number += !is_public[i], i++) {
        if (!is_public[i] && number >= first &&
            number < first + patterns[change % PATTERNS].length) {
            changed.of[SK][i] = patterns[change % PATTERNS].value;
        }
    }
    const int status = plugin_call(subject, DEC, &changed);
    free(changed.of[SK]);
    return status != 0;
}

bool key_checks_cover(const plugin *subject, const buffers *data, const uint8_t *is_public) {
    bool is_refused[CHANGES];
    bool refuses_any = false;
    if (!accepts_honest_keys(subject, data)) {
        return false;
    }
    CALLGRIND_DUMP_STATS_AT("honest");
    for (size_t change = 0; change < CHANGES; change++) {
        is_refused[change] = refuses_change(subject, data, is_public, change);
        refuses_any |= is_refused[change];
    }
    if (!refuses_any) {
        return false;
    }
    CALLGRIND_ZERO_STATS;
    for (size_t change = 0; change < CHANGES; change++) {
        if (!is_refused[change]) {
            (void)refuses_change(subject, data, is_public, change);
        }
    }
    CALLGRIND_DUMP_STATS_AT("accepted");
    for (size_t change = 0; change < CHANGES; change++) {
        if (is_refused[change]) {
            (void)refuses_change(subject, data, is_public, change);
        }
    }
    CALLGRIND_DUMP_STATS_AT("refused");
    return true;
}
