// The bounds of modular.h on every 16-bit input, and the bit fields at every width.
#include <array>
#include <gtest/gtest.h>
#include <random>
#include <vector>

#include "common/fields.h"
#include "common/modular.h"
#include "common/simd/lanes.h"
#if LANES > 1
#include "common/simd/fields.h"
#endif

namespace {

const int16_t MODULI[] = {769, 3329, 3457, 7681, 12289};

int64_t modulo(int64_t x, int64_t q) {
    return (x % q + q) % q;
}

int16_t last_lane(lanes x) {
    std::array<int16_t, LANES> values;
    lanes_store_unaligned(values.data(), x);
    return values.back();
}

#define EXPECT_VECTOR(vector, scalar) ASSERT_EQ(last_lane(vector), scalar)

TEST(Modular, ReduceAndMultiplyKeepTheirBounds) {
    for (const int16_t q : MODULI) {
        const auto barrett = static_cast<int16_t>(BARRETT(q));
        const auto w = static_cast<int16_t>(q / 2);
        const auto companion = static_cast<int16_t>(static_cast<unsigned>(w) * INVERSE_MOD_R(q));
        ASSERT_LT(REDUCED_BOUND(q), q);
        for (int i = INT16_MIN; i <= INT16_MAX; i++) {
            const auto x = static_cast<int16_t>(i);
            const int16_t reduced = mod_reduce(x, q, barrett);
            const int16_t product = mod_multiply(x, w, companion, q);
            ASSERT_LE(std::abs(reduced), REDUCED_BOUND(q));
            ASSERT_EQ(mod_nonnegative(reduced, q), modulo(x, q));
            ASSERT_LE(std::abs(product), PRODUCT_BOUND(q));
            ASSERT_EQ(modulo(int64_t{product} * 65536 - int64_t{x} * w, q), 0);
            EXPECT_VECTOR(lanes_mod_reduce(splat(x), q, barrett), reduced);
            EXPECT_VECTOR(lanes_mod_multiply(splat(x), splat(w), splat(companion), q), product);
            EXPECT_VECTOR(lanes_mod_nonnegative(splat(reduced), q), modulo(x, q));
        }
    }
}

TEST(Modular, CompressionIsExact) {
    for (const int16_t q : MODULI) {
        for (int d = 1; 1 << d < q; d++) {
            const int32_t factor = COMPRESS_FACTOR(d, q);
            for (int i = INT16_MIN; i <= INT16_MAX; i++) {
                const int64_t exact = ((modulo(i, q) << d) + q / 2) / q % (1 << d);
                ASSERT_EQ(mod_compress(static_cast<int16_t>(i), d, q, factor), exact)
                    << q << " " << d;
                EXPECT_VECTOR(lanes_mod_compress(splat(i), d, q, factor), exact);
            }
            for (int y = 0; y < 1 << d; y++) {
                const int exact = (2 * y * q + (1 << d)) / (2 << d);
                ASSERT_EQ(mod_decompress(static_cast<int16_t>(y), d, q), exact);
                EXPECT_VECTOR(lanes_mod_decompress(splat(y), d, q), exact);
            }
        }
    }
}

#ifdef KEMBENCH_SIMD_NEON_H
TEST(Modular, BarrettMultiplicationKeepsItsBound) {
    std::mt19937 random(2);
    for (const int16_t q : MODULI) {
        for (const int w : {-(q / 2), -1, 0, q / 2, static_cast<int>(random() % 384)}) {
            const lanes ratio = splat(BARRETT_RATIO(w, q));
            for (int x = INT16_MIN; x <= INT16_MAX; x++) {
                const int product = last_lane(barrett_multiply(splat(x), splat(w), ratio, q));
                ASSERT_LE(std::abs(product), q / 2 + 1 + std::abs(x) * q / 65536);
                ASSERT_EQ(modulo(product - x * w, q), 0);
            }
        }
    }
}
#endif

TEST(Fields, EveryWidth) {
    constexpr int COUNT = 256;
    std::mt19937 random(1);
    for (int d = 1; d <= 14; d++) {
        const int size = COUNT / 8 * d;
        std::vector<int16_t> values(COUNT);
        std::vector<uint8_t> expected(static_cast<size_t>(size));
        for (size_t bit = 0; bit < 8 * expected.size(); bit++) {
            const auto set = static_cast<int>(random() & 1);
            int16_t &value = values[bit / static_cast<size_t>(d)];
            value = static_cast<int16_t>(value | set << bit % static_cast<size_t>(d));
            expected[bit / 8] |= static_cast<uint8_t>(set << bit % 8);
        }
        std::vector<uint8_t> packed(expected.size());
        std::vector<int16_t> unpacked(COUNT);
        for (int i = 0; i < COUNT; i += 8) {
            fields_pack8(packed.data() + i / 8 * d, values.data() + i, d);
            fields_unpack8(unpacked.data() + i, expected.data() + i / 8 * d, d);
        }
        ASSERT_EQ(packed, expected) << d;
        ASSERT_EQ(unpacked, values) << d;
#if LANES > 1
        packed.assign(packed.size(), 0xFF);
        unpacked.assign(COUNT, -1);
        for (int i = 0; i < COUNT; i += LANES) {
            lanes_pack(packed.data(), i / 8 * d, size, d, lanes_load_unaligned(values.data() + i));
            lanes_store_unaligned(unpacked.data() + i,
                                  lanes_unpack(expected.data(), i / 8 * d, size, d));
        }
        ASSERT_EQ(packed, expected) << d;
        ASSERT_EQ(unpacked, values) << d;
#endif
    }
}

} // namespace
