/* Small helpers of every harness program. */
#ifndef KEMBENCH_SUPPORT_H
#define KEMBENCH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The status with which the harness itself gives up, as opposed to a plug-in crashing. */
enum { EXIT_HARNESS = 86 };

__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Tells the driver that main was reached. Until then, a crash is not the plug-in's. */
void announce_start(void);

/* Zeroed, 64-byte aligned, and exactly this long, so that memcheck sees an overrun. */
uint8_t *allocate(size_t bytes);

FILE *open_file(const char *path, const char *mode);
void close_file(FILE *file);

/* The command line, taken from left to right. */
typedef struct {
    char **next;
} arguments;

const char *take_text(arguments *args);
uint64_t take_number(arguments *args);

/* SplitMix64: for test inputs and orders, not for keys that matter. */
uint64_t next_random(uint64_t *state);

#ifdef __cplusplus
}
#endif

#endif
