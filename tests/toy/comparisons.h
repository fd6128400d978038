/* Faults in comparing two ciphertexts, and in choosing between two secrets. */
#ifndef TOY_COMPARISONS_H
#define TOY_COMPARISONS_H

#include "common/ct.h"
#include "common/keccak.h"
#include "faults.h"

static void hash_of(uint8_t *out, const uint8_t *key, size_t key_length, const uint8_t *ct) {
    keccak_run_one(
        (keccak_job){SHAKE256, 0, {{key, key_length}, {ct, CT_BYTES}}, out, BYTES, NULL});
}

/* 0xFF if they differ. */
static uint8_t compare(const uint8_t *ct, const uint8_t *again) {
    uint8_t ored = 0;
    uint8_t xored = 0;
    for (size_t i = 0; i < CT_BYTES; i++) {
        ored |= ct[i] ^ again[i];
        xored ^= ct[i] ^ again[i];
    }
    if (PLANTED(MASK_IS_DIFFERENCE)) {
        return (uint8_t)-ored;
    }
    if (PLANTED(DIFFERENCES_CANCEL)) {
        return xored != 0 ? 0xFF : 0;
    }
    if (PLANTED(COMPARES_AS_STRINGS)) {
        return strncmp((const char *)ct, (const char *)again, CT_BYTES) != 0 ? 0xFF : 0;
    }
    return ct_differ(ct, PLANTED(COMPARES_WITH_ITSELF) ? ct : again,
                     CT_BYTES - PLANTED(IGNORES_LAST_BYTE));
}

/* Replaces `secret` by the rejection secret where `invalid` is set. */
static void reject(uint8_t *secret, const uint8_t *ct, const uint8_t *sk, uint8_t invalid) {
    uint8_t z[BYTES];
    uint8_t rejection[BYTES];
    memcpy(z, PLANTED(HASHES_UNREPLACED_KEY) ? secret : sk, BYTES);
    if (PLANTED(MISREADS_REJECTION_KEY)) {
        memset(z, 0, BYTES);
    }
    hash_of(rejection, z, BYTES + PLANTED(HASHES_PAST_BUFFER), ct);
    if (PLANTED(CONSTANT_REJECTION)) {
        memcpy(rejection, sk, BYTES);
    }
    if (PLANTED(HALF_CONSTANT_REJECTION)) {
        memcpy(rejection, sk, BYTES / 2);
    }
    rejection[9] ^= PLANTED(OTHER_REJECTION_SECRET) ? 0xFF : 0;
    rejection[4] |= PLANTED(MARKS_REJECTION) ? 0x80 : 0;
    if (PLANTED(SWAPS_MOVE_ARGUMENTS)) {
        ct_move(secret, rejection, invalid & 1, BYTES);
        return;
    }
    ct_move(secret, rejection, BYTES - PLANTED(MOVES_ALL_BUT_ONE_BYTE),
            PLANTED(REJECTS_ONE_BIT_A_BYTE) ? invalid & 1 : invalid);
}

#endif
