/* Ways of setting up a table on first use. */
#ifndef TOY_SET_UP_H
#define TOY_SET_UP_H

#include <pthread.h>
#include <stdbool.h>

#include "faults.h"

static volatile uint8_t ones[BYTES];

static void fill_table(void) {
    for (size_t i = 0; i < BYTES; i++) {
        ones[i] = (uint8_t)(PLANTED(SET_UP_COUNTS) ? ones[i] + 1 : 1);
    }
}

/* Returns 0 if the table is right. */
static uint8_t set_up(void) {
    static volatile bool is_set_up;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (PLANTED(SETS_UP_ONCE)) {
        pthread_once(&once, fill_table);
    } else if (PLANTED(SETS_UP_LAZILY) || PLANTED(SET_UP_COUNTS)) {
        if (!is_set_up) {
            fill_table();
            is_set_up = true;
        }
    } else if (PLANTED(SETS_FLAG_FIRST)) {
        if (!is_set_up) {
            is_set_up = true;
            fill_table();
        }
    } else {
        return 0;
    }
    return (ones[0] ^ 1) | (ones[BYTES - 1] ^ 1);
}

#endif
