#include "multiply.h"

void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v) {
    for (int i = 0; i < BASE; i++) {
        uint16_t sum = 0;
        for (int j = 0; j < BASE; j++) {
            sum = (uint16_t)(sum + (uint32_t)h[i + j] * v[j]);
        }
        r[i] = sum;
    }
}
