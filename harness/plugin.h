/* Loading a plug-in and calling it. */
#ifndef KEMBENCH_PLUGIN_H
#define KEMBENCH_PLUGIN_H

#include <stdbool.h>

#include "adapters/prepared.h"
#include "common/kernels.h"
#include "support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KEYPAIR, ENC, DEC, OPERATIONS } operation;
extern const char *const OPERATION_NAMES[OPERATIONS];

/* For an encryption scheme, SS is a message of the greatest length. */
typedef enum { PK, SK, CT, SS, FIELDS } field;

typedef int encrypt_function(unsigned char *out, unsigned long long *out_length,
                             const unsigned char *in, unsigned long long in_length,
                             const unsigned char *key);

/* Either enc and dec are set, or encrypt and open. */
typedef struct {
    int (*keypair)(unsigned char *pk, unsigned char *sk);
    int (*enc)(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
    int (*dec)(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
    encrypt_function *encrypt;
    encrypt_function *open;
    /* As in SUPERCOP: no message is too long, encrypt need not work in place, and open may write
     * as many bytes as the ciphertext has. */
    bool any_length;
    size_t bytes[FIELDS];
    const kembench_prepared_keys *prepared; /* NULL if it takes both keys as bytes only */
    const kembench_kernel *kernels;
    size_t kernel_count;
    uintptr_t base; /* where the library was loaded */
} plugin;

/* Takes nine arguments: the kind, the library, its three symbols, and the four sizes. Before them
 * may come "adapter" and a second library, through which the first is then called. */
plugin plugin_load(arguments *args);

const char *field_name(const plugin *p, field f);

/* One buffer for each field. */
typedef struct {
    uint8_t *of[FIELDS];
} buffers;

/* Room after a buffer, so that a size stated too small does not corrupt the harness. */
enum { SPARE_BYTES = 1 << 16 };

buffers buffers_allocate(const size_t bytes[FIELDS], size_t spare);
void buffers_free(buffers *b);

/* An encryption scheme is measured and checked as the KEM that encrypts a random message.
 * The status is WRONG_LENGTH if it reports success with another length than the manifest's. */
enum { WRONG_LENGTH = 1 << 30 };
int encryption_as_kem(const plugin *p, operation op, const buffers *b);

static inline int plugin_call(const plugin *p, operation op, const buffers *b) {
    if (p->encrypt != NULL && op != KEYPAIR) {
        return encryption_as_kem(p, op, b);
    }
    switch (op) {
    case KEYPAIR:
        return p->keypair(b->of[PK], b->of[SK]);
    case ENC:
        return p->enc(b->of[CT], b->of[SS], b->of[PK]);
    default:
        return p->dec(b->of[SS], b->of[CT], b->of[SK]);
    }
}

/* The fields that each operation reads and writes, as bit sets. */
extern const unsigned READS[OPERATIONS];
extern const unsigned WRITES[OPERATIONS];

/* Runs the three operations in turn. Returns what went wrong, or NULL. */
const char *plugin_round_trip(const plugin *p, const buffers *b);

/* The number of integers that a kernel's load takes. */
size_t kernel_operand_count(const kembench_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
