// What the manifest says of the scheme's strength and formats.
#ifndef KEMBENCH_DECLARED_H
#define KEMBENCH_DECLARED_H

#include <cstddef>
#include <vector>

#include "packing.h"

struct ByteRange {
    size_t offset;
    size_t length;
};

struct Declared {
    size_t strength = 0; // in bits; 0 if none is claimed
    std::vector<ByteRange> public_in_sk;
    std::vector<Packing> packed_in_ct;
};

// Reads the file that kembench/stages/check/declared.py writes.
Declared read_declared();

#endif
