#include "lockstep.h"

#include <string.h>

#include "blocks.h"
#include "common/loader.h"
#include "published.h"
#include "support.h"

enum { MOST_READINGS = 1 << 27, RELEASE_BYTES = 1 << 27, MOST_EVENTS = 1 << 16 };

/* Bytes that the leader holds, and that are public from one moment on. They follow the header. */
typedef struct {
    uint64_t moment;
    int64_t offset; /* from the address of that store or call */
    uint64_t length;
    bool was_held; /* by some follower, before it was given them */
} release;

static struct {
    uint64_t differences;
    size_t event_count;
    size_t release_bytes;
    uint32_t event_by_digest[2 * MOST_EVENTS];
    uint64_t digests[MOST_EVENTS];
    event events[MOST_EVENTS];
    uint64_t readings[MOST_READINGS];
    uint8_t releases[RELEASE_BYTES];
} *shared;

static uint8_t *was_listed; /* for each byte of the key */

/* Of this run. */
static unsigned current_path;
static const uint8_t *public_key;
static bool is_listing;
static bool may_be_astray;
static bool are_secrets_other;
static size_t readings;
static uint64_t moment; /* counts the stores and the declassifications */
static size_t release_position;

void lockstep_start(size_t pk_bytes) {
    shared = map_shared(sizeof *shared);
    was_listed = allocate(pk_bytes);
}

uint64_t differences(void) {
    return shared->differences;
}

const event *events(size_t *count) {
    *count = shared->event_count;
    return shared->events;
}

void forget_events_from(size_t count) {
    shared->event_count = count;
}

/* A slot holds an event's number plus one, and is free if that event has been forgotten. */
static event *event_at(unsigned kind, const uint8_t *place, uint64_t bytes) {
    uint64_t state = current_calls_digest() ^ (uintptr_t)place ^ bytes << 48;
    const uint64_t digest = next_random(&state) + (uint64_t)current_path * EVENT_KINDS + kind;
    uint32_t *slot;
    for (uint64_t i = digest;; i++) {
        slot = &shared->event_by_digest[i % (2ULL * MOST_EVENTS)];
        if (*slot == 0 || *slot > shared->event_count) {
            break;
        }
        if (shared->digests[*slot - 1] == digest) {
            return &shared->events[*slot - 1];
        }
    }
    if (shared->event_count == MOST_EVENTS) {
        die("there are more than %d findings", MOST_EVENTS);
    }
    event *added = &shared->events[shared->event_count];
    *added = (event){.path = current_path, .kind = kind, .bytes = bytes, .frames = {place}};
    added->frame_count = 1 + current_calls(added->frames + 1, MOST_FRAMES - 1);
    shared->digests[shared->event_count] = digest;
    *slot = (uint32_t)++shared->event_count;
    return added;
}

/* The leader */

static uint64_t record(leak_kind kind, const uint8_t *place, uint64_t value) {
    (void)kind;
    (void)place;
    if (readings == MOST_READINGS) {
        die("it makes more than %d accesses and branches, which are too many to record",
            MOST_READINGS);
    }
    shared->readings[readings++] = value;
    return value;
}

static void record_release(const uint8_t *memory, const uint8_t *start, size_t length) {
    const release header = {moment, start - memory, length, false};
    if (shared->release_bytes + sizeof header + length > RELEASE_BYTES) {
        die("it makes more than %d bytes public", RELEASE_BYTES);
    }
    memcpy(shared->releases + shared->release_bytes, &header, sizeof header);
    memcpy(shared->releases + shared->release_bytes + sizeof header, start, length);
    shared->release_bytes += sizeof header + length;
}

/* Each byte of the key is listed where it first appears. */
static void list_window(const uint8_t *place, const uint8_t *window) {
    for (size_t i = 0; is_listing && i < WINDOW; i++) {
        uint8_t *listed = &was_listed[window - public_key] + i;
        if (!*listed) {
            *listed = true;
            event_at(EVENT_PUBLISHED, place, 0)->bytes++;
        }
    }
}

