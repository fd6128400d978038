#include "common/sha1.h"

#define NAME(suffix) sha1##suffix
#define WORD uint32_t
#define SWAP_BYTES __builtin_bswap32
#include "common/sha1_template.h"
#include "common/sha_padding.h"
