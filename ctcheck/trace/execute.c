#include "execute.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "blocks.h"
#include "common/loader.h"
#include "support.h"

enum { STACK_BYTES = 1 << 28, DEEPEST = 1 << 12, PAGE = 4096, KNOWN_PAGES = 256 };

registers traced;

_Static_assert(offsetof(registers, general) == 4096 && offsetof(registers, flags) == 4224,
               "the assembly below has these offsets");

/* Loads the registers, runs a copy, which jumps to leave_copy, and saves them again. */
void enter_copy(const uint8_t *copy, uint32_t components);
void leave_copy(void);

__asm__(".macro each_register action\n"
        "  .set slot, 4096\n"
        "  .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
        "    \\action \\name\n"
        "    .set slot, slot + 8\n"
        "  .endr\n"
        ".endm\n"
        ".macro load_register name\n  mov traced+slot(%rip), %\\name\n.endm\n"
        ".macro save_register name\n  mov %\\name, traced+slot(%rip)\n.endm\n"
        ".lcomm tracer_stack, 8\n"
        ".lcomm copy_to_run, 8\n"
        ".pushsection .text\n"
        ".globl enter_copy, leave_copy\n"
        "enter_copy:\n"
        "  .irp name, rbx,rbp,r12,r13,r14,r15,rsi\n    push %\\name\n  .endr\n"
        "  mov %rsp, tracer_stack(%rip)\n"
        "  mov %rdi, copy_to_run(%rip)\n"
        "  mov %esi, %eax\n"
        "  xor %edx, %edx\n"
        "  test %eax, %eax\n"
        "  jz 1f\n"
        "  xrstor64 traced(%rip)\n"
        "1:pushq traced+4224(%rip)\n"
        "  popfq\n"
        "  each_register load_register\n"
        "  jmp *copy_to_run(%rip)\n"
        "leave_copy:\n"
        "  each_register save_register\n"
        "  mov tracer_stack(%rip), %rsp\n"
        "  pushfq\n"
        "  popq traced+4224(%rip)\n"
        "  cld\n"
        "  pop %rax\n"
        "  xor %edx, %edx\n"
        "  test %eax, %eax\n"
        "  jz 2f\n"
        "  xsave64 traced(%rip)\n"
        "2:.irp name, r15,r14,r13,r12,rbp,rbx\n    pop %\\name\n  .endr\n"
        "  ret\n"
        ".popsection\n");

static uint32_t components; /* that this CPU and kernel have */
static uint8_t *stack;
static pid_t first_process;
static const uint8_t *memory_comparisons[2];
static const observer *watcher;
static uintptr_t readable_pages[KNOWN_PAGES];

static struct {
    const uint8_t *place;
    uint64_t stack_pointer;
    uint64_t digest;
} calls[DEEPEST];
static size_t depth; /* calls[0] is no call */

void execute_start(void) {
    unsigned a, b, c, d; /* NOLINT(readability-isolate-declaration) */
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE)) {
        die("this CPU lacks XSAVE");
    }
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    components = a & (1U << X87 | 1U << XMM | 1U << YMM_HIGH | 1U << OPMASK | 1U << ZMM_HIGH |
                      1U << ZMM_16_TO_31);
    for (unsigned i = YMM_HIGH; i < COMPONENTS; i++) {
        if (components >> i & 1) {
            __cpuid_count(0xD, i, a, b, c, d);
            if (a + b > XSAVE_BYTES) {
                die("this CPU's XSAVE area is larger than expected");
            }
            traced.offset[i] = b;
        }
    }
    __asm__("mov %%fs:0, %0" : "=r"(traced.thread_pointer));

    struct stat threads;
    if (stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3) {
        die("the plug-in runs threads of its own");
    }
    stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, PAGE, PROT_NONE) != 0) {
        die("cannot map a stack");
    }
    first_process = getpid();
    memory_comparisons[0] = dlsym(RTLD_NEXT, "memcmp"); /* which is bcmp too */
    memory_comparisons[1] = dlsym(RTLD_NEXT, "__memcmpeq");
    blocks_start(leave_copy);
}

static void skip_instruction(int number, siginfo_t *information, void *context) {
    (void)information;
    greg_t *pointer = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    const uint8_t *code = pointer_to((uint64_t)*pointer);
    instruction in;
    if (is_in_a_copy(code) && decode(&in, code)) {
        *pointer += in.is.length;
    } else {
        signal(number, SIG_DFL);
    }
}

