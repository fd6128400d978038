// What a stranger can compute with a key of their own, into which they copy the victim's public
// parts. A match is a demonstration, so the test rests on no guess about the scheme.
#include <optional>

#include "key_parts.h"
#include "suite.h"

namespace {

// Nothing if dec returns an error.
std::optional<Bytes> answer(const Bytes &sk, const Bytes &ct) {
    Values values = {Bytes(), sk, ct, Bytes(subject.bytes[SS])};
    if (call_plain(DEC, values, seed) != 0) {
        return std::nullopt;
    }
    return values[SS];
}

TEST(Rejection, SecretRejection) {
    SKIP_UNLESS(rejection != "none", "the scheme does not claim to reject");
    const Values victim = exchange(seed);
    const Bytes &sk = victim[SK];
    const Bytes invalid = damaged(victim)[CT];
    const std::optional<Bytes> secret = answer(sk, invalid);
    SKIP_UNLESS(secret, "dec rejects with an error");
    const KeyParts parts(victim);
    const Bytes forged = parts.forged_key();
    note_circumstance("with the secret parts of another key in sk");
    const std::optional<Bytes> guess = answer(forged, invalid);
    SKIP_UNLESS(guess, "dec refuses a key whose secret parts are another's; public_in_sk in the "
                       "manifest can say which parts are public");
    REQUIRE(guess != secret) << "the rejection secret stays the same when every secret byte of sk "
                                "is replaced, so anyone can compute it from pk";

    // A hash of the decrypted message seems to depend on the key, but an attacker can choose a
    // ciphertext whose message does not. One such ciphertext may be valid, as zero is in NTRU.
    bool all_guessed = true;
    for (const int last : {0x01, 0x02, 0x55, 0x80}) {
        Bytes ct(subject.bytes[CT]);
        ct.back() = static_cast<uint8_t>(last);
        note_circumstance("with zeros in all but the last byte of ct");
        const std::optional<Bytes> theirs = answer(sk, ct);
        all_guessed = all_guessed && theirs && answer(forged, ct) == theirs;
    }
    REQUIRE(!all_guessed)
        << "with zeros in all but the last byte of ct, the rejection secret stays "
           "the same when every secret byte of sk is replaced, so anyone can "
           "compute it from pk";
    summarise("the rejection secret depends on the " + std::to_string(parts.secret_of(sk).size()) +
              " bytes of sk that are not known to be public");
}

} // namespace
