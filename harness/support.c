#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    _Exit(EXIT_HARNESS);
}

void announce_start(void) {
    fputs("kembench started\n", stderr);
}

uint8_t *allocate(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, 64, bytes > 0 ? bytes : 1) != 0) {
        die("cannot allocate %zu bytes", bytes);
    }
    return memset(memory, 0, bytes);
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (file == NULL) {
        die("cannot open %s: %s", path, strerror(errno));
    }
    return file;
}

void close_file(FILE *file) {
    const int failed = ferror(file);
    if (fclose(file) != 0 || failed) {
        die("cannot write the results: %s", strerror(errno));
    }
}

const char *take_text(arguments *args) {
    if (*args->next == NULL) {
        die("too few arguments; this program is run by kembench");
    }
    return *args->next++;
}

uint64_t take_number(arguments *args) {
    const char *text = take_text(args);
    char *end = NULL;
    const uint64_t value = strtoull(text, &end, 10);
    if (end == text || *end != '\0') {
        die("not a number: %s", text);
    }
    return value;
}

uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}
