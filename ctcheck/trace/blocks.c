#include "blocks.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "support.h"

enum {
    BUCKETS = 1 << 16,
    CODE_BYTES = 1 << 26,
    DATA_BYTES = 1 << 29,
    PAGE = 4096,
    LONGEST_BLOCK = 128,
    EXIT_BYTES = 14,
};

/* Nothing here uses malloc: the traced code may be in the middle of it. */
static struct {
    size_t code_used;
    size_t data_used;
    block *buckets[BUCKETS];
    _Alignas(16) uint8_t data[DATA_BYTES];
} *cache;

static uint8_t *copies; /* the first page is data, for copy_instruction */
static void (*exit_code)(void);
static const void *libc;

void *map_shared(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        die("cannot map %zu bytes of memory", bytes);
    }
    return memory;
}

static const void *library_of(const void *address) {
    Dl_info place;
    return dladdr(address, &place) != 0 ? place.dli_fbase : NULL;
}

void blocks_start(void (*exit)(void)) {
    cache = map_shared(sizeof *cache);
    cache->code_used = PAGE;
    copies = map_shared(CODE_BYTES);
    if (mprotect(copies + PAGE, CODE_BYTES - PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        die("this system forbids memory that is both writable and executable");
    }
    exit_code = exit;
    libc = library_of(dlsym(RTLD_NEXT, "memcmp"));
}

bool is_in_a_copy(const uint8_t *code) {
    return (uintptr_t)code - (uintptr_t)copies < CODE_BYTES;
}

static void *keep(const void *value, size_t bytes) {
    if (cache->data_used + bytes > DATA_BYTES) {
        die("the code is too large to trace");
    }
    void *kept = memcpy(cache->data + cache->data_used, value, bytes);
    cache->data_used += (bytes + 15) / 16 * 16;
    return kept;
}

/* Four rotations of rdi that cancel, and xchg rbx, rbx. */
static const uint8_t VALGRIND_MARKER[] = {0x48, 0xC1, 0xC7, 0x03, 0x48, 0xC1, 0xC7,
                                          0x0D, 0x48, 0xC1, 0xC7, 0x3D, 0x48, 0xC1,
                                          0xC7, 0x33, 0x48, 0x87, 0xDB};

static block_end end_of(const instruction *in) {
    if (in->is.mnemonic == ZYDIS_MNEMONIC_ROL &&
        strncmp((const char *)in->code, (const char *)VALGRIND_MARKER, sizeof VALGRIND_MARKER) ==
            0) {
        return END_VALGRIND_REQUEST;
    }
    if (in->is.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        in->is.mnemonic == ZYDIS_MNEMONIC_XBEGIN) {
        die("cannot trace the instruction %s", ZydisMnemonicGetString(in->is.mnemonic));
    }
    if (in->is.attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) {
        return END_STRING_SEARCH;
    }
    if (in->is.mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
        return END_SYSTEM_CALL;
    }
    if (in->is.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE) {
        return END_PLAIN;
    }
    switch (in->is.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return END_CONDITIONAL;
    case ZYDIS_CATEGORY_CALL:
        return END_CALL;
    case ZYDIS_CATEGORY_RET:
        return END_RETURN;
    default:
        return END_JUMP;
    }
}

/* The string functions and the allocator of libc compare bytes beside their arguments, and then
 * disregard them. There, only the direction of a branch counts. */
static size_t all_probes(const instruction *in, probe out[MOST_PROBES + 1]) {
    const size_t count = probes_of(in, out);
    return comparison_probe(in, &out[count]) && library_of(in->code) != libc ? count + 1 : count;
}

/* Whether the registers at the start of the block still tell what the probes read. */
static bool can_read_early(const probe *probes, size_t count, unsigned written) {
    for (size_t i = 0; i < count; i++) {
        const address_form *form = &probes[i].address;
        if (probes[i].read != NULL || (written & (1U << form->base | 1U << form->index))) {
            return false;
        }
    }
    return true;
}

/* Pushes are left out: they save registers, and publish nothing. */
static void note_store(block *b, const instruction *in) {
    const ZydisDecodedOperand *memory = memory_operand(in);
    if (memory != NULL && memory->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
        memory->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
        (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && memory->size <= 8 * VECTOR_BYTES) {
        b->store = address_form_of(in, memory);
        b->stored_bytes = memory->size / 8;
    }
}

static void note_transfer(block *b, const instruction *in) {
    b->last = keep(in, sizeof *in);
    if (b->end != END_RETURN && in->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        b->target = after(in) + in->operands[0].imm.value.s;
    }
}

static void finish_copy(block *b, uint8_t *end) {
    static const uint8_t jump_through_next_word[] = {0xFF, 0x25, 0, 0, 0, 0};
    if (end != copies + cache->code_used) {
        memcpy(end, jump_through_next_word, sizeof jump_through_next_word);
        memcpy(end + sizeof jump_through_next_word, (const void *)&exit_code, sizeof exit_code);
        b->copy = copies + cache->code_used;
        cache->code_used = (size_t)(end + EXIT_BYTES - copies);
    }
}

static block *translate(const uint8_t *start) {
    static union {
        block head;
        uint8_t room[sizeof(block) + sizeof(probe) * (MOST_PROBES + 1) * LONGEST_BLOCK];
    } draft;
    block *b = &draft.head;
    *b = (block){.start = start, .next = start};
    if (cache->code_used + (size_t)LONGEST_BLOCK * LONGEST_COPY + EXIT_BYTES > CODE_BYTES) {
        die("the code is too large to trace");
    }
    uint8_t *out = copies + cache->code_used;
    unsigned written = 0;
    instruction in;
    while (b->end == END_PLAIN && b->stored_bytes == 0 && b->instructions < LONGEST_BLOCK &&
           decode(&in, b->next)) {
        probe *probes = b->probes + b->probe_count;
        const size_t count = all_probes(&in, probes);
        const block_end end = end_of(&in);
        const bool stands_alone = end == END_SYSTEM_CALL || end == END_VALGRIND_REQUEST;
        if (b->instructions > 0 && (stands_alone || !can_read_early(probes, count, written))) {
            break;
        }
        for (size_t i = 0; i < count; i++) {
            probes[i].in = probes[i].read != NULL ? keep(&in, sizeof in) : NULL;
        }
        b->probe_count += count;
        b->instructions++;
        b->end = end;
        b->last_place = in.code;
        b->next = after(&in);
        if (end == END_VALGRIND_REQUEST) {
            b->instructions = 5;
            b->next = in.code + sizeof VALGRIND_MARKER;
        } else if (in.is.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE) {
            note_transfer(b, &in);
        } else {
            out = copy_instruction(out, &in, (const uint64_t *)copies);
            written |= registers_written(&in);
            b->uses_vectors |= may_use_vectors(&in);
            note_store(b, &in);
        }
    }
    if (b->instructions == 0) {
        die("Zydis does not know the instruction that starts with %02x %02x %02x %02x", start[0],
            start[1], start[2], start[3]);
    }
    finish_copy(b, out);
    return keep(b, sizeof *b + b->probe_count * sizeof(probe));
}

const block *block_at(const uint8_t *start) {
    block **bucket = &cache->buckets[(uintptr_t)start % BUCKETS];
    for (const block *b = *bucket; b != NULL; b = b->same_hash) {
        if (b->start == start) {
            return b;
        }
    }
    block *b = translate(start);
    b->same_hash = *bucket;
    *bucket = b;
    return b;
}
