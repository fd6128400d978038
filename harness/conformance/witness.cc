#include "witness.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include "counter.h"
#include "subject.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __attribute__((weak)) void __asan_init();

namespace {

// As in kembench/stages/check/conformance.py.
struct Record {
    char operation[16];
    char circumstance[240];
    char meaning[248];
    uint64_t offset; // of the subject's innermost instruction on the stack, or 0
};

Record *record;
std::vector<const Trap *> traps;
std::vector<Span> code;

template <size_t N>
void store(char (&field)[N], const char *text) {
    strncpy(field, text, N - 1);
}

_Unwind_Reason_Code visit_frame(_Unwind_Context *context, void * /*unused*/) {
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    address -= is_exact != 0 ? 0 : 1; // a return address lies after its call
    if (std::none_of(code.begin(), code.end(), [&](Span span) { return span.holds(address); })) {
        return _URC_NO_REASON;
    }
    record->offset = address - subject.base;
    return _URC_END_OF_STACK;
}

void on_crash(int number, siginfo_t *info, void * /*context*/) {
    for (const Trap *trap : traps) {
        if (number == SIGSEGV && trap->span.holds(reinterpret_cast<uintptr_t>(info->si_addr))) {
            store(record->meaning, trap->meaning.c_str());
        }
    }
    _Unwind_Backtrace(visit_frame, nullptr);
    raise(number);
}

} // namespace

std::vector<Span> segments(unsigned flag) {
    struct Search {
        unsigned flag;
        std::vector<Span> found;
    } search{flag, {}};
    const auto visit = [](dl_phdr_info *library, size_t /*size*/, void *data) {
        const auto page = static_cast<uintptr_t>(getpagesize());
        auto *sought = static_cast<Search *>(data);
        for (int i = 0; library->dlpi_addr == subject.base && i < library->dlpi_phnum; i++) {
            const auto &segment = library->dlpi_phdr[i];
            if (segment.p_type == PT_LOAD && (segment.p_flags & sought->flag) != 0) {
                const uintptr_t start = subject.base + segment.p_vaddr;
                // NOLINTNEXTLINE(performance-no-int-to-ptr)
                auto *first_page = reinterpret_cast<uint8_t *>(start - start % page);
                sought->found.push_back({first_page, start % page + segment.p_memsz});
            }
        }
        return 0;
    };
    dl_iterate_phdr(visit, &search);
    return search.found;
}

void protect(const std::vector<Span> &spans, int access) {
    for (const Span span : spans) {
        if (mprotect(span.start, span.length, access) != 0) {
            die("cannot protect the library's data");
        }
    }
}

void witness_open(const std::string &path) {
    FILE *file = open_file(path.c_str(), "w+b");
    void *shared = MAP_FAILED;
    if (ftruncate(fileno(file), sizeof(Record)) == 0) {
        shared = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
    }
    if (shared == MAP_FAILED) {
        die("cannot map %s", path.c_str());
    }
    close_file(file);
    record = static_cast<Record *>(shared);
    if (__asan_init != nullptr) {
        return; // it reports crashes itself
    }
    code = segments(PF_X);
    witness_thread();
    struct sigaction action = {};
    action.sa_sigaction = on_crash;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
        sigaction(number, &action, nullptr);
    }
}

void witness_thread() {
    stack_t stack = {};
    stack.ss_size = 1 << 16;
    stack.ss_sp = allocate(stack.ss_size);
    sigaltstack(&stack, nullptr);
}

void note_operation(const char *text) {
    static std::atomic<uint64_t> next_sign_of_life;
    store(record->operation, text);
    if (const uint64_t now = nanoseconds(); now > next_sign_of_life) {
        next_sign_of_life = now + 100000000;
        fputs("kembench alive\n", stderr);
    }
}

void note_circumstance(const std::string &text) {
    store(record->circumstance, text.c_str());
}

Trap::Trap(Span where, std::string text) : span(where), meaning(std::move(text)) {
    traps.push_back(this);
}

Trap::~Trap() {
    traps.erase(std::find(traps.begin(), traps.end(), this));
}
