/* One sponge at a time. */
#include "common/keccak.h"

#include "common/ct.h"
#include "common/keccak_sponge.h"

void keccak_finish(keccak_sponge *sponge, keccak_state *state) {
    do {
        keccak_absorb(sponge, state->words, 1);
        keccak_f1600(state);
    } while (!sponge->padded || !keccak_squeeze(sponge, (const uint8_t *)state->words));
    ct_wipe(state, sizeof *state);
}

void keccak_run_one(keccak_job job) {
    keccak_sponge sponge;
    keccak_state state;
    keccak_start(&sponge, state.words, 1, &job);
    keccak_finish(&sponge, &state);
}
