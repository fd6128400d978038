// What a call leaves behind, and what it takes from earlier ones.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <elf.h>
#include <sys/mman.h>
#include <thread>

#include "registers.h"
#include "suite.h"
#include "transcript.h"

namespace {

template <typename... Words>
Call words(Words... each) {
    return {(uintptr_t)each...}; // pointers to code and to data, and a length
}

// What the operation fails to preserve. No C lies between, which might restore a register itself.
std::string clobbered(operation op, Values &v) {
    unsigned long long length = 0;
    uint8_t *const pk = v[PK].data(), *const sk = v[SK].data();
    uint8_t *const ct = v[CT].data(), *const ss = v[SS].data();
    Bytes room(v[CT].size());
    uint8_t *const opened = subject.any_length ? room.data() : ss;
    const bool is_kem = subject.encrypt == nullptr;
    const Call calls[] = {words(subject.keypair, pk, sk),
                          is_kem ? words(subject.enc, ct, ss, pk)
                                 : words(subject.encrypt, ct, &length, ss, v[SS].size(), pk),
                          is_kem ? words(subject.dec, ss, ct, sk)
                                 : words(subject.open, opened, &length, ct, v[CT].size(), sk)};
    prepare(op, seed);
    return clobbered_by(calls[op], seed);
}

TEST(State, SavedRegisters) {
    SKIP_UNLESS(SAVED_REGISTERS != nullptr, "the test is written for x86-64 and 64-bit Arm");
    summarise(std::string(SAVED_REGISTERS) + " are preserved");
    Values values = filled(0);
    for (const operation op : {KEYPAIR, ENC, DEC, DEC}) {
        const std::string what = clobbered(op, values);
        REQUIRE(what.empty()) << OPERATION_NAMES[op] << " does not preserve " << what;
        values = op == DEC ? damaged(values) : values;
    }
}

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
