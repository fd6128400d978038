/* Compares runs that differ only in their secrets. The leader records what its probes read. Each
 * follower checks its own readings against those, and is made to take the leader's branches, so
 * that one leak does not hide the next. Where a value becomes public, it gets the leader's. */
#ifndef KEMBENCH_TRACE_LOCKSTEP_H
#define KEMBENCH_TRACE_LOCKSTEP_H

#include "execute.h"

enum { MOST_FRAMES = 32 };

/* They continue leak_kind. */
enum { EVENT_DECLASSIFIED = LEAK_KINDS, EVENT_PUBLISHED, EVENT_KINDS };

/* One for each path, kind and stack. */
typedef struct {
    unsigned path;
    unsigned kind;
    uint64_t calls;
    uint64_t bytes; /* of one call if declassified, and of all if published */
    size_t frame_count;
    const uint8_t *frames[MOST_FRAMES];
} event;

/* Before the first fork: runs are child processes, and share the recording and the events. */
void lockstep_start(size_t pk_bytes);

/* Stores of bytes of `pk` become public, unless it is NULL. Call publish() first. */
const observer *lead(unsigned path, const uint8_t *pk, bool lists_releases);
const observer *follow(unsigned path, bool has_other_secrets);

/* How often followers have differed from their leaders. */
uint64_t differences(void);

/* In the order of their first occurrence. */
const event *events(size_t *count);
void forget_events_from(size_t count);

#endif
