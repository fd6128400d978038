#include "counter.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

/* A timer may show one value to several readings. This many take 10 microseconds or more, and a
 * timer that coarse fails its calibration. Cycles must advance with every reading. */
enum { TIMER_REPEATS = 2000 };

static uint64_t (*reader)(void);
static int perf_event;
static const char *counter_name;
static int pinned_cpu;
static uint64_t last_reading;
static unsigned repeats;
static unsigned allowed_repeats = TIMER_REPEATS;
static void (*on_failure)(void);

__attribute__((noreturn)) static void fail(const char *how) {
    if (on_failure != NULL) {
        on_failure();
    }
    die("the counter '%s' %s on CPU %d", counter_name, how, sched_getcpu());
}

uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t read_perf_event(void) {
    uint64_t count = 0;
    if (read(perf_event, &count, sizeof count) != (ssize_t)sizeof count) {
        fail("was taken away by the kernel");
    }
    return count;
}

static void open_perf_event(uint32_t type, uint64_t config) {
    /* Pinned, so that it counts all the time or fails, and is never multiplexed. */
    struct perf_event_attr event = {.type = type,
                                    .size = sizeof event,
                                    .config = config,
                                    .pinned = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    /* Each kind of core has counters of its own. Naming the CPU makes the kernel take that kind's,
     * where it would else take those of the first kind, which stand still on the others. */
    perf_event = (int)syscall(SYS_perf_event_open, &event, 0, pinned_cpu, -1, 0);
    if (perf_event < 0) {
        die("perf_event_open: %s", strerror(errno));
    }
    reader = read_perf_event;
}

#ifdef __x86_64__
/* The fences keep the timed code between the readings; cpuid would trap in a virtual machine. */
static uint64_t read_tsc(void) {
    uint32_t low;
    uint32_t high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined __aarch64__
/* The generic timer, which every process may read. */
static uint64_t read_cntvct(void) {
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
}
#endif

/* Moves to one of the CPUs in a list such as "0,1,4". */
static void move_to(const char *list) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (const char *next = list; *next != '\0';) {
        char *end = NULL;
        const size_t cpu = strtoul(next, &end, 10);
        if (end == next) {
            die("not a list of CPUs: %s", list);
        }
        CPU_SET(cpu, &cpus);
        next = *end == ',' ? end + 1 : end;
    }
    if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) {
        die("cannot move the process to the CPUs %s: %s", list, strerror(errno));
    }
}

static void pin(void) {
    const char *one_kind = getenv("KEMBENCH_CPUS");
    if (one_kind != NULL && *one_kind != '\0') {
        move_to(one_kind);
    }
    cpu_set_t one;
    CPU_ZERO(&one);
    pinned_cpu = sched_getcpu();
    if (pinned_cpu >= 0) {
        CPU_SET((size_t)pinned_cpu, &one);
    }
    if (sched_setaffinity(0, sizeof one, &one) != 0) {
        die("cannot pin the process to one CPU: %s", strerror(errno));
    }
}

void counter_open(const char *name) {
    pin();
    counter_name = name;
    if (strcmp(name, "cycles") == 0) {
        open_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
        allowed_repeats = 0;
    } else if (strcmp(name, "task-clock") == 0) {
        open_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    } else if (strcmp(name, "clock") == 0) {
        reader = nanoseconds;
#ifdef __x86_64__
    } else if (strcmp(name, "tsc") == 0) {
        reader = read_tsc;
#elif defined __aarch64__
    } else if (strcmp(name, "cntvct") == 0) {
        reader = read_cntvct;
#endif
    } else {
        die("this machine has no counter named %s", name);
    }
}

uint64_t counter_read(void) {
    const uint64_t reading = reader();
    /* Without a branch, which a coarse timer would make unpredictable within the timed span. */
    repeats = (repeats + 1) & -(unsigned)(reading == last_reading);
    if (repeats > allowed_repeats) {
        fail("stopped");
    }
    if (reading < last_reading) {
        fail("ran backwards");
    }
    last_reading = reading;
    return reading;
}

void counter_confirm(void) {
    const uint64_t first = counter_read();
    while (counter_read() == first) {
    }
}

void counter_on_failure(void (*callback)(void)) {
    on_failure = callback;
}

static int compare(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a;
    const uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

double counter_overhead(void) {
    enum { TRIALS = 2000, MIDDLE = TRIALS / 2 };
    uint64_t times[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        const uint64_t start = counter_read();
        times[i] = counter_read() - start;
    }
    qsort(times, TRIALS, sizeof times[0], compare);
    uint64_t sum = 0;
    for (int i = 0; i < MIDDLE; i++) {
        sum += times[MIDDLE / 2 + i];
    }
    return (double)sum / (double)MIDDLE;
}
