// What a call leaves behind, and what it takes from earlier ones.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <elf.h>
#include <sys/mman.h>
#include <thread>

#include "suite.h"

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
    const bool is_kem = subject.encrypt == nullptr;
    const std::array<uintptr_t, 6> calls[] = {
        words(subject.keypair, pk, sk),
        is_kem ? words(subject.enc, ct, ss, pk)
               : words(subject.encrypt, ct, &length, ss, v[SS].size(), pk),
        is_kem ? words(subject.dec, ss, ct, sk)
               : words(subject.open, ss, &length, ct, v[CT].size(), sk)};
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

// The keys, the ciphertext and the secret, and what dec makes of that and of a damaged ciphertext.
struct Transcript {
    Values sent;
    Bytes received;
    Bytes rejected;

    [[nodiscard]] std::string difference(const Transcript &other) const {
        for (size_t f = 0; f < FIELDS; f++) {
            if (sent[f] != other.sent[f]) {
                return name(f);
            }
        }
        return received != other.received   ? "the result of dec"
               : rejected != other.rejected ? "the rejection secret"
                                            : "";
    }
};

// Works in `values`, so that successive keys can share their addresses.
template <typename Before>
Transcript transcribe(Values &values, uint64_t coins, Before before) {
    Transcript transcript;
    const auto run = [&](operation op) {
        if (op == DEC) {
            std::fill(values[SS].begin(), values[SS].end(), 0);
        }
        before();
        return call_plain(op, values, coins);
    };
    run(KEYPAIR);
    run(ENC);
    transcript.sent = values;
    run(DEC);
    transcript.received = values[SS];
    values[CT][values[CT].size() / 2] ^= 1;
    transcript.rejected = run(DEC) == 0 ? values[SS] : Bytes();
    return transcript;
}

Transcript transcribe(uint64_t coins) {
    Values values = filled(0);
    return transcribe(values, coins, [] {});
}

// A table that merely lacks `const` passes, and state that is wiped after each call does not.
TEST(State, WritableGlobals) {
    summarise("it runs with the library's data read-only");
    const std::vector<Span> data = segments(PF_W);
    std::deque<Trap> traps;
    for (const Span span : data) {
        traps.emplace_back(span, "writes to a global variable");
        if (mprotect(span.start, span.length, PROT_READ) != 0) {
            die("cannot protect the library's data");
        }
    }
    Cases cases(1, 8);
    for (uint64_t i = 0; cases.include(i); i++) {
        transcribe(seed + i);
    }
    for (const Span span : data) {
        mprotect(span.start, span.length, PROT_READ | PROT_WRITE);
    }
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
