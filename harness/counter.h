/* The counter that all timing reads. */
#ifndef KEMBENCH_COUNTER_H
#define KEMBENCH_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pins the process to one CPU, which is among those in KEMBENCH_CPUS if that lists any. Selects
 * "cycles" (core cycles in user mode, from perf_event_open), "tsc" (x86), "cntvct" (Arm) or "clock"
 * (nanoseconds). "task-clock" is the kernel's software event, read as cycles are. Dies if this
 * machine lacks the counter. */
void counter_open(const char *name);

/* Dies if the counter has stopped or run backwards. */
uint64_t counter_read(void);

/* Call it after the last reading. Dies unless the counter still runs. */
void counter_confirm(void);

/* The callback runs before the process dies of its counter. */
void counter_on_failure(void (*callback)(void));

/* What a pair of readings adds to the time between them: the mean of the middle half. */
double counter_overhead(void);

/* The monotonic clock. */
uint64_t nanoseconds(void);

#ifdef __cplusplus
}
#endif

#endif
