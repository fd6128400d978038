// The plug-in under test, and the ways of calling it.
#ifndef KEMBENCH_SUBJECT_H
#define KEMBENCH_SUBJECT_H

#include <array>
#include <cstdint>
#include <new>
#include <string>
#include <vector>

#include "plugin.h"

// Buffers are aligned unless a test moves them, so that a need for alignment fails that test alone.
template <typename T>
struct Aligned {
    using value_type = T;
    static constexpr std::align_val_t BOUNDARY{64};

    static T *allocate(size_t count) {
        return static_cast<T *>(::operator new(count * sizeof(T), BOUNDARY));
    }
    static void deallocate(T *memory, size_t /*count*/) {
        ::operator delete(memory, BOUNDARY);
    }
    bool operator==(Aligned /*other*/) const {
        return true;
    }
    bool operator!=(Aligned /*other*/) const {
        return false;
    }
};

using Bytes = std::vector<uint8_t, Aligned<uint8_t>>;
using Values = std::array<Bytes, FIELDS>;

extern plugin subject;
extern plugin reference; // loaded for the differential run alone
extern uint64_t seed;
extern uint64_t allowance_ms; // of which each test takes a share
extern std::string rejection; // the declared kind
extern std::string folder;    // shared with the driver

// Counts a test's cases, and ends them early when the plug-in is slow.
class Cases {
  public:
    Cases(size_t least, size_t most, uint64_t parts_of_allowance = 20);
    [[nodiscard]] bool include(size_t i);
    [[nodiscard]] size_t done() const;
    [[nodiscard]] std::string count() const;

  private:
    size_t least_;
    size_t most_;
    uint64_t end_;
    size_t done_ = 0;
};

// Each thread has coins of its own: a stream of bytes, however the requests divide it.
struct Coins {
    Coins(uint64_t seed_of_stream, size_t byte_to_invert = SIZE_MAX, uint8_t bits_to_invert = 0xFF)
        : stream(seed_of_stream), inverted(byte_to_invert), mask(bits_to_invert) {
    }
    uint64_t stream;
    size_t inverted;
    uint8_t mask;
};

// Starts the coins of an operation, and notes that it is running.
void prepare(operation op, Coins coins);

// The bytes that this thread's last such operation drew.
size_t drawn(operation op);

// After keypair and enc: code with a generator of its own cannot be asked to repeat itself.
bool is_replayable();

// Calls one operation on `values` where they lie.
int call_plain(operation op, Values &values, Coins coins, const plugin &callee = subject);

struct Outcome {
    int status = 0;
    std::string damage;       // to a canary
    std::string input_damage; // to an input
};

// Calls one operation on copies of `values` between canaries, and copies its outputs back. The
// offset moves the buffers, and the stack too.
Outcome call(operation op, Values &values, Coins coins, size_t offset = 0);

Values filled(uint8_t byte);

// Keys, a ciphertext and the sender's secret.
Values exchange(uint64_t coins, size_t offset = 0, uint8_t prefill = 0);
Bytes decapsulate(Values values, size_t offset = 0);
Values damaged(Values values);

std::string name(size_t f);
std::string first_difference(const Bytes &a, const Bytes &b);

// Bytes that no honest party would send, in order of importance.
struct Hostile {
    std::string description;
    Bytes bytes;
};
constexpr size_t HOSTILE_KINDS = 56;
Hostile hostile(size_t kind, size_t length);

#endif
