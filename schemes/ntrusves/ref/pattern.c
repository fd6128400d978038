/* Buchmann, Döring and Lindner's pattern multiplication, Algorithms 1 and 2: neighbours are paired
 * whatever their distance, and only the patterns that occur are computed.
 *
 * A pattern that occurs once is not stored: its two monomials take the same two additions. The
 * others are all stored before any is used, so that c is summed in registers in one pass. */
#include "rotations.h" /* kernel code */

/* If p lengths each occur twice, they take 4 p degrees and span 2 (1 + ... + p) < N < 32 * 33. */
enum {
    PAIRS = D / 2,
    FIT_IN_N = N <= 20 * 21   ? 19
               : N <= 26 * 27 ? 25
                              : 31,
    MAX_PATTERNS = D / 4 < FIT_IN_N ? D / 4 : FIT_IN_N,
};

_Static_assert(TABLE_LENGTH(MAX_PATTERNS) <= UINT16_MAX && PAIRS <= UINT8_MAX, "d is too large");

typedef struct {
    terms t;
    uint16_t lengths[MAX_PATTERNS + 1]; /* those that occur more than once */
    uint8_t occurrences[N], slots[N];   /* by length; slot 0 is none */
} plan;

/* Algorithm 1, from the highest degree down. Lengths come at random, so no branch asks for them. */
static size_t find_lengths(plan *p, const uint16_t degrees[D]) {
    size_t patterns = 0;
    for (size_t i = D; i >= 2; i -= 2) {
        const uint16_t length = (uint16_t)(degrees[i - 1] - degrees[i - 2]);
        p->lengths[patterns] = length;
        patterns += ++p->occurrences[length] == 2;
    }
    return patterns;
}

static size_t list_terms(plan *p, const uint16_t degrees[D]) {
    size_t count = 0;
    for (size_t i = D; i >= 2; i -= 2) {
        const size_t slot = p->slots[degrees[i - 1] - degrees[i - 2]];
        const size_t alone = slot == 0;
        p->t.origins[count] = (uint16_t)(PATTERN_AT(slot) & (alone - 1));
        p->t.degrees[count] = degrees[i - 1];
        p->t.degrees[count + 1] = degrees[i - 2]; /* overwritten, unless the pattern is alone */
        count += 1 + alone;
    }
    p->t.degrees[count] = degrees[0];
    return count + D % 2;
}

size_t binary_multiply_add(poly *restrict c, const poly *restrict a, const binary *b) {
    _Alignas(64) uint16_t table[TABLE_LENGTH(MAX_PATTERNS)];
    plan p;
    ct_wipe(&p, sizeof p);
    store_a(table, a);
    const size_t patterns = find_lengths(&p, b->degrees);
    for (size_t slot = 1; slot <= patterns; slot++) {
        p.slots[p.lengths[slot - 1]] = (uint8_t)slot;
        store_pattern(table + PATTERN_AT(slot), table, table + p.lengths[slot - 1]);
    }
    const size_t count = list_terms(&p, b->degrees);
    add_terms(c, table, &p.t, count, true);
    ct_wipe(table, TABLE_LENGTH(patterns) * sizeof *table);
    ct_wipe(&p, sizeof p);
    return patterns + count;
}
