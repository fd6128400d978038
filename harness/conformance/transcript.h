// All that the plug-in computes from one seed.
#ifndef KEMBENCH_TRANSCRIPT_H
#define KEMBENCH_TRANSCRIPT_H

#include <algorithm>
#include <string>

#include "subject.h"

// The keys, the ciphertext and the secret, and what dec makes of that and of a damaged ciphertext.
struct Transcript {
    Values sent;
    Bytes received;
    Bytes rejected;

    [[nodiscard]] std::string difference(const Transcript &other) const {
        for (size_t f = 0; f < FIELDS; f++) {
            if (sent[f] != other.sent[f]) {
                return name(f);
            }
        }
        return received != other.received   ? "the result of dec"
               : rejected != other.rejected ? "the rejection secret"
                                            : "";
    }
};

// Works in `values`, so that successive keys can share their addresses.
template <typename Before>
Transcript transcribe(Values &values, uint64_t coins, Before before) {
    Transcript transcript;
    const auto run = [&](operation op) {
        if (op == DEC) {
            std::fill(values[SS].begin(), values[SS].end(), 0);
        }
        before();
        return call_plain(op, values, coins);
    };
    run(KEYPAIR);
    run(ENC);
    transcript.sent = values;
    run(DEC);
    transcript.received = values[SS];
    values[CT][values[CT].size() / 2] ^= 1;
    transcript.rejected = run(DEC) == 0 ? values[SS] : Bytes();
    return transcript;
}

inline Transcript transcribe(uint64_t coins) {
    Values values = filled(0);
    return transcribe(values, coins, [] {});
}

#endif
