#ifndef KEMBENCH_GUARDED_H
#define KEMBENCH_GUARDED_H

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "subject.h"

// A buffer at a chosen offset from a 64-byte boundary, between two canaries.
class Guarded {
  public:
    Guarded(const Bytes &contents, size_t offset, uint64_t pattern)
        : size_(contents.size()), memory_(size_ + 2 * CANARY + 72), start_(CANARY + offset) {
        for (size_t i = 0; i + 8 <= memory_.size(); i += 8) {
            const uint64_t word = next_random(&pattern);
            memcpy(&memory_[i], &word, 8);
        }
        std::copy(contents.begin(), contents.end(), data());
        before_ = memory_;
    }

    uint8_t *data() {
        return &memory_[start_];
    }

    [[nodiscard]] Bytes contents() const {
        return {&memory_[start_], &memory_[start_ + size_]};
    }

    // Describes the first changed byte outside the `writable` first bytes; empty if there is none.
    [[nodiscard]] std::string damage(size_t writable) const {
        const size_t end = start_ + writable;
        if (memcmp(memory_.data(), before_.data(), start_) == 0 &&
            memcmp(&memory_[end], &before_[end], memory_.size() - end) == 0) {
            return "";
        }
        for (size_t i = 0; i < memory_.size(); i++) {
            if (memory_[i] == before_[i] || (i >= start_ && i < start_ + writable)) {
                continue;
            }
            if (i < start_) {
                return "wrote " + std::to_string(start_ - i) + " bytes before the start of";
            }
            return (i < start_ + size_ ? "changed byte " : "wrote past the end, at byte ") +
                   std::to_string(i - start_) + " of";
        }
        return "";
    }

  private:
    static constexpr size_t CANARY = 4096;
    size_t size_;
    Bytes memory_;
    Bytes before_;
    size_t start_;
};

#endif
