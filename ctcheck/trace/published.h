/* Recognises bytes of the public key, wherever the traced code stores them. */
#ifndef KEMBENCH_TRACE_PUBLISHED_H
#define KEMBENCH_TRACE_PUBLISHED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* So many equal bytes in a row are no accident. One lane of Keccak is as long. */
enum { WINDOW = 8 };

/* Whether the window at `bytes` is too varied to be padding, a mask or a small number. */
bool is_distinctive(const uint8_t *bytes);

/* The key must stay where it is. */
void publish(const uint8_t *pk, size_t length);

/* The window of the key that equals the one at `bytes`, or NULL. */
const uint8_t *find_published(const uint8_t *bytes);

#endif
