// What only an encryption scheme has: lengths.
#include "guarded.h"
#include "suite.h"

namespace {

struct Crypted {
    int status;
    Bytes out;
    std::string damage;
};

// Calls encrypt or open with `room` bytes for the output, which may be at the input's address.
Crypted crypt(encrypt_function *function, Bytes in, const Bytes &key, size_t room, bool in_place) {
    Bytes initial = in_place ? in : Bytes();
    initial.resize(std::max(room, initial.size()));
    Guarded out(initial, 1, seed);
    unsigned long long length = 0;
    prepare(function == subject.open ? DEC : ENC, seed);
    const int status =
        function(out.data(), &length, in_place ? out.data() : in.data(), in.size(), key.data());
    Bytes written = out.contents();
    written.resize(status == 0 ? std::min<size_t>(length, room + 1) : 0);
    return {status, written, out.damage(room)};
}

size_t room_for_message(const Bytes &ct) {
    return std::max(subject.bytes[SS], subject.any_length ? ct.size() : 0);
}

TEST(Encryption, MessageLengths) {
    const size_t longest = subject.bytes[SS];
    summarise("0 to " + std::to_string(longest) + " bytes, in place too");
    const Values values = exchange(seed);
    // Every length at both ends, and a stride between them.
    for (size_t length = 0; length <= longest;
         length += length < 300 || length + 1000 > longest ? 1 : 701) {
        const Bytes m(values[SS].data(), values[SS].data() + length);
        for (const bool in_place : {false, true}) {
            const std::string what =
                "a message of " + std::to_string(length) + " bytes" + (in_place ? " in place" : "");
            const Crypted ct = crypt(subject.encrypt, m, values[PK], subject.bytes[CT],
                                     in_place && !subject.any_length);
            REQUIRE(ct.status == 0) << "enc refuses " << what;
            REQUIRE(ct.damage.empty()) << "enc " << ct.damage << " ct, for " << what;
            const Crypted back =
                crypt(subject.open, ct.out, values[SK], room_for_message(ct.out), in_place);
            REQUIRE(back.damage.empty()) << "dec " << back.damage << " m, for " << what;
            REQUIRE(back.status == 0 && back.out == m) << "dec does not recover " << what;
        }
    }
}

TEST(Encryption, WrongLengths) {
    summarise(
        subject.any_length
            ? "a shortened or extended ciphertext is refused"
            : "a message that is too long, and a shortened or extended ciphertext, are refused");
    const Values values = exchange(seed);
    for (const size_t excess : {1U, 256U, 65536U}) {
        if (subject.any_length) {
            break;
        }
        const Bytes m(subject.bytes[SS] + excess);
        const Crypted ct = crypt(subject.encrypt, m, values[PK], subject.bytes[CT] + excess, false);
        REQUIRE(ct.status != 0) << "enc accepts a message of " << m.size() << " bytes";
    }
    for (const size_t length : {size_t{0}, subject.bytes[CT] - 1, subject.bytes[CT] + 1}) {
        Bytes ct = values[CT];
        ct.resize(length);
        const Crypted back = crypt(subject.open, ct, values[SK], room_for_message(ct), false);
        REQUIRE(back.status != 0 || rejection == "none")
            << "dec accepts a ciphertext of " << length << " bytes";
        REQUIRE(back.damage.empty()) << "dec " << back.damage << " m";
    }
}

} // namespace
