/* Tells the driver where each library lies, so that it can name code that has no symbols. */
#ifndef KEMBENCH_LIBRARIES_H
#define KEMBENCH_LIBRARIES_H

#include <link.h>
#include <stddef.h>
#include <valgrind/valgrind.h>

static int report_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size;
    (void)unused;
    size_t end = 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) { /* these are in rising order */
            end = library->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    VALGRIND_PRINTF("kembench library %zu %zu\n", (size_t)library->dlpi_addr, end);
    return 0;
}

static inline void report_libraries(void) {
    dl_iterate_phdr(report_library, NULL);
}

#endif
