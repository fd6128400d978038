// Runs of residues in a string of bits, and how to find them from samples alone.
#ifndef KEMBENCH_PACKING_H
#define KEMBENCH_PACKING_H

#include <string>
#include <vector>

#include "subject.h"

// `count` adjacent fields of `width` bits. In little-endian order the bits of a byte, and those of
// a field, are counted from the lowest; in big-endian order from the highest.
struct Packing {
    size_t first_bit;
    size_t count;
    unsigned width;
    uint64_t modulus;
    bool big_endian;
    bool is_signed; // centred residues in two's complement
    // As AVX2 code packs: the string is read down each of 16 columns of 16-bit words in turn.
    bool interleaved = false;

    // The byte, among `length`, in which field i starts.
    [[nodiscard]] size_t byte_of(size_t i, size_t length) const;
    [[nodiscard]] int64_t get(const Bytes &bytes, size_t i) const;
    void set(Bytes &bytes, size_t i, int64_t value) const;
    [[nodiscard]] bool fits(int64_t value) const;
    [[nodiscard]] std::string description() const;
};

// The runs whose fields stay below some bound in every sample, the clearest first. The modulus of
// each is the least that the samples allow.
std::vector<Packing> learn_packings(const std::vector<Bytes> &samples);

// That modulus, and the primes and powers near it that so many samples cannot rule out.
std::vector<uint64_t> plausible_moduli(const Packing &learnt, size_t samples);

#endif