/* Looks at each window that overlaps the store, since a value may be stored a byte at a time. */
static void record_store(const uint8_t *place, uint8_t *memory, size_t length) {
    moment++;
    if (public_key == NULL || length == 0 || !is_readable(memory)) {
        return; /* a masked store need not be within mapped memory */
    }
    const uint8_t *end = memory + length + WINDOW - 1;
    const uint8_t *start = memory - (WINDOW - 1);
    while (!is_readable(start)) {
        start++;
    }
    while (!is_readable(end - 1)) {
        end--;
    }
    const uint8_t *run_start = start;
    const uint8_t *run_end = start;
    for (const uint8_t *bytes = start; bytes + WINDOW <= end; bytes++) {
        const uint8_t *window = find_published(bytes);
        if (window == NULL) {
            continue;
        }
        list_window(place, window);
        if (bytes > run_end) {
            if (run_end > run_start) {
                record_release(memory, run_start, (size_t)(run_end - run_start));
            }
            run_start = bytes;
        }
        run_end = bytes + WINDOW;
    }
    if (run_end > run_start) {
        record_release(memory, run_start, (size_t)(run_end - run_start));
    }
}

static void record_draw(const uint8_t *place, uint8_t *memory, size_t length) {
    randombytes(memory, length);
    record_store(place, memory, length);
}

static void record_declassification(const uint8_t *place, uint8_t *memory, size_t length) {
    moment++;
    record_release(memory, memory, length);
    if (is_listing) {
        event_at(EVENT_DECLASSIFIED, place, length)->calls++;
    }
}

const observer *lead(unsigned path, const uint8_t *pk, bool lists_releases) {
    static const observer leader = {record, record_store, record_draw, record_declassification};
    current_path = path;
    public_key = pk;
    is_listing = lists_releases;
    shared->release_bytes = 0;
    return &leader;
}

/* A follower */

static uint64_t compare(leak_kind kind, const uint8_t *place, uint64_t value) {
    const uint64_t expected = shared->readings[readings++];
    if (value != expected) {
        shared->differences++;
        event_at(kind, place, 0);
        if (kind == LEAK_BRANCH && !may_be_astray) {
            may_be_astray = true;
            skip_faults(); /* a branch that it was denied may have guarded an index */
        }
    }
    return expected;
}

/* The compiler may go on with a copy in a register, so those are replaced too. */
static void overwrite(uint8_t *memory, const uint8_t *bytes, size_t length) {
    if (memcmp(memory, bytes, length) == 0) {
        return; /* it may be read-only */
    }
    for (size_t i = 0; i + WINDOW <= length; i++) {
        uint64_t old;
        uint64_t replacement;
        memcpy(&old, memory + i, WINDOW);
        memcpy(&replacement, bytes + i, WINDOW);
        if (old != replacement && is_distinctive(memory + i)) {
            replace_in_registers(&traced, old, replacement);
        }
    }
    memcpy(memory, bytes, length);
}

/* A secret may choose between a part of pk and something else. Then some followers hold the
 * leader's bytes unaided, and the others' are no version of the published value. */
static bool is_secret_choice(release *header, const uint8_t *memory, const uint8_t *bytes) {
    size_t unequal = 0;
    for (size_t i = 0; i < header->length; i++) {
        unequal += memory[i] != bytes[i];
    }
    header->was_held |= unequal == 0 && are_secrets_other;
    return header->was_held && unequal > WINDOW / 2; /* a few bytes can be equal by chance */
}

static void apply_releases(uint8_t *memory, bool is_declared) {
    moment++;
    while (release_position < shared->release_bytes) {
        uint8_t *next = shared->releases + release_position;
        release header;
        memcpy(&header, next, sizeof header);
        if (header.moment != moment) {
            break;
        }
        const uint8_t *bytes = next + sizeof header;
        if (is_declared || !is_secret_choice(&header, memory + header.offset, bytes)) {
            overwrite(memory + header.offset, bytes, header.length);
        }
        memcpy(next, &header, sizeof header);
        release_position += sizeof header + header.length;
    }
}

static void follow_store(const uint8_t *place, uint8_t *memory, size_t length) {
    (void)place;
    (void)length;
    apply_releases(memory, false);
}

static void follow_declassification(const uint8_t *place, uint8_t *memory, size_t length) {
    (void)place;
    (void)length;
    apply_releases(memory, true);
}

static void follow_draw(const uint8_t *place, uint8_t *memory, size_t length) {
    randombytes(memory, length);
    follow_store(place, memory, length);
}

const observer *follow(unsigned path, bool has_other_secrets) {
    static const observer follower = {compare, follow_store, follow_draw, follow_declassification};
    are_secrets_other = has_other_secrets;
    current_path = path;
    return &follower;
}
