/* A stand-in for liboqs: ML-KEM-768 under its own name and another, and a KEM that is disabled. */
#include <stdbool.h>
#include <string.h>

#include "mlkem.h"

typedef struct {
    const char *name;
    const char *version;
    uint8_t level;
    bool is_cca;
    size_t lengths[4];
} kem;

static const char *const NAMES[] = {"Disabled-1", "ML-KEM-768", "Other-KEM-5"};
static const kem KEMS[] = {{"ML-KEM-768", "", 3, true, {PK_BYTES, SK_BYTES, CT_BYTES, SS_BYTES}},
                           {"Other-KEM-5", "", 5, true, {PK_BYTES, SK_BYTES, CT_BYTES, SS_BYTES}}};
static void (*generator)(uint8_t *, size_t);
static bool is_initialised;

void OQS_init(void) {
    is_initialised = true;
}

const char *OQS_version(void) {
    return "9.8.7";
}

int OQS_KEM_alg_count(void) {
    return 3;
}

const char *OQS_KEM_alg_identifier(size_t number) {
    return NAMES[number];
}

const kem *OQS_KEM_new(const char *name) {
    for (size_t i = 0; is_initialised && i < 2; i++) {
        if (strcmp(name, KEMS[i].name) == 0) {
            return &KEMS[i];
        }
    }
    return NULL;
}

void OQS_randombytes_custom_algorithm(void (*function)(uint8_t *, size_t)) {
    generator = function;
}

int OQS_KEM_keypair(const kem *which, uint8_t *pk, uint8_t *sk) {
    uint8_t coins[SEED_BYTES];
    generator(coins, sizeof coins);
    return which == NULL ? -1 : mlkem_keypair(pk, sk, coins);
}

int OQS_KEM_encaps(const kem *which, uint8_t *ct, uint8_t *ss, const uint8_t *pk) {
    uint8_t coins[SS_BYTES];
    generator(coins, sizeof coins);
    return which == NULL ? -1 : mlkem_enc(ct, ss, pk, coins);
}

int OQS_KEM_decaps(const kem *which, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return which == NULL ? -1 : mlkem_dec(ss, ct, sk);
}
