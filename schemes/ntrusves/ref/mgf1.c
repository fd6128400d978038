/* The time depends on the length of Z. */
#include "mgf1.h"

#include "common/blocks.h"
#include "common/ct.h"

#ifdef PARAM_HASH_SHA1
#include "common/sha1.h"
#define HASH sha1
#else
#include "common/sha2.h"
#define HASH sha256
#endif

void mgf1(uint8_t *out, size_t length, const mgf1_seed *Z, uint32_t counter) {
    uint8_t last[HASH_BYTES];
    for (size_t done = 0; done < length; done += HASH_BYTES) {
        const uint32_t big_endian = __builtin_bswap32(counter++);
        const size_t wanted = length - done;
        HASH(wanted < HASH_BYTES ? last : out + done, (byte_span){Z->bytes, Z->length},
             (byte_span){(const uint8_t *)&big_endian, sizeof big_endian});
        if (wanted < HASH_BYTES) {
            memcpy(out + done, last, unbounded(wanted));
            ct_wipe(last, sizeof last);
        }
    }
}
