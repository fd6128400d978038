// Set-up on first use, and whether it survives a second thread.
//
// A race between free-running threads is rarely lost. So one thread is held just before a chosen
// write to the library's data, while another makes all its calls. Each such schedule needs data
// that has not been set up, and so runs in a fork of a process that has made no call.
#include <atomic>
#include <csignal>
#include <cstring>
#include <elf.h>
#include <set>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "counter.h"
#include "suite.h"
#include "transcript.h"

namespace {

#if defined(__x86_64__)
constexpr size_t MOST_WRITES = 2048; // that are followed; each costs two signals
#else
constexpr size_t MOST_WRITES = 1; // a process cannot step through its own instructions
#endif

// What a fork tells its parent.
struct Report {
    size_t writes;
    bool writes_again; // when the same calls are repeated
    bool replayable;
    uint64_t nanoseconds; // of one transcript
    size_t digests[2];    // of the transcripts of `seed` and `seed + 1`
    bool differs;         // a transcript of this fork is wrong
};

std::vector<Span> data;
struct sigaction usual_action;
std::set<size_t> pauses; // numbers of writes, from 1
size_t last_write;       // to be followed
uint64_t patience;       // in nanoseconds; after it, the other thread counts as waiting for a lock
std::atomic<size_t> writes;
std::atomic<size_t> turns_given;
std::atomic<size_t> turns_taken;

void step_after_return([[maybe_unused]] void *context, [[maybe_unused]] bool step) {
#if defined(__x86_64__)
    constexpr greg_t TRAP_FLAG = 1 << 8;
    greg_t &flags = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_EFL];
    flags = step ? flags | TRAP_FLAG : flags & ~TRAP_FLAG;
#endif
}

// False if the other thread does not finish.
bool give_turn() {
    turns_given++;
    for (const uint64_t end = nanoseconds() + patience; nanoseconds() < end; usleep(100)) {
        if (turns_taken == turns_given) {
            return true;
        }
    }
    return false;
}

void before_write(int /*number*/, siginfo_t *info, void *context) {
    const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
    if (std::none_of(data.begin(), data.end(), [&](Span span) { return span.holds(address); })) {
        sigaction(SIGSEGV, &usual_action, nullptr); // a crash, which happens again on return
        return;
    }
    protect(data, PROT_READ | PROT_WRITE);
    const size_t number = ++writes;
    const bool is_alone = pauses.count(number) == 0 || give_turn();
    step_after_return(context, is_alone && number < last_write);
}

void after_write(int /*number*/, siginfo_t * /*info*/, void *context) {
    step_after_return(context, false);
    protect(data, PROT_READ);
}

Transcript transcribe_following(size_t count) {
    struct sigaction action = {};
    struct sigaction usual_trap = {};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = before_write;
    sigaction(SIGSEGV, &action, &usual_action);
    action.sa_sigaction = after_write;
    sigaction(SIGTRAP, &action, &usual_trap);
    writes = 0;
    last_write = count;
    protect(data, PROT_READ);
    const Transcript transcript = transcribe(seed);
    protect(data, PROT_READ | PROT_WRITE);
    sigaction(SIGSEGV, &usual_action, nullptr);
    sigaction(SIGTRAP, &usual_trap, nullptr);
    return transcript;
}

size_t digest(const Transcript &transcript) {
    std::string all(transcript.rejected.begin(), transcript.rejected.end());
    for (const Bytes &value : transcript.sent) {
        all.append(value.begin(), value.end());
    }
    return std::hash<std::string>()(all);
}

// One thread alone. It shows what to expect, and that the code runs while it is followed.
void observe(Report &report) {
    report.digests[0] = digest(transcribe_following(MOST_WRITES));
    report.replayable = is_replayable();
    report.writes = writes;
    if (report.writes > 0) {
        transcribe_following(1);
        report.writes_again = writes > 0;
        const uint64_t start = nanoseconds();
        report.digests[1] = digest(transcribe(seed + 1));
        report.nanoseconds = nanoseconds() - start;
    }
}

void interleave(Report &report) {
    const auto is_right = [&](const Transcript &transcript, size_t which) {
        return transcript.received == transcript.sent[SS] &&
               (!report.replayable || digest(transcript) == report.digests[which]);
    };
    std::atomic<bool> finished = false;
    bool other_is_right = true;
    std::thread other([&] {
        witness_thread();
        for (; !finished || turns_taken < turns_given; usleep(100)) {
            if (turns_taken < turns_given) {
                other_is_right = is_right(transcribe(seed + 1), 1) && other_is_right;
                turns_taken++;
            }
        }
    });
    const Transcript held = transcribe_following(*pauses.rbegin());
    finished = true;
    other.join();
    report.differs = !other_is_right || !is_right(held, 0) || !is_right(transcribe(seed), 0);
}

// False if the fork died.
bool in_fork(void (*work)(Report &), Report &report) {
    const pid_t child = fork();
    if (child == 0) {
        work(report);
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        die("cannot fork");
    }
    return status == 0;
}

// Holding before one write finds a flag that is set too early. Holding before the first as well
// lets both threads do the set-up, which finds one that spoils the other's finished work.
std::vector<std::set<size_t>> schedules(size_t count) {
    std::set<size_t> places = {count, std::max<size_t>(count - 1, 1), (count + 1) / 2};
    for (size_t place = 1; place < count; place = place < 4 ? place + 1 : 4 * place) {
        places.insert(place);
    }
    std::vector<std::set<size_t>> all;
    for (const size_t place : places) {
        all.push_back({place});
        if (place > 1) {
            all.push_back({1, place});
        }
    }
    return all;
}

// The summary and the finding begin with the property's value.
TEST(State, SetsUpOnFirstUse) {
    void *shared =
        mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        die("cannot map shared memory");
    }
    Report &report = *static_cast<Report *>(shared);
    data = segments(PF_W);
    SKIP_UNLESS(in_fork(observe, report), "it does not run while its writes are followed");
    SKIP_UNLESS(!report.writes_again, "its writes to global variables do not stop");
    if (report.writes == 0) {
        summarise("no: it writes to no global variable");
        return;
    }
    patience = 15000000 + 4 * report.nanoseconds;
    const std::vector<std::set<size_t>> all = schedules(report.writes);
    Cases cases(3, all.size(), 60);
    for (size_t i = 0; cases.include(i); i++) {
        pauses = all[i];
        const bool lived = in_fork(interleave, report);
        REQUIRE(lived && !report.differs)
            << "unsafely: " << (lived ? "a result is wrong" : "it crashes")
            << " if a second thread calls just before write " << (pauses.size() > 1 ? "1 and " : "")
            << *pauses.rbegin() << " of the set-up";
    }
    summarise("yes: its writes to global variables stop, and two threads get the right results (" +
              cases.count() + " interleavings)");
}

} // namespace
