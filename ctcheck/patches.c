#include "patches.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "support.h"

bool read_address(FILE *file, uint8_t **address) {
    static char *path;
    static size_t capacity;
    size_t offset;
    if (fscanf(file, "%zu ", &offset) != 1 || getdelim(&path, &capacity, '\0', file) < 0) {
        return false;
    }
    const struct link_map *map = NULL;
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    *address = NULL;
    if (library != NULL && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0) {
        *address = (uint8_t *)(map->l_addr + offset); // NOLINT(performance-no-int-to-ptr)
    }
    return true;
}

code_unit patch(uint8_t *address, code_unit code) {
    static uintptr_t writable; /* the number of the last call's page */
    const size_t page_bytes = (size_t)getpagesize();
    const uintptr_t page = (uintptr_t)address / page_bytes;
    uint8_t *start = address - (uintptr_t)address % page_bytes;
    if (page != writable && mprotect(start, page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        die("cannot set a breakpoint at %p", (void *)address);
    }
    writable = page;
    code_unit old;
    memcpy(&old, address, sizeof old);
    memcpy(address, &code, sizeof code);
    VALGRIND_DISCARD_TRANSLATIONS(address, sizeof code);
    return old;
}
