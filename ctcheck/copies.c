#include "copies.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/valgrind.h>

#include "support.h"

enum { WORD = SHORTEST_COPY, MOST_COPIES = 1 << 14 };

/* Valgrind keeps the program's heap and libraries below its own code, which starts here. */
static const uintptr_t VALGRIND_START = 0x58000000;

typedef struct {
    uint64_t word; /* zero in a free slot */
    size_t offset;
} slot;

static const uint8_t *key;
static size_t key_length;
static slot *table; /* the word at each offset of the key */
static size_t slots;
static copy found[MOST_COPIES];
static size_t found_count;

static slot *slot_of(uint64_t word) {
    size_t i = (size_t)(word * 0x9E3779B97F4A7C15 >> 32) & (slots - 1);
    while (table[i].word != 0 && table[i].word != word) {
        i = (i + 1) & (slots - 1);
    }
    return &table[i];
}

/* A word such as padding, with few different bytes, could equal a secret by chance. */
static bool is_distinctive(const uint8_t *bytes) {
    int different = 0;
    for (size_t i = 0; i < WORD; i++) {
        different += memchr(bytes, bytes[i], i) == NULL;
    }
    return different > WORD / 2;
}

void copies_look_for(const uint8_t *pk, size_t length) {
    key = pk;
    key_length = length;
    slots = 1;
    while (slots < 4 * length) {
        slots *= 2;
    }
    free(table);
    table = (slot *)allocate(slots * sizeof *table);
    for (size_t offset = 0; offset + WORD <= length; offset++) {
        if (is_distinctive(pk + offset)) {
            uint64_t word;
            memcpy(&word, pk + offset, WORD);
            *slot_of(word) = (slot){word, offset};
        }
    }
}

/* Runs on the real CPU, where it is fast and may read any byte. It must not call the C library. */
static long search(long thread, uint8_t *begin, uint8_t *end) {
    (void)thread;
    uint8_t *at = begin + -(uintptr_t)begin % WORD;
    while (at + WORD <= end && found_count < MOST_COPIES) {
        const uint64_t word = *(const volatile uint64_t *)at;
        if (word == 0 || slot_of(word)->word == 0) {
            at += WORD;
            continue;
        }
        copy *c = &found[found_count++];
        c->address = at;
        c->begin = c->end = slot_of(word)->offset;
        while (c->address > begin && c->begin > 0 && c->address[-1] == key[c->begin - 1]) {
            c->address--;
            c->begin--;
        }
        while (at < end && c->end < key_length && *at == key[c->end]) {
            at++;
            c->end++;
        }
        at += -(uintptr_t)at % WORD;
    }
    return 0;
}

copies copies_find(uint8_t *stack_begin, uint8_t *stack_end) {
    static char *line;
    static size_t capacity;
    found_count = 0;
    if ((uintptr_t)stack_begin > VALGRIND_START) { /* a thread's stack is among the mappings */
        (void)VALGRIND_NON_SIMD_CALL2(search, stack_begin, stack_end);
    }
    FILE *mappings = open_file("/proc/self/maps", "r");
    while (getline(&line, &capacity, mappings) > 0) {
        char *rest;
        const uintptr_t begin = strtoull(line, &rest, 16);
        const uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (begin >= VALGRIND_START) {
            break;
        }
        if (strncmp(rest, " rw", 3) == 0) {
            (void)VALGRIND_NON_SIMD_CALL2(search, begin, end);
        }
    }
    fclose(mappings);
    return (copies){found, found_count};
}
