// Which memory the plug-in touches, and where its buffers may lie.
#include <deque>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "suite.h"

namespace {

// Runs every operation, and dec once more on a rejected ciphertext.
std::vector<Outcome> every_path(uint64_t coins) {
    Values values = filled(0);
    std::vector<Outcome> outcomes;
    for (const operation op : {KEYPAIR, ENC, DEC}) {
        outcomes.push_back(call(op, values, coins));
    }
    values = damaged(values);
    outcomes.push_back(call(DEC, values, coins));
    return outcomes;
}

TEST(Memory, Canaries) {
    summarise("nothing is written within 4096 bytes of a buffer");
    Cases cases(1, 8);
    for (uint64_t i = 0; cases.include(i); i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.damage.empty()) << outcome.damage;
        }
    }
}

TEST(Memory, UnchangedInputs) {
    summarise("pk, sk and ct are only read");
    Cases cases(1, 8);
    for (uint64_t i = 0; cases.include(i); i++) {
        for (const Outcome &outcome : every_path(seed + i)) {
            REQUIRE(outcome.input_damage.empty()) << outcome.input_damage;
        }
    }
}

TEST(Memory, MisalignedBuffers) {
    const Values aligned = exchange(seed);
    const bool replayable = is_replayable();
    Cases cases(1, 63);
    for (size_t offset = 1; cases.include(offset - 1); offset++) {
        note_circumstance("with the buffers at offset " + std::to_string(offset));
        const Values shifted = exchange(seed, offset);
        for (size_t f = 0; f < FIELDS; f++) {
            REQUIRE(!replayable || shifted[f] == aligned[f])
                << name(f) << " changes when the buffers are at offset " << offset;
        }
        REQUIRE(decapsulate(shifted, offset) == shifted[SS])
            << "the shared secrets differ when the buffers are at offset " << offset;
    }
    summarise(cases.count() + " offsets");
}

// As in SUPERCOP, dec may be asked to write its secret over either input.
TEST(Memory, OverlappingBuffers) {
    summarise("ss over ct, and over sk");
    const Values valid = exchange(seed);
    for (const Values &values : {valid, damaged(valid)}) {
        Values apart = values;
        const bool writes = call(DEC, apart, seed).status == 0;
        for (const field over : {CT, SK}) {
            Values shared = values;
            shared[over].resize(std::max(subject.bytes[over], subject.bytes[SS]));
            const buffers b = {
                {nullptr, shared[SK].data(), shared[CT].data(), shared[over].data()}};
            const int status = plugin_call(&subject, DEC, &b);
            shared[over].resize(subject.bytes[SS]);
            REQUIRE((status == 0) == writes && (!writes || shared[over] == apart[SS]))
                << "dec gives another result when ss is at the address of " << name(over);
        }
    }
}

// Whole pages between two wide stretches that cannot be touched.
class Fenced {
  public:
    static constexpr size_t FENCE = size_t{64} << 20;

    Fenced(size_t bytes, const std::string &too_low, const std::string &too_high)
        : inside(map(bytes)), below_({inside.start - FENCE, FENCE}, too_low),
          above_({inside.start + inside.length, FENCE}, too_high) {
    }
    ~Fenced() {
        munmap(inside.start - FENCE, inside.length + 2 * FENCE);
    }

    const Span inside;

  private:
    static Span map(size_t bytes) {
        const auto page = static_cast<size_t>(getpagesize());
        const size_t length = (bytes + page - 1) / page * page;
        void *all =
            mmap(nullptr, length + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uint8_t *start = all == MAP_FAILED ? nullptr : static_cast<uint8_t *>(all) + FENCE;
        if (start == nullptr || mprotect(start, length, PROT_READ | PROT_WRITE) != 0) {
            die("cannot map guard pages");
        }
        return {start, length};
    }

    Trap below_;
    Trap above_;
};

// Every buffer is flush with the fence at one of its ends, and the inputs are read-only.
void call_fenced(operation op, Values &values, uint64_t coins, bool at_end) {
    std::deque<Fenced> fenced;
    std::deque<Trap> inputs;
    buffers b{};
    for (size_t f = 0; f < FIELDS; f++) {
        const Span pages =
            fenced
                .emplace_back(subject.bytes[f], "reads or writes before the start of " + name(f),
                              "reads or writes past the end of " + name(f))
                .inside;
        b.of[f] = pages.start + (at_end ? pages.length - subject.bytes[f] : 0);
        std::copy(values[f].begin(), values[f].end(), b.of[f]);
        if ((WRITES[op] >> f & 1) == 0) {
            mprotect(pages.start, pages.length, PROT_READ);
            inputs.emplace_back(pages, "writes to its input " + name(f));
        }
    }
    prepare(op, coins);
    plugin_call(&subject, op, &b);
    for (size_t f = 0; f < FIELDS; f++) {
        values[f].assign(b.of[f], b.of[f] + subject.bytes[f]);
    }
}

TEST(Memory, GuardPages) {
    summarise("nothing is read or written before or after a buffer");
    Cases cases(2, 32);
    for (uint64_t i = 0; cases.include(i); i++) {
        Values values = filled(0);
        for (const operation op : {KEYPAIR, ENC, DEC}) {
            call_fenced(op, values, seed + i, i % 2 == 0);
        }
        values = damaged(values);
        call_fenced(DEC, values, seed + i, i % 2 == 0);
    }
}

// What musl gives a thread.
TEST(Memory, SmallStack) {
    summarise("it runs in a thread with 128 KiB of stack");
    const Fenced stack(128 << 10, "needs more than a thread's 128 KiB of stack",
                       "reaches above its stack");
    pthread_attr_t attributes;
    pthread_t thread;
    const auto work = [](void * /*unused*/) -> void * {
        witness_thread();
        every_path(seed);
        return nullptr;
    };
    if (pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setstack(&attributes, stack.inside.start, stack.inside.length) != 0 ||
        pthread_create(&thread, &attributes, work, nullptr) != 0) {
        die("cannot start a thread");
    }
    pthread_join(thread, nullptr);
}

} // namespace
