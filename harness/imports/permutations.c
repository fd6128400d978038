/* Our permutations on other code's states, which have no room for our scratch words. */
#include <string.h>

#include "common/keccak_f1600.h"

void our_keccak(void *words) {
    keccak_state state;
    memcpy(state.words, words, sizeof state.words / 2);
    keccak_f1600(&state);
    memcpy(words, state.words, sizeof state.words / 2);
}

#ifdef __AVX2__
void our_keccak_x4(void *words) {
    keccak_state_x4 state;
    memcpy(state.words, words, sizeof state.words / 2);
    keccak_f1600_x4(&state);
    memcpy(words, state.words, sizeof state.words / 2);
}
#endif
