// What the process was doing when it died, kept in a file that the driver reads afterwards.
#ifndef KEMBENCH_WITNESS_H
#define KEMBENCH_WITNESS_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

struct Span {
    uint8_t *start;
    size_t length;

    [[nodiscard]] bool holds(uintptr_t address) const {
        return address - reinterpret_cast<uintptr_t>(start) < length;
    }
};

// The pages of the subject's library whose segments have this ELF flag, PF_X or PF_W.
std::vector<Span> segments(unsigned flag);

// Sets the access to those pages, as mprotect does.
void protect(const std::vector<Span> &spans, int access);

void witness_open(const std::string &path);

// Gives the calling thread room for the report of a crash, even when its own stack is used up.
void witness_thread();

void note_operation(const char *text);

// Completes "dec crashed, ...".
void note_circumstance(const std::string &text);

// While it lives, a fault within the span is reported as "dec " and the meaning.
class Trap {
  public:
    Trap(Span where, std::string text);
    Trap(const Trap &) = delete;
    Trap &operator=(const Trap &) = delete;
    ~Trap();

    const Span span;
    const std::string meaning;
};

#endif
