/* What differs between the layouts. */
#include "fips202.h"

#define KEYPAIR gen
#define ENC wrap
#define DEC unwrap
#define XOF shake256
#define RANDOM get_entropy

/* A generator of its own, in the file that calls it. */
void get_entropy(unsigned char *out, size_t length) {
    for (size_t i = 0; i < length; i++) {
        out[i] = 4;
    }
}
