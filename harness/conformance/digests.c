#include "digests.h"

#include "common/keccak.h"
#include "common/sha2.h"

void common_digests(uint8_t out[DIGESTS_BYTES], const uint8_t *a, size_t a_length, const uint8_t *b,
                    size_t b_length) {
    const byte_span first = {a, a_length};
    const byte_span second = {b, b_length};
    sha256(out, first, second);
    sha512(out + 32, first, second);
    out += 32 + 64;
    const keccak_function functions[] = {SHA3_256, SHA3_512, SHAKE128, SHAKE256};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        const size_t length = functions[i] == SHA3_256 ? 32 : 64;
        keccak_run_one((keccak_job){
            .function = functions[i], .in = {first, second}, .out = out, .out_length = length});
        out += length;
    }
}
