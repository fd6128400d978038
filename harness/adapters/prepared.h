/* What an adapter exports besides the three operations. */
#ifndef KEMBENCH_PREPARED_H
#define KEMBENCH_PREPARED_H

#include <stddef.h>

/* Called once, with the handle of the plug-in's library. Returns what went wrong, or NULL. */
typedef const char *kembench_start_function(void *library);

/* A key that the library parses or expands before use. The caller supplies `bytes` of room. */
typedef struct {
    size_t bytes;
    int (*parse)(void *room, const unsigned char *key); /* NULL if the key is used as bytes */
    void (*release)(void *room);
} kembench_key_object;

typedef struct {
    kembench_key_object pk;
    kembench_key_object sk;
    int (*enc)(unsigned char *ct, unsigned char *ss, void *pk_room);
    int (*dec)(unsigned char *ss, const unsigned char *ct, void *sk_room);
} kembench_prepared_keys;

#endif
