// What a call leaves behind, and what it takes from earlier ones.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <elf.h>
#include <sys/mman.h>
#include <thread>

#include "suite.h"
#include "transcript.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

// Calls a function with five arguments and with `registers` in rbx, rbp and r12 to r15. Stores
// there what these hold on return, and then the flags.
extern "C" void call_watched(uintptr_t function, const uintptr_t *arguments, uint64_t *registers);
__asm__(R"(
    .pushsection .text
call_watched:
    .irp r, rbx, rbp, r12, r13, r14, r15, rdx
    push %\r
    .endr
    mov %rdi, %rax
    mov %rsi, %r10
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov (%rdx), %\r
    add $8, %rdx
    .endr
    .irp r, rdi, rsi, rdx, rcx, r8
    mov (%r10), %\r
    add $8, %r10
    .endr
    call *%rax
    pop %rdx
    pushfq
    popq 48(%rdx)
    cld
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov %\r, (%rdx)
    add $8, %rdx
    .endr
    .irp r, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret
    .popsection
)");
#endif

namespace {

#if defined(__x86_64__)

template <typename... Words>
std::array<uintptr_t, 6> words(Words... each) {
    return {(uintptr_t)each...}; // pointers to code and to data, and a length
}

// What the operation fails to preserve. No C lies between, which might restore a register itself.
std::string clobbered(operation op, Values &v) {
    static const char *const NAMES[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};
    constexpr uint64_t DIRECTION = 1 << 10;
    constexpr unsigned CONTROL_BITS = 0xFFC0;
    unsigned long long length = 0;
    uint8_t *const pk = v[PK].data(), *const sk = v[SK].data();
    uint8_t *const ct = v[CT].data(), *const ss = v[SS].data();
    Bytes room(v[CT].size());
    uint8_t *const opened = subject.any_length ? room.data() : ss;
    const bool is_kem = subject.encrypt == nullptr;
    const std::array<uintptr_t, 6> calls[] = {
        words(subject.keypair, pk, sk),
        is_kem ? words(subject.enc, ct, ss, pk)
               : words(subject.encrypt, ct, &length, ss, v[SS].size(), pk),
        is_kem ? words(subject.dec, ss, ct, sk)
               : words(subject.open, opened, &length, ct, v[CT].size(), sk)};
    std::array<uint64_t, 7> before{};
    uint64_t random = seed;
    std::generate(before.begin(), before.end(), [&] { return next_random(&random); });
    std::array<uint64_t, 7> after = before;
    const unsigned control = _mm_getcsr();
    prepare(op, seed);
    call_watched(calls[op][0], &calls[op][1], after.data());
    for (size_t i = 0; i < std::size(NAMES); i++) {
        if (after[i] != before[i]) {
            return NAMES[i];
        }
    }
    if (((_mm_getcsr() ^ control) & CONTROL_BITS) != 0) {
        return "the control bits of mxcsr";
    }
    return (after.back() & DIRECTION) != 0 ? "the direction flag" : "";
}

TEST(State, SavedRegisters) {
    summarise("rbx, rbp, r12 to r15, mxcsr's control bits and the direction flag are preserved");
    Values values = filled(0);
    for (const operation op : {KEYPAIR, ENC, DEC, DEC}) {
        const std::string what = clobbered(op, values);
        REQUIRE(what.empty()) << OPERATION_NAMES[op] << " does not preserve " << what;
        values = op == DEC ? damaged(values) : values;
    }
}

#else

TEST(State, SavedRegisters) {
    SKIP_UNLESS(false, "the test is written for x86-64");
}

#endif

Bytes contents(const std::vector<Span> &spans) {
    Bytes all;
    for (const Span span : spans) {
        all.insert(all.end(), span.start, span.start + span.length);
    }
    return all;
}

// A table that merely lacks `const` passes, and state that is wiped after each call does not.
// Set-up passes too: the same calls are made twice, so the second time every path has had its own.
TEST(State, WritableGlobals) {
    constexpr size_t MOST_SET_UPS = 3;
    summarise("after its first calls, it runs with the library's data read-only");
    const std::vector<Span> data = segments(PF_W);
    size_t changes = 0;
    Cases cases(2, 8, 40);
    for (uint64_t i = 0; cases.include(i); i++) {
        const Bytes before = contents(data);
        transcribe(seed + i);
        changes += contents(data) != before ? 1U : 0U;
    }
    // What changes with most keys is a cache, which would have no need to write for an old one.
    const uint64_t first = changes > MOST_SET_UPS ? seed + cases.done() : seed;
    std::deque<Trap> traps;
    for (const Span span : data) {
        traps.emplace_back(span, "keeps writing to a global variable");
    }
    protect(data, PROT_READ);
    for (uint64_t i = 0; i < cases.done(); i++) {
        transcribe(first + i);
    }
    protect(data, PROT_READ | PROT_WRITE);
}

TEST(State, EarlierCalls) {
    summarise("the results for one key do not change after calls with another");
    Values values = filled(0);
    const Transcript first = transcribe(values, seed, [] {});
    const bool replayable = is_replayable();
    for (const operation op : {DEC, ENC, KEYPAIR}) {
        const Transcript other = transcribe(values, seed + 1 + op, [] {});
        REQUIRE(other.received == other.sent[SS])
            << "a round trip fails after one with another key";
        if (op != DEC && !replayable) {
            break;
        }
        values = first.sent;
        std::fill(values[SS].begin(), values[SS].end(), 0);
        call_plain(op, values, seed);
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(values[f] == first.sent[f] || (f == SS && op == KEYPAIR))
                << OPERATION_NAMES[op] << " gives another " << name(f)
                << " after calls with another key";
        }
    }
}

