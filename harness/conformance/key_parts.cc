#include "key_parts.h"

#include <algorithm>
#include <cstring>
#include <pthread.h>
#include <string_view>
#include <sys/mman.h>
#include <unordered_set>

#include "declared.h"
#include "digests.h"
#include "witness.h"

namespace {

// No secret shares this many bytes with public data by chance.
constexpr size_t MATCH = 16;
constexpr size_t STACK_BYTES = size_t{8} << 20;

std::string_view block_at(const Bytes &bytes, size_t i) {
    return {reinterpret_cast<const char *>(bytes.data()) + i, MATCH};
}

void mark_copies(std::vector<bool> &marks, const Bytes &sk, const Bytes &known) {
    std::unordered_set<std::string_view> unmatched;
    for (size_t i = 0; i + MATCH <= sk.size(); i++) {
        unmatched.insert(block_at(sk, i));
    }
    for (size_t i = 0; i + MATCH <= known.size(); i++) {
        unmatched.erase(block_at(known, i));
    }
    for (size_t i = 0; i + MATCH <= sk.size(); i++) {
        // A sparse secret has runs of zeros, as any stack has.
        const bool is_uniform = memcmp(&sk[i], &sk[i + 1], MATCH - 1) == 0;
        if (!is_uniform && unmatched.count(block_at(sk, i)) == 0) {
            std::fill_n(marks.begin() + static_cast<ptrdiff_t>(i), MATCH, true);
        }
    }
}

// Of pk alone, and with a byte that separates domains before or after it.
Bytes digests_of(const Bytes &pk) {
    Bytes all;
    const auto add = [&](const uint8_t *a, size_t a_length, const uint8_t *b, size_t b_length) {
        all.resize(all.size() + DIGESTS_BYTES);
        common_digests(&all[all.size() - DIGESTS_BYTES], a, a_length, b, b_length);
    };
    add(pk.data(), pk.size(), nullptr, 0);
    const unsigned domains = pk.size() <= 1 << 16 ? 8 : 0; // nobody hashes a huge key
    for (unsigned i = 0; i < domains; i++) {
        const auto domain = static_cast<uint8_t>(i);
        add(&domain, 1, pk.data(), pk.size());
        add(pk.data(), pk.size(), &domain, 1);
    }
    return all;
}

// The part of a fresh stack that enc has used.
Bytes stack_after_enc(const Bytes &pk) {
    Values values = filled(0);
    values[PK] = pk;
    void *stack =
        mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto work = [](void *inputs) -> void * {
        witness_thread();
        call_plain(ENC, *static_cast<Values *>(inputs), seed);
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread;
    if (stack == MAP_FAILED || pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setstack(&attributes, stack, STACK_BYTES) != 0 ||
        pthread_create(&thread, &attributes, work, &values) != 0) {
        die("cannot start a thread");
    }
    pthread_join(thread, nullptr);
    const auto *begin = static_cast<const uint8_t *>(stack);
    const uint8_t *end = begin + STACK_BYTES;
    Bytes used(std::find_if(begin, end, [](uint8_t byte) { return byte != 0; }), end);
    munmap(stack, STACK_BYTES);
    return used;
}

} // namespace

// The stranger's key is made last, so that no register that enc may spill holds the victim's.
KeyParts::KeyParts(Values of_victim)
    : victim(std::move(of_victim)), stranger_(exchange(seed + 1)), public_(subject.bytes[SK]) {
    for (const Bytes &known : {stack_after_enc(victim[PK]), victim[PK], digests_of(victim[PK])}) {
        mark_copies(public_, victim[SK], known);
    }
    for (const ByteRange range : read_declared().public_in_sk) {
        std::fill_n(public_.begin() + static_cast<ptrdiff_t>(range.offset), range.length, true);
    }
}

Bytes KeyParts::secret_of(const Bytes &sk) const {
    Bytes secret;
    for (size_t i = 0; i < sk.size(); i++) {
        if (!public_[i]) {
            secret.push_back(sk[i]);
        }
    }
    return secret;
}

Bytes KeyParts::forged_key() const {
    Bytes sk = stranger_[SK];
    for (size_t i = 0; i < sk.size(); i++) {
        sk[i] = public_[i] ? victim[SK][i] : sk[i];
    }
    return sk;
}
