// What the plug-in does when memory runs out. The program's own allocation functions stand in for
// the C library's, in the libraries that the plug-in loads too.
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <numeric>
#include <random>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "suite.h"

namespace {

thread_local size_t allocations;
thread_local size_t failing = SIZE_MAX;

bool fails_now() {
    if (allocations++ != failing) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" {
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size) noexcept {
    return fails_now() ? nullptr : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) noexcept {
    return fails_now() ? nullptr : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) noexcept {
    return size > 0 && fails_now() ? nullptr : __libc_realloc(memory, size);
}

void *memalign(size_t alignment, size_t size) noexcept {
    return fails_now() ? nullptr : __libc_memalign(alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
    return memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) noexcept {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) {
        return EINVAL;
    }
    void *block = memalign(alignment, size);
    if (block == nullptr) {
        return ENOMEM;
    }
    *memory = block;
    return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)

namespace {

struct Result {
    Values values;
    int status;
    size_t allocations;
    size_t coins;
};

// An exception that the plug-in lets out stops the process.
Result call_failing(operation op, Values values, size_t allocation) noexcept {
    for (size_t f = 0; f < FIELDS; f++) {
        if ((WRITES[op] >> f & 1) != 0) {
            std::fill(values[f].begin(), values[f].end(), 0);
        }
    }
    const buffers b = {
        {values[PK].data(), values[SK].data(), values[CT].data(), values[SS].data()}};
    prepare(op, seed);
    allocations = 0;
    failing = allocation;
    const int status = plugin_call(&subject, op, &b);
    failing = SIZE_MAX;
    const size_t count = allocations;
    return {std::move(values), status, count, drawn(op)};
}

// The secret with which dec would reject this ciphertext, or nothing if that cannot be told. A
// change in the decrypting part of sk makes it reject, and two such changes give the same secret.
Bytes rejection_secret(const Values &values, const Bytes &true_secret) {
    const size_t length = values[SK].size();
    std::vector<Bytes> seen;
    for (const size_t place : {size_t{0}, size_t{3}, size_t{6}, length / 4, length / 2}) {
        Values changed = values;
        changed[SK][place % length] ^= 1;
        if (call_plain(DEC, changed, seed) != 0 || changed[SS] == true_secret) {
            continue;
        }
        if (std::find(seen.begin(), seen.end(), changed[SS]) != seen.end()) {
            return changed[SS];
        }
        seen.push_back(changed[SS]);
    }
    return {};
}

// One way through one operation, with all the memory that it asks for.
struct Path {
    std::string title;
    Values inputs;
    Result usual;
    operation op;
    bool repeats;

    Path(std::string text, operation which, const Values &values)
        : title(std::move(text)), inputs(values), usual(call_failing(which, inputs, SIZE_MAX)),
          op(which), repeats(call_failing(op, inputs, SIZE_MAX).values == usual.values) {
    }

    // Code with its own generator, or code that draws again and retries, may give other bytes.
    // They must then work.
    [[nodiscard]] bool allows(Result result) const {
        if (result.status != 0 || (usual.status == 0 && result.values == usual.values)) {
            return true;
        }
        if (op == DEC) {
            // Under implicit rejection, the rejection secret is how dec reports an error.
            return usual.status == 0 &&
                   (!repeats || result.values[SS] == rejection_secret(inputs, usual.values[SS]));
        }
        if (repeats && result.coins <= usual.coins) {
            return false;
        }
        return (op == ENC || call_plain(ENC, result.values, seed) == 0) &&
               decapsulate(result.values) == result.values[SS];
    }
};

// In a process of its own, since to stop is a fair answer.
bool drops_failure(const Path &path, size_t allocation) {
    static void *shared =
        mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        die("cannot map a shared page");
    }
    auto *dropped = static_cast<volatile bool *>(shared);
    *dropped = false;
    note_operation(OPERATION_NAMES[path.op]);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
            signal(number, SIG_DFL);
        }
        const Result result = call_failing(path.op, path.inputs, allocation);
        *dropped = true; // should its outputs crash the next operation
        *dropped = !path.allows(result);
        _exit(0);
    }
    if (child < 0 || waitpid(child, nullptr, 0) != child) {
        die("cannot start a process");
    }
    return *dropped;
}

TEST(Memory, FailedAllocations) {
    const Values valid = exchange(seed);
    decapsulate(valid); // whatever is set up once is now there
    const Path paths[] = {{"keypair", KEYPAIR, valid},
                          {"enc", ENC, valid},
                          {"dec", DEC, valid},
                          {"dec of an invalid ciphertext", DEC, damaged(valid)}};
    size_t tried = 0;
    size_t total = 0;
    for (const Path &path : paths) {
        std::vector<size_t> order(path.usual.allocations);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
        Cases cases(4, order.size(), 120);
        for (size_t i = 0; cases.include(i); i++) {
            const std::string where = "when allocation " + std::to_string(order[i] + 1) + " of " +
                                      std::to_string(order.size()) + " fails";
            note_circumstance(where);
            REQUIRE(!drops_failure(path, order[i]))
                << where << ", " << path.title << " reports success with wrong bytes";
        }
        tried += cases.done();
        total += order.size();
    }
    SKIP_UNLESS(total > 0, "it allocates no memory");
    summarise((tried < total ? "in the time allowed, " + std::to_string(tried) + " of " : "") +
              std::to_string(total) +
              " allocations failed in turn, and each gave an error, a rejection, a stop or the "
              "right bytes");
}

} // namespace
