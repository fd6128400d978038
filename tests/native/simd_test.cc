// The vector vocabulary of this build's back end, against plain arithmetic on each lane.
#include <array>
#include <gtest/gtest.h>
#include <random>

#include "common/simd/lanes.h"

namespace {

using Values = std::array<int16_t, LANES>;
using Words = std::array<uint64_t, SLICE_WORDS>;

constexpr int TRIALS = 2000;
constexpr int16_t Q = 3457;

// Half of the values lie at the ends of the range, or around 0.
Values draw(std::mt19937 &random) {
    const int16_t edges[] = {INT16_MIN, INT16_MIN + 1, -1, 0, 1, INT16_MAX};
    Values values;
    for (int16_t &value : values) {
        value = random() % 2 == 0 ? edges[random() % 6] : static_cast<int16_t>(random());
    }
    return values;
}

lanes in(const Values &values) {
    return lanes_load_unaligned(values.data());
}

Values out(lanes x) {
    Values values;
    lanes_store_unaligned(values.data(), x);
    return values;
}

// Lane i of `vector` must be the low 16 bits of `scalar`.
#define ASSERT_LANES(vector, scalar)                                                               \
    for (size_t i = 0; i < LANES; i++) {                                                           \
        ASSERT_EQ(out(vector)[i], static_cast<int16_t>(scalar)) << "lane " << i;                   \
    }

TEST(Lanes, ArithmeticAndMasks) {
    std::mt19937 random(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        const Values a = draw(random);
        const Values b = draw(random);
        const int bits = trial % 16;
        ASSERT_LANES(lanes_add(in(a), in(b)), a[i] + b[i]);
        ASSERT_LANES(lanes_sub(in(a), in(b)), a[i] - b[i]);
        ASSERT_LANES(lanes_low(in(a), in(b)), a[i] * b[i]);
        ASSERT_LANES(lanes_high(in(a), in(b)), a[i] * b[i] >> 16);
        ASSERT_LANES(lanes_and(in(a), in(b)), a[i] & b[i]);
        ASSERT_LANES(lanes_xor(in(a), in(b)), a[i] ^ b[i]);
        ASSERT_LANES(lanes_shift_left(in(a), bits), a[i] * (1 << bits));
        ASSERT_LANES(lanes_shift_right(in(a), bits), (a[i] & 0xFFFF) >> bits);
        ASSERT_LANES(lanes_negative(in(a)), a[i] < 0 ? -1 : 0);
        ASSERT_LANES(lanes_less(in(a), in(b)), a[i] < b[i] ? -1 : 0);
        ASSERT_LANES(lanes_min(in(a), in(b)), std::min(a[i], b[i]));
        ASSERT_LANES(lanes_max(in(a), in(b)), std::max(a[i], b[i]));
        ASSERT_LANES(lanes_select(lanes_negative(in(a)), in(b), splat(7)), a[i] < 0 ? b[i] : 7);
    }
}

TEST(Lanes, ModularArithmetic) {
    constexpr int32_t Q_INVERSE = INVERSE_MOD_R(Q);
    constexpr int32_t FACTOR = COMPRESS_FACTOR(10, Q);
    std::mt19937 random(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        const Values a = draw(random);
        const Values w = out(lanes_mod_reduce(in(draw(random)), Q, BARRETT(Q)));
        const Values companion = out(lanes_low(in(w), splat(Q_INVERSE)));
        const Values y = out(lanes_and(in(a), splat(1023)));
        ASSERT_LANES(lanes_mod_reduce(in(a), Q, BARRETT(Q)), mod_reduce(a[i], Q, BARRETT(Q)));
        ASSERT_LANES(lanes_mod_nonnegative(in(w), Q), (w[i] + Q) % Q);
        ASSERT_LANES(lanes_mod_multiply(in(a), in(w), in(companion), Q),
                     mod_divide_by_r(a[i] * w[i], Q, Q_INVERSE));
        ASSERT_LANES(lanes_mod_compress(in(a), 10, Q, FACTOR), mod_compress(a[i], 10, Q, FACTOR));
        ASSERT_LANES(lanes_mod_decompress(in(y), 10, Q), mod_decompress(y[i], 10, Q));

        const lanes left[] = {in(y), in(w), in(a)};
        const lanes right[] = {in(w), in(y), in(a)};
        ASSERT_LANES(lanes_mod_convolve(left + 2, right, 2, Q, Q_INVERSE),
                     mod_divide_by_r(a[i] * w[i] + w[i] * y[i], Q, Q_INVERSE));
        ASSERT_LANES(lanes_mod_convolve(left + 2, right, 3, Q, Q_INVERSE),
                     mod_divide_by_r(a[i] * w[i] + w[i] * y[i] + y[i] * a[i], Q, Q_INVERSE));
    }
}

TEST(Lanes, AcrossTheLanes) {
    std::mt19937 random(3);
    ASSERT_LANES(lanes_index(), i);
    for (int trial = 0; trial < TRIALS; trial++) {
        const Values a = draw(random);
        std::array<int, LANES> sums;
        int total = 0;
        bool all_nonzero = true;
        for (size_t i = 0; i < LANES; i++) {
            total += a[i];
            sums[i] = total;
            all_nonzero = all_nonzero && a[i] != 0;
        }
        ASSERT_LANES(lanes_reverse(in(a)), a[LANES - 1 - i]);
        ASSERT_LANES(lanes_running_sum(in(a)), sums[i]);
        ASSERT_LANES(lanes_last(in(a)), a.back());
        ASSERT_EQ(lanes_sum(in(a)), static_cast<int16_t>(total));
        ASSERT_EQ(lanes_all_nonzero(in(a)), all_nonzero);
    }
}

TEST(Lanes, LoadsAndStores) {
    std::mt19937 random(4);
    const Values a = draw(random);
    const Values b = draw(random);
    alignas(lanes) int16_t aligned[LANES];
    lanes_store(aligned, in(a));
    ASSERT_LANES(lanes_load(aligned), a[i]);

    int16_t zipped[2 * LANES];
    uint8_t bytes[LANES];
    lanes_store_zipped(zipped, in(a), in(b));
    for (size_t i = 0; i < LANES; i++) {
        ASSERT_EQ(zipped[2 * i], a[i]);
        ASSERT_EQ(zipped[2 * i + 1], b[i]);
        bytes[i] = static_cast<uint8_t>(255 - 9 * i);
    }
    ASSERT_LANES(lanes_load_bytes(bytes), bytes[i]);
}

Words words_of(slice x) {
    Words words;
    memcpy(words.data(), &x, sizeof x);
    return words;
}

// A position outside the string gives no bit.
slice one_bit(int position) {
    Words words{};
    if (0 <= position && position < 64 * SLICE_WORDS) {
        words[static_cast<size_t>(position % SLICE_WORDS)] = uint64_t{1} << position / SLICE_WORDS;
    }
    slice x;
    memcpy(&x, words.data(), sizeof x);
    return x;
}

TEST(Slices, EveryPosition) {
    for (int position = 0; position < 64 * SLICE_WORDS; position++) {
        const slice x = one_bit(position);
        ASSERT_EQ(words_of(slice_down(x)), words_of(one_bit(position - 1)));
        ASSERT_EQ(words_of(slice_up(x)), words_of(one_bit(position + 1)));
        for (size_t i = 0; i < SLICE_WORDS; i++) {
            ASSERT_EQ(words_of(slice_first(x))[i], position == 0 ? UINT64_MAX : 0);
            ASSERT_EQ(words_of(slice_negative(x))[i], words_of(x)[i] >> 63 != 0 ? UINT64_MAX : 0);
        }
    }
}

} // namespace
