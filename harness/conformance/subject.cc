#include "subject.h"

#include <algorithm>
#include <alloca.h>

#include "counter.h"
#include "guarded.h"
#include "witness.h"

extern "C" {
#include "common/loader.h"
}

plugin subject;
plugin reference;
uint64_t seed;
uint64_t allowance_ms;
std::string rejection;
std::string folder;

namespace {

thread_local struct {
    operation op;
    uint64_t generator;
    uint64_t word;
    size_t inverted;
    uint8_t mask;
    size_t drawn[OPERATIONS];
} stream;

__attribute__((noinline)) int call_lower(size_t depth, operation op, const buffers &b) {
    const void *gap = alloca(depth + 1);
    __asm__ volatile("" : : "r"(gap) : "memory");
    return plugin_call(&subject, op, &b);
}

} // namespace

int randombytes(uint8_t *out, size_t length) {
    size_t &position = stream.drawn[stream.op];
    for (size_t i = 0; i < length; i++, position++) {
        stream.word = position % 8 == 0 ? next_random(&stream.generator) : stream.word >> 8;
        out[i] =
            static_cast<uint8_t>(stream.word ^ (position == stream.inverted ? stream.mask : 0));
    }
    return 0;
}

void crypto_declassify(const void * /*value*/, unsigned long long /*length*/) {
}

Cases::Cases(size_t least, size_t most, uint64_t parts_of_allowance)
    : least_(std::min(least, most)), most_(most),
      end_(nanoseconds() + allowance_ms * 1000000 / parts_of_allowance) {
}

bool Cases::include(size_t i) {
    done_ = i;
    return i < least_ || (i < most_ && nanoseconds() < end_);
}

size_t Cases::done() const {
    return done_;
}

std::string Cases::count() const {
    const std::string all = std::to_string(most_);
    return done_ == most_ ? all : "in the time allowed, " + std::to_string(done_) + " of " + all;
}

void prepare(operation op, Coins coins) {
    uint64_t start = coins.stream * OPERATIONS + op;
    stream.op = op;
    stream.generator = next_random(&start);
    stream.inverted = coins.inverted;
    stream.mask = coins.mask;
    stream.drawn[op] = 0;
    note_operation(OPERATION_NAMES[op]);
}

size_t drawn(operation op) {
    return stream.drawn[op];
}

bool is_replayable() {
    return drawn(KEYPAIR) > 0 && drawn(ENC) > 0;
}

int call_plain(operation op, Values &values, Coins coins, const plugin &callee) {
    const buffers b = {
        {values[PK].data(), values[SK].data(), values[CT].data(), values[SS].data()}};
    prepare(op, coins);
    return plugin_call(&callee, op, &b);
}

Outcome call(operation op, Values &values, Coins coins, size_t offset) {
    std::vector<Guarded> guarded;
    guarded.reserve(FIELDS);
    buffers b{};
    for (size_t f = 0; f < FIELDS; f++) {
        b.of[f] = guarded.emplace_back(values[f], offset, coins.stream + f).data();
    }
    prepare(op, coins);
    Outcome outcome;
    outcome.status = call_lower(offset % 4 * 16, op, b);
    for (size_t f = 0; f < FIELDS; f++) {
        const auto describe = [&](const std::string &what) {
            return what.empty() ? what
                                : std::string(OPERATION_NAMES[op]) + " " + what + " " + name(f);
        };
        if (outcome.damage.empty()) {
            outcome.damage = describe(guarded[f].damage(subject.bytes[f]));
        }
        if ((WRITES[op] >> f & 1) != 0) {
            values[f] = guarded[f].contents();
        } else if (outcome.input_damage.empty() && guarded[f].contents() != values[f]) {
            outcome.input_damage = describe(guarded[f].damage(0));
        }
    }
    return outcome;
}

Values filled(uint8_t byte) {
    Values values;
    for (size_t f = 0; f < FIELDS; f++) {
        values[f].assign(subject.bytes[f], byte);
    }
    return values;
}

Values exchange(uint64_t coins, size_t offset, uint8_t prefill) {
    Values values = filled(prefill);
    call(KEYPAIR, values, coins, offset);
    call(ENC, values, coins, offset);
    return values;
}

Bytes decapsulate(Values values, size_t offset) {
    values[SS].assign(subject.bytes[SS], 0);
    call(DEC, values, seed, offset);
    return values[SS];
}

Values damaged(Values values) {
    values[CT][values[CT].size() / 2] ^= 1;
    return values;
}

std::string name(size_t f) {
    return field_name(&subject, static_cast<field>(f));
}

std::string first_difference(const Bytes &a, const Bytes &b) {
    return "byte " + std::to_string(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
}

// The encoding is unknown, so the coefficients come in every width from 2 to 16 bits.
Hostile hostile(size_t kind, size_t length) {
    if (kind < 2) {
        return {kind == 0 ? "zeros" : "ones", Bytes(length, kind == 0 ? 0x00 : 0xFF)};
    }
    Bytes bytes(length);
    const size_t width = 16 - (kind - 2) / 3;
    if (kind >= 2 + 3 * 15) {
        uint64_t random = seed + kind;
        std::generate(bytes.begin(), bytes.end(),
                      [&] { return static_cast<uint8_t>(next_random(&random)); });
        return {"random bytes", bytes};
    }
    const uint32_t half = 1U << (width - 1);
    const std::array<uint32_t, 2> shapes[] = {
        {half, half}, {half - 1, half - 1}, {0, 2 * half - 1}};
    const std::array<uint32_t, 2> &pair = shapes[(kind - 2) % 3];
    for (size_t bit = 0; bit < 8 * length; bit++) {
        bytes[bit / 8] |=
            static_cast<uint8_t>((pair[bit / width % 2] >> bit % width & 1) << bit % 8);
    }
    return {std::to_string(width) + "-bit coefficients " + std::to_string(pair[0]) + ", " +
                std::to_string(pair[1]) + ", ...",
            bytes};
}
