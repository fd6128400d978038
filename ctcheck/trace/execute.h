/* Runs a function on the real CPU, a block at a time, and shows an observer what it does. */
#ifndef KEMBENCH_TRACE_EXECUTE_H
#define KEMBENCH_TRACE_EXECUTE_H

#include "probes.h"

typedef struct {
    /* For a branch, the code goes where the returned value says. */
    uint64_t (*see)(leak_kind kind, const uint8_t *place, uint64_t value);
    void (*stored)(const uint8_t *place, uint8_t *memory, size_t length);
    /* These two take the place of randombytes and crypto_declassify. */
    void (*draw)(const uint8_t *place, uint8_t *memory, size_t length);
    void (*declassify)(const uint8_t *place, uint8_t *memory, size_t length);
} observer;

/* The observer may change these. */
extern registers traced;

/* Call it once, after the plug-in has run natively and has loaded all that it needs. */
void execute_start(void);

/* Returns the function's result, and adds to `instructions`. The observer may be NULL. */
int execute(int (*function)(void), const observer *watching, uint64_t *instructions);

/* From now on, an instruction of the traced code that faults is left out. */
void skip_faults(void);

/* The calls that are under way, innermost first. Returns their number. */
size_t current_calls(const uint8_t **places, size_t most);

/* A digest of them. */
uint64_t current_calls_digest(void);

/* Whether the traced code could read this byte. */
bool is_readable(const uint8_t *byte);

#endif
