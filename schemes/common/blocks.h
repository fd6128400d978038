/* Cuts the concatenation of two byte strings into the blocks of a hash function. */
#ifndef KEMBENCH_BLOCKS_H
#define KEMBENCH_BLOCKS_H

#include "common/bytes.h"

/* Sends a copy or fill to libc. For a length it can bound, gcc emits `rep`, which starts slowly. */
static inline size_t unbounded(size_t length) {
    __asm__("" : "+r"(length));
    return length;
}

/* Moves up to `room` bytes off the front of `from`, and returns their number. */
static inline size_t take_bytes(uint8_t *to, size_t room, byte_span *from) {
    const size_t length = from->length < room ? from->length : room;
    if (length > 0) {
        memcpy(to, from->bytes, unbounded(length));
        from->bytes += length;
        from->length -= length;
    }
    return length;
}

/* Fills a block off the front of a || b, then with zeros. Returns the number of bytes taken. */
static inline size_t take_block(uint8_t *block, size_t size, byte_span *a, byte_span *b) {
    size_t used = take_bytes(block, size, a);
    used += take_bytes(block + used, size - used, b);
    if (used < size) {
        memset(block + used, 0, unbounded(size - used));
    }
    return used;
}

#endif
