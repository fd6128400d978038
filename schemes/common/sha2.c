/* With BMI1 and BMI2 enabled the rounds compile to andn and rorx. */
#include "common/sha2.h"

#define NAME(suffix) sha256##suffix
#define WORD uint32_t
#define WORD_BITS 32
#define SWAP_BYTES __builtin_bswap32
#include "common/sha2_template.h"
#include "common/sha_padding.h"

#undef NAME
#undef WORD
#undef WORD_BITS
#undef SWAP_BYTES

#define NAME(suffix) sha512##suffix
#define WORD uint64_t
#define WORD_BITS 64
#define SWAP_BYTES __builtin_bswap64
#include "common/sha2_template.h"
#include "common/sha_padding.h"