__attribute__((noinline)) void paint_stack(uint8_t byte) {
    uint8_t frame[1 << 18];
    memset(frame, byte, sizeof frame);
    __asm__ volatile("" : : "r"(frame) : "memory");
}

TEST(State, StaleStack) {
    summarise("no result depends on what the stack held before");
    Values values = filled(0);
    const Transcript on_zeros = transcribe(values, seed, [] { paint_stack(0x00); });
    SKIP_UNLESS_REPLAYABLE();
    for (const int byte : {0xFF, 0x5A}) {
        const auto paint = [&] { paint_stack(static_cast<uint8_t>(byte)); };
        const std::string what = transcribe(values, seed, paint).difference(on_zeros);
        REQUIRE(what.empty()) << what << " depends on what the stack held, or on an earlier call";
    }
}

// These are the first calls of the process, so that any set-up on first use is raced too.
TEST(State, ConcurrentCalls) {
    constexpr size_t THREADS = 4;
    std::array<std::vector<Transcript>, THREADS> transcripts;
    std::atomic<size_t> ready = 0;
    std::vector<std::thread> threads;
    threads.reserve(THREADS);
    note_circumstance("in one of four threads");
    for (size_t t = 0; t < THREADS; t++) {
        threads.emplace_back([&, t] {
            for (ready++; ready < THREADS;) {
                std::this_thread::yield();
            }
            Cases cases(1, 50, 240);
            for (size_t i = 0; cases.include(i); i++) {
                transcripts[t].push_back(transcribe(seed + i * THREADS + t));
            }
        });
    }
    std::for_each(threads.begin(), threads.end(), [](std::thread &thread) { thread.join(); });
    note_circumstance("");
    size_t count = 0;
    for (size_t t = 0; t < THREADS; t++) {
        for (size_t i = 0; i < transcripts[t].size(); i++, count++) {
            const Transcript &raced = transcripts[t][i];
            REQUIRE(raced.received == raced.sent[SS]) << "a round trip fails among four threads";
            if (count == 0 || is_replayable()) {
                const std::string what = transcribe(seed + i * THREADS + t).difference(raced);
                REQUIRE(what.empty() || !is_replayable()) << what << " changes among four threads";
            }
        }
    }
    summarise(std::to_string(count) + " round trips in four threads");
}

} // namespace
