// bench OUT TRACK COUNTER SEED ROUNDS BLOCK operations|kernels PLUGIN...: one process of a race.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>

#include "coins.h"
#include "counter.h"
#include "kernel_timer.h"
#include "plugin.h"
#include "race.h"

namespace {

[[noreturn]] void misbehaved(const char *subject, const char *what) {
    fprintf(stderr, "%s %s\n", subject, what);
    _Exit(EXIT_FAILURE);
}

// A plug-in that parses its keys enters the rounds of enc and dec three times. Its candidate
// numbers are form * plugins + plugin, so every form is paired with the baseline's calls.
enum Form : uint8_t { FROM_BYTES, PREPARED, PARSING };

const kembench_key_object *key_object(const plugin &p, operation op) {
    if (p.prepared == nullptr || op == KEYPAIR) {
        return nullptr;
    }
    const kembench_key_object &object = op == ENC ? p.prepared->pk : p.prepared->sk;
    return object.parse != nullptr ? &object : nullptr;
}

// The keys of timed keypair calls go on to enc, and its ciphertexts to dec. So no input repeats,
// and every timed call is checked. All candidates get the same coins and the same buffers.
class Operations {
  public:
    Operations(const std::vector<plugin> &plugins, const Schedule &schedule)
        : plugins_(plugins), seed_(schedule.seed), kept_(plugins.size()) {
        size_t largest[FIELDS] = {};
        size_t largest_object = 1;
        for (size_t c = 0; c < plugins.size(); c++) {
            if (const kembench_prepared_keys *keys = plugins[c].prepared) {
                largest_object = std::max({largest_object, keys->pk.bytes, keys->sk.bytes});
            }
            for (size_t f = 0; f < FIELDS; f++) {
                largest[f] = std::max(largest[f], plugins[c].bytes[f]);
                kept_[c][f].resize(plugins[c].bytes[f] * schedule.samples());
            }
        }
        work_ = buffers_allocate(largest, 0);
        room_ = allocate(largest_object);
    }

    uint64_t sample(operation op, size_t candidate, size_t index) {
        const size_t c = candidate % plugins_.size();
        const auto form = static_cast<Form>(candidate / plugins_.size());
        const plugin &p = plugins_[c];
        const auto kept = [&](size_t f) { return &kept_[c][f][index * p.bytes[f]]; };
        for (size_t f = 0; f < FIELDS; f++) {
            if ((READS[op] >> f & 1) != 0) {
                memcpy(work_.of[f], kept(f), p.bytes[f]);
            } else if ((WRITES[op] >> f & 1) != 0) {
                memset(work_.of[f], op, p.bytes[f]);
            }
        }
        coins_seed(seed_ + index * OPERATIONS + op);

        if (form == PARSING) {
            return time_parsing(*key_object(p, op), op);
        }
        const uint64_t time = form == PREPARED ? time_prepared(p, op) : time_from_bytes(p, op);
        if (op == DEC && memcmp(work_.of[SS], kept(SS), p.bytes[SS]) != 0) {
            misbehaved("the two shared secrets", "differ");
        }
        for (size_t f = 0; f < FIELDS; f++) {
            if ((WRITES[op] >> f & 1) != 0) {
                memcpy(kept(f), work_.of[f], p.bytes[f]);
            }
        }
        return time;
    }

  private:
    static void require_success(int status, const char *subject) {
        if (status != 0) {
            misbehaved(subject, "returned an error");
        }
    }

    uint64_t time_from_bytes(const plugin &p, operation op) {
        const uint64_t start = counter_read();
        const int status = plugin_call(&p, op, &work_);
        const uint64_t time = counter_read() - start;
        require_success(status, OPERATION_NAMES[op]);
        return time;
    }

    // With freeing, so that this and the prepared call add up to the call from bytes.
    uint64_t time_parsing(const kembench_key_object &object, operation op) {
        const uint64_t start = counter_read();
        parse(object, op);
        object.release(room_);
        return counter_read() - start;
    }

    uint64_t time_prepared(const plugin &p, operation op) {
        const kembench_key_object &object = *key_object(p, op);
        uint8_t *const ct = work_.of[CT];
        uint8_t *const ss = work_.of[SS];
        parse(object, op);
        const uint64_t start = counter_read();
        const int status =
            op == ENC ? p.prepared->enc(ct, ss, room_) : p.prepared->dec(ss, ct, room_);
        const uint64_t time = counter_read() - start;
        require_success(status, OPERATION_NAMES[op]);
        object.release(room_);
        return time;
    }

    void parse(const kembench_key_object &object, operation op) {
        require_success(object.parse(room_, work_.of[op == ENC ? PK : SK]), "parsing a key");
    }

    const std::vector<plugin> &plugins_;
    uint64_t seed_;
    std::vector<std::array<std::vector<uint8_t>, FIELDS>> kept_;
    buffers work_{};
    uint8_t *room_ = nullptr; // for a parsed key
};

std::vector<Comparison> compare_operations(const std::vector<plugin> &plugins,
                                           const Schedule &schedule) {
    const auto operations = std::make_shared<Operations>(plugins, schedule);
    std::vector<size_t> everyone(plugins.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    std::vector<Comparison> comparisons;
    for (const operation op : {KEYPAIR, ENC, DEC}) {
        const auto sample = [=](size_t c, size_t i) { return operations->sample(op, c, i); };
        comparisons.push_back({OPERATION_NAMES[op], everyone, 1, sample});
        for (const size_t c : everyone) {
            if (key_object(plugins[c], op) != nullptr) {
                comparisons.back().candidates.push_back(PREPARED * plugins.size() + c);
                comparisons.back().candidates.push_back(PARSING * plugins.size() + c);
            }
        }
    }
    return comparisons;
}

std::vector<Comparison> compare_kernels(const std::vector<plugin> &plugins,
                                        const Schedule &schedule) {
    std::map<std::string, std::map<size_t, const kembench_kernel *>> offers;
    for (size_t c = 0; c < plugins.size(); c++) {
        for (size_t i = 0; i < plugins[c].kernel_count; i++) {
            offers[plugins[c].kernels[i].name][c] = &plugins[c].kernels[i];
        }
    }
    std::vector<Comparison> comparisons;
    for (const auto &[name, offered] : offers) {
        const auto kernel = std::make_shared<KernelTimer>(offered, schedule.seed);
        const auto sample = [=](size_t c, size_t i) { return kernel->sample(c, i); };
        comparisons.push_back({name, {}, kernel->batch(), sample});
        for (const auto &offer : offered) {
            comparisons.back().candidates.push_back(offer.first);
        }
    }
    return comparisons;
}

} // namespace

int main(int /*argc*/, char **argv) {
    arguments args = {argv + 1};
    const char *out = take_text(&args);
    track_candidate_in(take_text(&args));
    counter_open(take_text(&args));
    counter_on_failure([] { enter_candidate(UINT32_MAX); }); // no candidate is to blame
    Schedule schedule{};
    schedule.seed = take_number(&args);
    schedule.rounds = take_number(&args);
    schedule.block = take_number(&args);
    const auto compare =
        strcmp(take_text(&args), "kernels") == 0 ? compare_kernels : compare_operations;

    std::vector<plugin> plugins;
    while (*args.next != nullptr) {
        enter_candidate(plugins.size());
        plugins.push_back(plugin_load(&args));
    }
    run_race(compare(plugins, schedule), schedule, out);
    counter_confirm();
    return 0;
}
