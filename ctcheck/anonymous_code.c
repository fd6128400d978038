#include "anonymous_code.h"

#if defined(__aarch64__)

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "support.h"

/* It is munmap that makes valgrind forget the file. The loader may be what is unmapped, so each
 * function that runs in the meantime has been called, and thus bound, before. */
static void replace_with_copy(uintptr_t begin, uintptr_t end) {
    const int protection = PROT_READ | PROT_WRITE | PROT_EXEC;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    const size_t bytes = end - begin;
    void *code = (void *)begin; // NOLINT(performance-no-int-to-ptr)
    void *saved = mmap(NULL, bytes, protection, flags, -1, 0);
    if (saved == MAP_FAILED) {
        die("cannot copy the code at %p", code);
    }
    memcpy(saved, code, bytes);
    if (munmap(code, bytes) != 0 ||
        mmap(code, bytes, protection, flags | MAP_FIXED, -1, 0) != code) {
        die("cannot replace the code at %p", code);
    }
    memcpy(code, saved, bytes);
    munmap(saved, bytes);
}

static int replace_library(struct dl_phdr_info *library, size_t size, void *in_libc) {
    (void)size;
    const uintptr_t page_bytes = (uintptr_t)getpagesize();
    char *path = realpath(library->dlpi_name, NULL); /* this program and the vDSO have none */
    for (size_t i = 0; path != NULL && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t begin = library->dlpi_addr + segment->p_vaddr;
        const uintptr_t end = begin + segment->p_memsz;
        const bool is_libc = begin <= (uintptr_t)in_libc && (uintptr_t)in_libc < end;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) != 0 && !is_libc) {
            replace_with_copy(begin - begin % page_bytes, end + -end % page_bytes);
            VALGRIND_PRINTF("kembench code %zu %zu %zu %s\n", (size_t)library->dlpi_addr, begin,
                            end, path);
        }
    }
    free(path);
    return 0;
}

void make_code_anonymous(void) {
    if (RUNNING_ON_VALGRIND) {
        dl_iterate_phdr(replace_library, dlsym(RTLD_NEXT, "munmap"));
    }
}

#else

void make_code_anonymous(void) {
}

#endif
