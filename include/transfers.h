/* What a run's DMA transfers took, and the run as a timeline. docs/dma.md has the model and its rules (M1
 * ...). Totals are those of the profiled stretch. Instructions and functions are indexes in the execution's
 * program. */
#ifndef TRANSFERS_H
#define TRANSFERS_H

#include "alloc.h"
#include "memory_model.h"

/* The lane of getllar, putllc and putlluc comes after those of the tags, since they have none. */
enum { TAG_COUNT = 32, ATOMIC_LANE = TAG_COUNT };

typedef enum { RUN_BOUND_COMPUTING, RUN_BOUND_LATENCY, RUN_BOUND_BANDWIDTH } RunBound;

/* A command in the source, with all the times that it ran. A compiler's copies of it count as one. */
typedef struct {
    uint32_t instruction; /* the first wrch to MFC_Cmd that gave it */
    const MfcOpcode *opcode;
    uint32_t tags; /* a bit for each that it used */
    uint64_t count, bytes;
    uint64_t pieces;         /* its transfers: one each time, or a list's elements */
    uint64_t adjoining;      /* those that began in main memory where the one before ended */
    uint64_t requests;       /* M7 */
    uint64_t least_requests; /* what they would be with both ends on a 128-byte line */
    bool has_one_buffer;     /* it always had the same local address */

    uint64_t cycles; /* from each wrch to that command's end */
    uint64_t hidden; /* of those, the ones in which the SPU did not wait for any transfer */
    uint64_t busy;   /* the cycles in which at least one of its commands was under way */
    uint64_t waited; /* the SPU was blocked, or polled, until this command ended */
    uint32_t waiter; /* the instruction of its longest wait, or NO_INDEX */
    /* The computing since the wait before each of its waits, and the part of that which ran beside it. */
    uint64_t computed, computed_beside;
} CommandProfile;

/* In bytes a cycle, while it was under way. */
static inline double command_rate(const CommandProfile *command)
{
    return command->busy ? (double)command->bytes / (double)command->busy : 0;
}

static inline double command_hidden_share(const CommandProfile *command)
{
    return command->cycles ? (double)command->hidden / (double)command->cycles : 1;
}

/* One bar of the timeline or, if `count` is above 1, that many with the same subject, instruction and lane.
 */
typedef struct {
    int64_t start, end; /* cycles from the start of the run; `end` is the first that is not in it */
    uint64_t count;
    uint64_t amount; /* a transfer's bytes; otherwise cycles, which is end - start for one bar */
    uint64_t number; /* of the transfer, or of the one waited for, from 1; the first's if there are several */
    uint32_t subject;     /* a span's function; otherwise an index into `commands`, or NO_INDEX for none */
    uint32_t instruction; /* the one that waited */
    uint32_t lane;        /* the transfer's tag, or ATOMIC_LANE */
} TimelineEvent;

/* In the order of their starts. The first half of the limit is kept as it is. Of the rest, like events that
 * start in the same `grain` cycles are merged, and the grain doubles until they fit. None is dropped. */
typedef struct {
    VECTOR(TimelineEvent) events;
    int64_t grain;       /* 0: nothing is merged */
    int64_t merged_from; /* the start of the first that may be */
    uint32_t room;       /* above the limit only if there are too many unlike events to fit it */
} EventSeries;

/* The limits for each series: what a page draws quickly, and what Perfetto opens. */
enum { MAX_PAGE_EVENTS = 60000, MAX_TRACE_EVENTS = 2000000 };

typedef struct {
    bool is_recorded;
    uint32_t limit;
    EventSeries spans;     /* the function that runs, its waits included */
    EventSeries waits;     /* on any channel; those that are not for a transfer have no subject */
    EventSeries transfers; /* from the wrch to the command's end; they overlap, also within a lane */
} Timeline;

typedef struct {
    VECTOR(CommandProfile) commands; /* in the order of their first run; empty if the run gave none */
    MemoryModel memory;
    uint64_t count, bytes;
    /* What they cost the SPU. `blocked` and `port` (M14) add up to the cause dma_wait. */
    uint64_t blocked, port, polled;
    uint64_t free_cycles;      /* the run without those three */
    uint64_t streaming_cycles; /* the requests alone, back to back */
    RunBound bound;
    Timeline timeline;
} Transfers;

#endif
