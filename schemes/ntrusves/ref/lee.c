/* Lee, Kim, Song and Park's sliding window: every pattern up to the length WINDOW is stored, and
 * neighbours that close are added as one term. */
#include "rotations.h" /* kernel code */

enum { WINDOW = 5 };

/* From the highest degree down. Pairs come at random, so no branch asks for them. */
static size_t find_patterns(terms *t, const uint16_t degrees[D]) {
    size_t count = 0;
    size_t taken = 0; /* whether this degree is the lower one of a pair */
    for (size_t i = D - 1; i > 0; i--) {
        const size_t length = (size_t)degrees[i] - degrees[i - 1];
        const size_t pair = length <= WINDOW;
        t->origins[count] = (uint16_t)(PATTERN_AT(length) & (0 - pair));
        t->degrees[count] = degrees[i];
        count += taken ^ 1;
        taken = pair & ~taken;
    }
    t->origins[count] = 0;
    t->degrees[count] = degrees[0];
    return count + (taken ^ 1);
}

size_t binary_multiply_add(poly *restrict c, const poly *restrict a, const binary *b) {
    _Alignas(64) uint16_t table[TABLE_LENGTH(WINDOW)];
    terms t;
    ct_wipe(&t, sizeof t);
    store_a(table, a);
    const size_t count = find_patterns(&t, b->degrees);
    for (size_t length = 1; length <= WINDOW; length++) {
        store_pattern(table + PATTERN_AT(length), table, table + length);
    }
    add_terms(c, table, &t, count, true);
    ct_wipe(table, sizeof table);
    ct_wipe(&t, sizeof t);
    return WINDOW + count;
}
