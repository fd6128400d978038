/* Lets a test read the probes of an encoded instruction, with registers that it has made up. */
#include "../../ctcheck/trace/probes.h"

#include <string.h>

/* Returns the number of probes, or -1. `state` need not be aligned. */
int read_probes(const uint8_t *code, const void *state, int *kinds, uint64_t *values);
int read_probes(const uint8_t *code, const void *state, int *kinds, uint64_t *values) {
    instruction in;
    registers r;
    probe probes[MOST_PROBES + 1];
    memcpy(&r, state, offsetof(registers, offset) + sizeof r.offset);
    if (!decode(&in, code)) {
        return -1;
    }
    size_t count = probes_of(&in, probes);
    count += comparison_probe(&in, &probes[count]);
    for (size_t i = 0; i < count; i++) {
        kinds[i] = (int)probes[i].kind;
        values[i] = probe_value(&probes[i], &r);
    }
    return (int)count;
}

/* Returns the length of the copy, or -1. */
int copy_of(const uint8_t *code, uint8_t *out);
int copy_of(const uint8_t *code, uint8_t *out) {
    instruction in;
    return decode(&in, code) ? (int)(copy_instruction(out, &in, (uint64_t *)out) - out) : -1;
}
