#include "plugin.h"

#include <stdlib.h>
#include <string.h>

#include "common/loader.h"

const char *const OPERATION_NAMES[OPERATIONS] = {"keypair", "enc", "dec"};
const unsigned READS[OPERATIONS] = {0, 1U << PK, 1U << CT | 1U << SK};
const unsigned WRITES[OPERATIONS] = {1U << PK | 1U << SK, 1U << CT | 1U << SS, 1U << SS};

#ifdef __linux__ /* a board has its plug-in linked in */
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

/* Stores the function's address in `pointer`; ISO C has no cast for that. */
static void find_function(void *pointer, void *library, const struct link_map *map,
                          const char *name) {
    void *address = dlsym(library, name);
    Dl_info place;
    if (address == NULL || dladdr(address, &place) == 0) {
        die("the library does not export %s", name);
    }
    /* Copies of a library share its dependencies, and so would not be raced fairly. */
    if (strcmp(place.dli_fname, map->l_name) != 0) {
        die("%s is defined in %s; name that library in the manifest", name, place.dli_fname);
    }
    memcpy(pointer, (const void *)&address, sizeof address);
}

static void find_kernels(plugin *p, void *library) {
    const kembench_kernel_table *table = dlsym(library, "kembench_kernels");
    if (table == NULL) {
        return;
    }
    if (table->version != KEMBENCH_KERNELS_VERSION) {
        die("the kernel table has version %u; this kembench reads version %d", table->version,
            KEMBENCH_KERNELS_VERSION);
    }
    for (uint32_t i = 0; i < table->count; i++) {
        const kembench_kernel *k = &table->kernels[i];
        if (!k->name || !k->load || !k->run || !k->store || k->state_bytes == 0 ||
            k->output.count <= 0) {
            die("entry %u of the kernel table is incomplete", i);
        }
        if (k->name[strspn(k->name, "abcdefghijklmnopqrstuvwxyz0123456789_")] != '\0') {
            die("the name of kernel %u may hold only a-z, 0-9 and _", i);
        }
    }
    p->kernels = table->kernels;
    p->kernel_count = table->count;
}

static void *open_library(const char *path, const struct link_map **map) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL || dlinfo(library, RTLD_DI_LINKMAP, (void *)map) != 0) {
        die("%s", dlerror());
    }
    return library;
}

/* `adapter` is `library` itself, where the two were linked together. */
static void start_adapter(plugin *p, void *adapter, void *library) {
    void *address = dlsym(adapter, "kembench_start");
    if (address == NULL) {
        return;
    }
    kembench_start_function *start = NULL;
    memcpy((void *)&start, (const void *)&address, sizeof address);
    const char *problem = start(library);
    if (problem != NULL) {
        die("%s", problem);
    }
    p->prepared = dlsym(adapter, "kembench_prepared");
}

plugin plugin_load(arguments *args) {
    plugin p = {0};
    const struct link_map *map = NULL;
    const char *kind = take_text(args);
    const char *adapter_path = NULL;
    if (strcmp(kind, "adapter") == 0) {
        adapter_path = take_text(args);
        kind = take_text(args);
    }
    p.any_length = strcmp(kind, "encrypt-any-length") == 0;
    const bool encrypts = p.any_length || strcmp(kind, "encrypt") == 0;
    void *library = open_library(take_text(args), &map);
    p.base = map->l_addr;
    find_function((void *)&p.keypair, library, map, take_text(args));
    find_function(encrypts ? (void *)&p.encrypt : (void *)&p.enc, library, map, take_text(args));
    find_function(encrypts ? (void *)&p.open : (void *)&p.dec, library, map, take_text(args));
    for (int f = 0; f < FIELDS; f++) {
        p.bytes[f] = take_number(args);
    }
    find_kernels(&p, library);
    void *adapter = library;
    if (adapter_path != NULL) {
        adapter = open_library(adapter_path, &map);
        find_function((void *)&p.keypair, adapter, map, "kembench_keypair");
        find_function((void *)&p.enc, adapter, map, "kembench_enc");
        find_function((void *)&p.dec, adapter, map, "kembench_dec");
    }
    start_adapter(&p, adapter, library);
    return p;
}

/* The room is not on the stack or the heap, whose use is measured. Nor is it a thread-local array,
 * which glibc would take out of every thread's stack. */
static int open_with_room(const plugin *p, const buffers *b, unsigned long long *length) {
    enum { LONGEST = 16 << 20 }; /* that a manifest can declare */
    static _Thread_local uint8_t *room;
    if (room == NULL) {
        room = mmap(NULL, LONGEST, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    if (room == MAP_FAILED) {
        die("out of memory");
    }
    memcpy(room, b->of[SS], p->bytes[SS]);
    const int status = p->open(room, length, b->of[CT], p->bytes[CT], b->of[SK]);
    memcpy(b->of[SS], room, p->bytes[SS]);
    return status;
}
#endif

const char *field_name(const plugin *p, field f) {
    static const char *const names[FIELDS] = {"pk", "sk", "ct", "ss"};
    return f == SS && p->encrypt != NULL ? "m" : names[f];
}

int encryption_as_kem(const plugin *p, operation op, const buffers *b) {
    unsigned long long length = 0;
    int status;
    if (op == ENC) {
        randombytes(b->of[SS], p->bytes[SS]);
        status = p->encrypt(b->of[CT], &length, b->of[SS], p->bytes[SS], b->of[PK]);
#ifdef __linux__
    } else if (p->any_length) {
        status = open_with_room(p, b, &length);
#endif
    } else {
        status = p->open(b->of[SS], &length, b->of[CT], p->bytes[CT], b->of[SK]);
    }
    /* No branch: under the taint check both may still be marked secret. */
    return status | ((status == 0) & (length != p->bytes[op == ENC ? CT : SS])) * WRONG_LENGTH;
}

buffers buffers_allocate(const size_t bytes[FIELDS], size_t spare) {
    buffers b;
    for (int f = 0; f < FIELDS; f++) {
        b.of[f] = allocate(bytes[f] + spare);
    }
    return b;
}

void buffers_free(buffers *b) {
    for (int f = 0; f < FIELDS; f++) {
        free(b->of[f]);
    }
}

const char *plugin_round_trip(const plugin *p, const buffers *b) {
    if (plugin_call(p, KEYPAIR, b) != 0) {
        return "keypair returned an error";
    }
    if (plugin_call(p, ENC, b) != 0) {
        return "enc returned an error";
    }
    uint8_t *received = allocate(p->bytes[SS] + SPARE_BYTES);
    for (size_t i = 0; i < p->bytes[SS]; i++) {
        received[i] = (uint8_t)~b->of[SS][i];
    }
    const buffers receiver = {{b->of[PK], b->of[SK], b->of[CT], received}};
    const int status = plugin_call(p, DEC, &receiver);
    const int difference = memcmp(received, b->of[SS], p->bytes[SS]);
    free(received);
    if (status != 0) {
        return "dec returned an error for a valid ciphertext";
    }
    return difference != 0 ? "the two shared secrets differ" : NULL;
}

size_t kernel_operand_count(const kembench_kernel *kernel) {
    size_t count = 0;
    for (int i = 0; i < KEMBENCH_MAX_OPERANDS; i++) {
        count += (size_t)kernel->inputs[i].count;
    }
    return count;
}
