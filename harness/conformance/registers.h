// Whether a function preserves what this machine's calling convention tells it to.
#ifndef KEMBENCH_REGISTERS_H
#define KEMBENCH_REGISTERS_H

#include <array>
#include <cstdint>

using Call = std::array<uintptr_t, 6>; // a function, and its arguments

// What is watched, in words. It is null on a machine whose convention is not known here.
extern const char *const SAVED_REGISTERS;

// Makes the call with random values in those registers. Names the first that changed, or is empty.
const char *clobbered_by(const Call &call, uint64_t seed);

#endif
