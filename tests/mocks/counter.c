/* Preloaded, this stands in for the kernel's cycle counter, and can stop the monotonic clock.
 *
 *   MOCK_TIMER_HERTZ  the clock's nanoseconds become the ticks of a timer with this rate
 *   MOCK_DEAD_CPU     a CPU on which the counter stands still, as on an E-core
 *   MOCK_STOP_IN      a program in which the counter and the clock stop ...
 *   MOCK_STOP_AFTER   ... after this many readings
 *   MOCK_LOG          a file that gets the name of each process as it ends, and its CPU if pinned
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long (*real_syscall)(long, ...);
static ssize_t (*real_read)(int, void *, size_t);
static int (*real_clock)(clockid_t, struct timespec *);

static int event = -1;
static long timer_hertz;
static long dead_cpu;
static long readings_left = -1;

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text != NULL ? strtol(text, NULL, 10) : otherwise;
}

static bool is_named_by(const char *variable) {
    const char *name = getenv(variable);
    return name != NULL && strcmp(name, program_invocation_short_name) == 0;
}

__attribute__((constructor)) static void begin(void) {
    *(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
    *(void **)&real_read = dlsym(RTLD_NEXT, "read");
    *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
    timer_hertz = setting("MOCK_TIMER_HERTZ", 0);
    dead_cpu = setting("MOCK_DEAD_CPU", -1);
    if (is_named_by("MOCK_STOP_IN")) {
        readings_left = setting("MOCK_STOP_AFTER", 0);
    }
}

__attribute__((destructor)) static void end(void) {
    cpu_set_t cpus;
    const char *log = getenv("MOCK_LOG");
    if (log != NULL && sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        const int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
        dprintf(file, "%s %d\n", program_invocation_short_name,
                CPU_COUNT(&cpus) == 1 ? sched_getcpu() : -1);
    }
}

static bool has_stopped(void) {
    if (readings_left > 0) {
        readings_left--;
    }
    return readings_left == 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
long syscall(long number, ...) {
    if (number == SYS_perf_event_open) {
        event = open("/dev/null", O_RDONLY);
        return event;
    }
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) {
        words[i] = va_arg(list, long);
    }
    va_end(list);
    return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

ssize_t read(int file, void *buffer, size_t length) {
    static uint64_t count;
    static time_t epoch;
    if (file != event) {
        return real_read(file, buffer, length);
    }
    if (!has_stopped() && sched_getcpu() != dead_cpu) {
        struct timespec now;
        real_clock(CLOCK_MONOTONIC, &now);
        epoch = epoch != 0 ? epoch : now.tv_sec;
        const long ticks = 3 * ((now.tv_sec - epoch) * 1000000000 + now.tv_nsec);
        count = (uint64_t)ticks > count ? (uint64_t)ticks : count + 1;
    }
    memcpy(buffer, &count, sizeof count);
    return sizeof count;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    static struct timespec last;
    if (clock != CLOCK_MONOTONIC || event >= 0) {
        return real_clock(clock, time);
    }
    if (!has_stopped()) {
        real_clock(clock, &last);
    }
    if (timer_hertz != 0) {
        const long ticks = last.tv_sec * timer_hertz + last.tv_nsec * timer_hertz / 1000000000;
        last = (struct timespec){ticks / 1000000000, ticks % 1000000000};
    }
    *time = last;
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
