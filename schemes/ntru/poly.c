/* The operations that take one or two passes over the coefficients. */
#include "poly.h"

#include "common/ct.h"
#include "vector.h"

static ALWAYS_INLINE vec centred(vec x) {
    return ((x + Q / 2) & (Q - 1)) - Q / 2;
}

void poly_add(poly *r, const poly *a, const poly *b) {
    for (int i = 0; i < POLY_LENGTH; i += WIDTH) {
        vec_store(r->c + i, vec_load(a->c + i) + vec_load(b->c + i));
    }
}

void poly_subtract(poly *r, const poly *a, const poly *b) {
    for (int i = 0; i < POLY_LENGTH; i += WIDTH) {
        vec_store(r->c + i, vec_load(a->c + i) - vec_load(b->c + i));
    }
}

void poly_triple(poly *r, const poly *a) {
    for (int i = 0; i < POLY_LENGTH; i += WIDTH) {
        vec_store(r->c + i, vec_load(a->c + i) * 3);
    }
}

void poly_times_x_minus_1(poly *restrict r, const poly *restrict a) {
    r->c[0] = (uint16_t)(a->c[N - 1] - a->c[0]);
    for (int i = 1; i < N; i += WIDTH) {
        vec_store(r->c + i, vec_load(a->c + i - 1) - vec_load(a->c + i));
    }
    poly_truncate(r, N);
}

void poly_mod_phi(poly *a) {
    const vec last = vec_splat(a->c[N - 1]);
    for (int i = 0; i < N; i += WIDTH) {
        vec_store(a->c + i, vec_load(a->c + i) - last);
    }
    poly_truncate(a, N);
}

void poly_mod3(poly *a) {
    for (int i = 0; i < N; i += WIDTH) {
        vec_store(a->c + i, vec_mod3(centred(vec_load(a->c + i))));
    }
}

void poly_mod3_phi(poly *a) {
    const vec last = centred(vec_splat(a->c[N - 1]));
    for (int i = 0; i < N; i += WIDTH) {
        vec_store(a->c + i, vec_mod3(centred(vec_load(a->c + i)) - last));
    }
    poly_truncate(a, N);
}

uint16_t poly_sum(const poly *a) {
    vec sum = vec_splat(0);
    for (int i = 0; i < N; i += WIDTH) {
        sum += vec_load(a->c + i);
    }
    return vec_sum(sum);
}

uint16_t poly_count_odd(const poly *a) {
    vec count = vec_splat(0);
    for (int i = 0; i < N; i += WIDTH) {
        count += vec_load(a->c + i) & 1;
    }
    return vec_sum(count);
}

uint16_t poly_count_large(const poly *a) {
    vec count = vec_splat(0);
    for (int i = 0; i < N; i += WIDTH) {
        const vec plus_one = (vec_load(a->c + i) + 1) & (Q - 1);
        count += (plus_one + (Q - 3)) >> LOG_Q; /* carries from 3 on */
    }
    return vec_sum(count);
}

/* Adding s Phi makes m(1) = 0 modulo 3, so that x - 1 divides exactly: -t is the running sum,
 * which stays within 2 n. Modulo 3, 1/n = n. */
void poly_lift(poly *r, const poly *m) {
    const vec s = vec_mod3(vec_splat(-(N % 3) * poly_sum(m)));
    vec before = vec_splat(0);
    for (int i = 0; i < N; i += WIDTH) {
        const vec term = vec_load(m->c + i) + s;
        const vec local = vec_running_sum(term);
        const vec sum = before + local;
        vec_store(r->c + i, vec_mod3(sum) - vec_mod3(sum - term));
        before += vec_last(local);
    }
    poly_truncate(r, N);
}

void poly_plus(poly *v, int parity) {
    vec correlation = vec_splat(0);
    for (int i = 0; i < N; i += WIDTH) {
        correlation += vec_load(v->c + i) * vec_load(v->c + i + 1);
    }
    const vec negative = vec_splat((int)ct_barrier(vec_sum(correlation) >> 15U));
    for (int i = 0; i < N; i += WIDTH) {
        const vec flip = vec_count_from(i + parity + 1) & negative;
        vec_store(v->c + i, (vec_load(v->c + i) ^ -flip) + flip);
    }
}

void poly_sample_iid(poly *r, const uint8_t bytes[IID_BYTES + SAMPLE_SLACK]) {
    for (int i = 0; i < IID_BYTES; i += WIDTH) {
        vec_store(r->c + i, vec_mod3(vec_load_bytes(bytes + i)));
    }
    poly_truncate(r, N - 1);
}

/* Algorithm 5: in each nibble, the two low bits minus the two high ones. */
void poly_sample_cbd(poly *r, const uint8_t bytes[CBD_BYTES + SAMPLE_SLACK]) {
    for (int i = 0; i < CBD_BYTES; i += WIDTH) {
        const vec bits = vec_load_bytes(bytes + i);
        const vec pairs = (bits & 0x55) + (bits >> 1 & 0x55);
        vec_store_zipped(r->c + 2 * i, vec_mod3((pairs & 3) - (pairs >> 2 & 3)),
                         vec_mod3((pairs >> 4 & 3) - (pairs >> 6)));
    }
    poly_truncate(r, N - 1);
}
