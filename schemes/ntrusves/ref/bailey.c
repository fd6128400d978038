/* Bailey, Coffin, Elbirt, Silverman and Woodbury: one rotation of a for each monomial. */
#include "rotations.h" /* kernel code */

size_t binary_multiply_add(poly *restrict c, const poly *restrict a, const binary *b) {
    _Alignas(64) uint16_t table[TABLE_LENGTH(0)];
    terms t;
    ct_wipe(&t, sizeof t);
    store_a(table, a);
    memcpy(t.degrees, b->degrees, sizeof b->degrees);
    add_terms(c, table, &t, D, false);
    ct_wipe(table, sizeof table);
    ct_wipe(&t, sizeof t);
    return D;
}
