/* Loading a plug-in and calling it. */
#ifndef KEMBENCH_PLUGIN_H
#define KEMBENCH_PLUGIN_H

#include "common/kernels.h"
#include "support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KEYPAIR, ENC, DEC, OPERATIONS } operation;
extern const char *const OPERATION_NAMES[OPERATIONS];

typedef enum { PK, SK, CT, SS, FIELDS } field;
extern const char *const FIELD_NAMES[FIELDS];

typedef struct {
    int (*keypair)(unsigned char *pk, unsigned char *sk);
    int (*enc)(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
    int (*dec)(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
    size_t bytes[FIELDS];
    const kembench_kernel *kernels;
    size_t kernel_count;
    uintptr_t base; /* where the library was loaded */
} plugin;

/* Takes eight arguments: the library, its three symbols, and the sizes of pk, sk, ct and ss. */
plugin plugin_load(arguments *args);

/* One buffer for each field. */
typedef struct {
    uint8_t *of[FIELDS];
} buffers;

/* Room after a buffer, so that a size stated too small does not corrupt the harness. */
enum { SPARE_BYTES = 1 << 16 };

buffers buffers_allocate(const size_t bytes[FIELDS], size_t spare);
void buffers_free(buffers *b);

static inline int plugin_call(const plugin *p, operation op, const buffers *b) {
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
