/* Approach 1 in Table 2 of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI": two encapsulations. */
#include "transform/round3.h" /* kernel code */

ASSERT_ENCAPSULATIONS(2);

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    keypair_from_two_draws(pk, sk);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    round3_enc(ct, ss, pk, 2);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    round3_dec(ss, ct, sk, 2);
    return 0;
}
