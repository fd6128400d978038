/* IGF-MGF1 and the blinding polynomial generation methods, with secret branches and indices. */
#include "sparse.h"

enum { BUFFER_DIGESTS = PARAM_MIN_OUT > 0 ? CEILING(PARAM_MIN_OUT, HASH_BYTES) : 1 };

typedef struct {
    const mgf1_seed *Z;
    uint32_t counter;
    size_t used, filled;
    uint8_t stream[BUFFER_DIGESTS * HASH_BYTES];
} igf;

static void igf_fill(igf *s, uint32_t digests) {
    s->used = 0;
    s->filled = digests * HASH_BYTES;
    mgf1(s->stream, s->filled, s->Z, s->counter);
    s->counter += digests;
}

static void igf_start(igf *s, const mgf1_seed *Z) {
    s->Z = Z;
    s->counter = 0;
    igf_fill(s, BUFFER_DIGESTS);
}

static uint32_t igf_next(igf *s) {
    for (;;) {
        if (s->used == s->filled) {
            igf_fill(s, 1);
        }
        uint32_t value = 0;
        for (size_t i = 0; i < IGF_WORD_BYTES; i++) {
            value = value << 8 | s->stream[s->used++];
        }
        value &= IGF_MASK;
        if (value < IGF_LIMIT) {
            return value % N;
        }
    }
}

/* Returns whether the index is new. */
static bool insert(bits *set, uint32_t index) {
    const uint64_t bit = (uint64_t)1 << index % 64;
    const bool absent = (set->words[index / 64] & bit) == 0;
    set->words[index / 64] |= bit;
    return absent;
}

static void draw(bits *set, uint16_t *indices, size_t weight, igf *s) {
    *set = (bits){{0}};
    for (size_t count = 0; count < weight;) {
        const uint32_t index = igf_next(s);
        if (indices != NULL) {
            indices[count] = (uint16_t)index;
        }
        count += insert(set, index);
    }
}

/* Empties a set of D bits. */
static void list_degrees(binary *b, bits *set) {
    size_t count = 0;
    for (size_t i = 0; i < CEILING(N, 64); i++) {
        for (uint64_t word = set->words[i]; word != 0; word &= word - 1) {
            b->degrees[count++] = (uint16_t)(64 * i + (size_t)__builtin_ctzll(word));
        }
    }
    ct_wipe(set, sizeof *set);
}

void sparse_generate(sparse *r, uint16_t *indices, const mgf1_seed *Z) {
    igf s;
    bits set;
    igf_start(&s, Z);
    for (size_t j = 0; j < FACTORS; j++) {
        draw(&set, indices != NULL ? indices + j * D : NULL, D, &s);
        list_degrees(&r->f[j], &set);
    }
    ct_wipe(&s, sizeof s);
}

void generate_g(bits *g, const mgf1_seed *Z) {
    igf s;
    igf_start(&s, Z);
    draw(g, NULL, DG, &s);
    ct_wipe(&s, sizeof s);
}

bool sparse_from_indices(sparse *r, const uint16_t indices[FACTORS * D]) {
    bool valid = true;
    for (size_t j = 0; j < FACTORS; j++) {
        bits set = {{0}};
        for (size_t i = j * D; i < (j + 1) * D; i++) {
            valid &= indices[i] < N && insert(&set, indices[i]);
        }
        list_degrees(&r->f[j], &set);
    }
    return valid;
}