void skip_faults(void) {
    static uint8_t signal_stack[1 << 17];
    const stack_t spare = {.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
    const struct sigaction action = {.sa_sigaction = skip_instruction,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaltstack(&spare, NULL);
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
}

size_t current_calls(const uint8_t **places, size_t most) {
    size_t count = 0;
    for (; count < depth && count < most; count++) {
        places[count] = calls[depth - count].place;
    }
    return count;
}

uint64_t current_calls_digest(void) {
    return calls[depth].digest;
}

/* The kernel reads a signal set before it refuses the meaningless request. */
bool is_readable(const uint8_t *byte) {
    const uintptr_t page = (uintptr_t)byte / PAGE;
    if (page != 0 && readable_pages[page % KNOWN_PAGES] != page) {
        const int before = errno; /* which the traced code shares */
        const bool faults = syscall(SYS_rt_sigprocmask, -1, page * PAGE, 0, 8) && errno == EFAULT;
        errno = before;
        if (faults) {
            return false;
        }
        readable_pages[page % KNOWN_PAGES] = page;
    }
    return page != 0;
}

static uint64_t see(leak_kind kind, const uint8_t *place, uint64_t value) {
    return watcher != NULL ? watcher->see(kind, place, value) : value;
}

static void push(const uint8_t *address) {
    traced.general[RSP] -= sizeof address;
    memcpy(pointer_to(traced.general[RSP]), (const void *)&address, sizeof address);
}

static const uint8_t *pop_return_address(void) {
    const uint8_t *address;
    memcpy((void *)&address, pointer_to(traced.general[RSP]), sizeof address);
    traced.general[RSP] += sizeof address;
    while (depth > 0 && calls[depth].stack_pointer < traced.general[RSP]) {
        depth--; /* more than once after a longjmp */
    }
    return address;
}

static void call_from(const block *b) {
    push(b->next);
    if (depth + 1 == DEEPEST) {
        die("calls are nested more than %d deep", DEEPEST);
    }
    uint64_t digest = calls[depth].digest ^ (uintptr_t)b->last_place;
    depth++;
    calls[depth].place = b->next - 1; /* as valgrind names a call, so that one waiver fits both */
    calls[depth].stack_pointer = traced.general[RSP];
    calls[depth].digest = next_random(&digest);
}

static bool is_taken(const ZydisDecodedInstruction *jump) {
    const bool carry = traced.flags & ZYDIS_CPUFLAG_CF;
    const bool parity = traced.flags & ZYDIS_CPUFLAG_PF;
    const bool zero = traced.flags & ZYDIS_CPUFLAG_ZF;
    const bool sign = traced.flags & ZYDIS_CPUFLAG_SF;
    const bool overflow = traced.flags & ZYDIS_CPUFLAG_OF;
    switch (jump->mnemonic) {
    case ZYDIS_MNEMONIC_JRCXZ:
        return traced.general[RCX] == 0;
    case ZYDIS_MNEMONIC_JECXZ:
        return (uint32_t)traced.general[RCX] == 0;
    case ZYDIS_MNEMONIC_LOOP:
        return --traced.general[RCX] != 0;
    case ZYDIS_MNEMONIC_LOOPE:
        return --traced.general[RCX] != 0 && zero;
    case ZYDIS_MNEMONIC_LOOPNE:
        return --traced.general[RCX] != 0 && !zero;
    default: { /* three bits of the opcode choose the condition, and the lowest negates it */
        const bool less = sign != overflow;
        const bool holds[8] = {overflow, carry,  zero, carry || zero,
                               sign,     parity, less, less || zero};
        return holds[jump->opcode >> 1 & 7] != (jump->opcode & 1);
    }
    }
}

static const uint8_t *target_of(const block *b) {
    if (b->target != NULL) {
        return b->target;
    }
    const uint64_t target = operand_word(&traced, b->last, &b->last->operands[0]);
    return pointer_to(see(LEAK_BRANCH, b->last_place, target));
}

static void system_call(const block *b) {
    switch (traced.general[RAX]) {
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
        die("the plug-in starts a thread or a process");
    case SYS_getpid: /* each run is a process, and libraries look out for that */
        traced.general[RAX] = (uint64_t)first_process;
        break;
    default:
        memset(readable_pages, 0, sizeof readable_pages);
        enter_copy(b->copy, 0);
    }
}

/* Libraries that are built for checks under valgrind declassify in its way. */
static void valgrind_request(const block *b) {
    enum { MAKE_MEM_DEFINED = 0x4D430002, MAKE_MEM_DEFINED_IF_ADDRESSABLE = 0x4D43000B };
    uint64_t words[3];
    memcpy(words, pointer_to(traced.general[RAX]), sizeof words);
    if (watcher != NULL &&
        (words[0] == MAKE_MEM_DEFINED || words[0] == MAKE_MEM_DEFINED_IF_ADDRESSABLE)) {
        watcher->declassify(b->last_place, pointer_to(words[1]), words[2]);
    }
}

/* Where memcmp stops, and the difference that it finds there. */
static uint64_t first_difference(const uint8_t *a, const uint8_t *b, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (a[i] != b[i]) {
            return i << 8 | (uint8_t)(a[i] - b[i]);
        }
    }
    return 0;
}

/* Returns where to go on: at `code`, unless the observer has stood in for a function there. */
static const uint8_t *intercept(const uint8_t *code) {
    uint8_t *first = pointer_to(traced.general[RDI]);
    const uint64_t second = traced.general[RSI];
    if (code == memory_comparisons[0] || code == memory_comparisons[1]) {
        see(LEAK_BRANCH, code, first_difference(first, pointer_to(second), traced.general[RDX]));
    }
    const bool draws = (uintptr_t)code == (uintptr_t)randombytes;
    if (!draws && (uintptr_t)code != (uintptr_t)crypto_declassify) {
        return code;
    }
    const uint8_t *place = calls[depth].place;
    const uint8_t *next = pop_return_address();
    (draws ? watcher->draw : watcher->declassify)(place, first, second);
    traced.general[RAX] = 0;
    return next;
}

/* Returns the start of the next one. */
static const uint8_t *run_block(const block *b) {
    for (size_t i = 0; watcher != NULL && i < b->probe_count; i++) {
        const probe *p = &b->probes[i];
        watcher->see(p->kind, p->place, probe_value(p, &traced));
    }
    uint8_t *stored = address_in(&traced, &b->store);
    if (b->copy != NULL && b->end != END_SYSTEM_CALL) {
        enter_copy(b->copy, b->uses_vectors ? components : 0);
    }
    if (watcher != NULL && b->stored_bytes != 0) {
        watcher->stored(b->last_place, stored, b->stored_bytes);
    }
    switch (b->end) {
    case END_CONDITIONAL:
        return see(LEAK_BRANCH, b->last_place, is_taken(&b->last->is)) ? b->target : b->next;
    case END_JUMP:
        return target_of(b);
    case END_CALL: {
        const uint8_t *target = target_of(b);
        call_from(b);
        return target;
    }
    case END_RETURN: {
        const uint8_t *address = pop_return_address();
        traced.general[RSP] += b->last->is.raw.imm[0].value.u;
        return pointer_to(see(LEAK_BRANCH, b->last_place, (uintptr_t)address));
    }
    case END_SYSTEM_CALL:
        system_call(b);
        break;
    case END_STRING_SEARCH:
        see(LEAK_BRANCH, b->last_place, traced.general[RCX]);
        break;
    case END_VALGRIND_REQUEST:
        valgrind_request(b);
        break;
    case END_PLAIN:
        break;
    }
    return b->next;
}

int execute(int (*function)(void), const observer *watching, uint64_t *instructions) {
    enum { MXCSR_OFFSET = 24 };
    const uint32_t default_mxcsr = 0x1F80;
    memset(traced.xsave, 0, sizeof traced.xsave);
    memcpy(traced.xsave + MXCSR_OFFSET, &default_mxcsr, sizeof default_mxcsr);
    memset(traced.general, 0, sizeof traced.general);
    traced.flags = 0;
    traced.general[RSP] = (uintptr_t)(stack + STACK_BYTES - PAGE);
    watcher = watching;
    depth = 0;
    push(stack); /* a return address where no code is */
    for (const uint8_t *code = pointer_to((uintptr_t)function); code != stack;) {
        const uint8_t *next = watcher != NULL ? intercept(code) : code;
        if (next == code) {
            const block *b = block_at(code);
            *instructions += b->instructions;
            next = run_block(b);
        }
        code = next;
    }
    return (int)traced.general[RAX];
}
