/* Start-up code, and the system calls that newlib needs, through Arm's semihosting. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_READ = 6, SYS_GET_CMDLINE = 0x15, SYS_EXIT = 0x20 };
enum { APPLICATION_EXIT = 0x20026, MAX_FILES = 4, ARGUMENTS = 2 };

extern char board_heap[], board_heap_end[];
int main(int argc, char **argv);

static uintptr_t handles[MAX_FILES]; /* the host's, by file descriptor */

static int host(int request, uintptr_t a, uintptr_t b, uintptr_t c) {
    uintptr_t block[] = {a, b, c};
    register int r0 __asm__("r0") = request;
    register uintptr_t *r1 __asm__("r1") = block;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name):
 * newlib chose these names. */

/* Both requests answer with the number of bytes that they left undone. */
int _read(int file, void *bytes, size_t length) {
    return (int)length - host(SYS_READ, handles[file], (uintptr_t)bytes, length);
}

int _write(int file, const void *bytes, size_t length) {
    return (int)length - host(SYS_WRITE, handles[file], (uintptr_t)bytes, length);
}

void _exit(int status) {
    for (;;) {
        host(SYS_EXIT, APPLICATION_EXIT, (uintptr_t)status, 0);
    }
}

int dup2(int from, int to) {
    handles[to] = handles[from];
    return to;
}

int dup(int from) {
    return dup2(from, MAX_FILES - 1);
}

void *_sbrk(ptrdiff_t more) {
    static char *end = board_heap;
    if (more > board_heap_end - end) {
        die("the board is out of memory");
    }
    end += more;
    return end - more;
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    *memory = memalign(alignment, bytes);
    return *memory == NULL ? ENOMEM : 0;
}

/* There are no files to seek, describe or close, and no other process. */
#define UNSUPPORTED(name)                                                                          \
    int name(void) {                                                                               \
        errno = ENOSYS;                                                                            \
        return -1;                                                                                 \
    }
UNSUPPORTED(_close)
UNSUPPORTED(_fstat)
UNSUPPORTED(_getpid)
UNSUPPORTED(_isatty)
UNSUPPORTED(_kill)
UNSUPPORTED(_lseek)

/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

static void fault(void) {
    static const char message[] = "the CPU took a fault\n";
    _write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

/* The image's path comes first and may hold spaces, so main gets the last words of the line. */
void board_reset(void) {
    static char line[8192];
    static char *argv[ARGUMENTS + 2] = {line};
    for (uintptr_t file = 0; file <= STDERR_FILENO; file++) {
        handles[file] = (uintptr_t)host(SYS_OPEN, (uintptr_t)":tt", 4 * file, 3); /* r, w, a */
    }
    host(SYS_GET_CMDLINE, (uintptr_t)line, sizeof line, 0);
    char *space = NULL;
    for (int i = ARGUMENTS; i > 0 && (space = strrchr(line, ' ')) != NULL; i--) {
        *space = '\0';
        argv[i] = space + 1;
    }
    exit(main(ARGUMENTS + 1, argv));
}

/* Reset, NMI and HardFault, which every other fault becomes. */
__attribute__((section(".vectors"), used)) static void (*const VECTORS[])(void) = {board_reset,
                                                                                   fault, fault};
