/* The single permutation. With BMI1 and BMI2 enabled it compiles to andn and rorx. */
#include "common/keccak_f1600.h"

typedef uint64_t lane;
#define ROTATE(x, n) (((x) << (n)) | ((x) >> (64 - (n))))
#define SPLAT(word) (word)

/* Pinning the parities makes each further row one xor from memory. */
#ifdef __x86_64__
#define KEEP_IN_REGISTERS(c) "+r"((c)[0]), "+r"((c)[1]), "+r"((c)[2]), "+r"((c)[3]), "+r"((c)[4])
#else
#define KEEP_IN_REGISTERS(c)
#endif

#include "common/keccak_rounds.h"

NEVER_INLINE void keccak_f1600(keccak_state *state) {
    keccak_rounds(state->words);
}
