/* For `new --wrap`: how far a library with no header writes into pk, sk, ct and ss.
 *
 * usage: sizes LIBRARY KEYPAIR ENC
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PK, SK, CT, SS, PARTS, MOST_BYTES = 1 << 22, COINS_BYTES = 1024 };

/* A function that takes no coins ignores the last argument. */
typedef int keypair_function(uint8_t *, uint8_t *, const uint8_t *);
typedef int enc_function(uint8_t *, uint8_t *, const uint8_t *, const uint8_t *);

int randombytes(uint8_t *out, size_t length);

int randombytes(uint8_t *out, size_t length) {
    static uint64_t state = 1;
    for (size_t i = 0; i < length; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        out[i] = (uint8_t)(state >> 56);
    }
    return 0;
}

int main(int count, char **arguments) {
    static uint8_t buffers[PARTS][MOST_BYTES];
    void *library = count == 4 ? dlopen(arguments[1], RTLD_LAZY) : NULL;
    if (library == NULL) {
        return 1;
    }
    keypair_function *keypair = NULL;
    enc_function *enc = NULL;
    *(void **)&keypair = dlsym(library, arguments[2]);
    *(void **)&enc = dlsym(library, arguments[3]);
    if (keypair == NULL || enc == NULL) {
        return 1;
    }

    /* A last byte may equal one filling by chance, but hardly all three. */
    const uint8_t fillings[] = {0xA5, 0x5A, 0xC3};
    size_t sizes[PARTS] = {0};
    for (size_t trial = 0; trial < sizeof fillings; trial++) {
        uint8_t coins[COINS_BYTES];
        randombytes(coins, sizeof coins);
        memset(buffers, fillings[trial], sizeof buffers);
        keypair(buffers[PK], buffers[SK], coins);
        enc(buffers[CT], buffers[SS], buffers[PK], coins);
        for (int part = 0; part < PARTS; part++) {
            size_t end = MOST_BYTES;
            while (end > sizes[part] && buffers[part][end - 1] == fillings[trial]) {
                end--;
            }
            sizes[part] = end;
        }
    }
    printf("kembench_sizes %zu %zu %zu %zu\n", sizes[PK], sizes[SK], sizes[CT], sizes[SS]);
    return 0;
}
