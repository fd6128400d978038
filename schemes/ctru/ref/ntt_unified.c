/* The unified NTT: with a = sum of x^j a_j(x^alpha), one 256-point transform of each a_j. */
#include "ref/ntt.h" /* kernel code */

_Static_assert(LAST_RADIX == 1, "the unified NTT has 128 residues");

static void forward_256(int16_t part[256]) {
    ntt_forward(part, 256);
}

static void inverse_256(int16_t part[256]) {
    ntt_inverse(part, 256);
}

static ALWAYS_INLINE void each_part(poly *r, const poly *a, void transform(int16_t[256])) {
    int16_t part[256];
    for (int j = 0; j < ALPHA; j++) {
        for (int i = 0; i < 256; i++) {
            part[i] = a->c[ALPHA * i + j];
        }
        transform(part);
        for (int i = 0; i < 256; i++) {
            r->c[ALPHA * i + j] = part[i];
        }
    }
    ct_wipe(part, sizeof part);
}

void poly_ntt(poly *r, const poly *a) {
    each_part(r, a, forward_256);
}

void poly_inverse_ntt(poly *r, poly *a) {
    each_part(r, a, inverse_256);
}
