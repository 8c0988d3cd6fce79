/* What the pipeline says of one instruction: when it issued, and the cause of each cycle charged to it. */
#ifndef SLOT_H
#define SLOT_H

#include "opcode.h"

typedef enum {
    /* Cycles in which something issued: one real instruction, two, or only nop and lnop. */
    CAUSE_SINGLE,
    CAUSE_DUAL,
    CAUSE_NOP,
    /* Waits before the instruction issues, in the order in which they pass. */
    CAUSE_DEPENDENCY,
    CAUSE_FP_CONFLICT,
    CAUSE_HINT_WAIT,
    CAUSE_FETCH,
    CAUSE_CHANNEL_RETRY,
    /* Cycles after it in which it lets nothing issue. The flush of a sync counts as a miss. */
    CAUSE_DOUBLE,
    CAUSE_BRANCH_MISS,
    CAUSE_CHANNEL_READ,
    /* Waits on a blocking channel, which only a run can count: for the MFC, and for anything else. */
    CAUSE_DMA_WAIT,
    CAUSE_CHANNEL_WAIT,
    CAUSE_COUNT
} Cause;

enum { FIRST_WAIT = CAUSE_DEPENDENCY };

/* Whether its cycles pass after the instruction that they are charged to. */
static inline bool cause_is_penalty(Cause cause)
{
    return cause >= CAUSE_DOUBLE && cause < CAUSE_DMA_WAIT;
}

typedef enum {
    PAIRING_NONE,
    PAIRING_FIRST,
    PAIRING_SECOND, /* issued together */
    PAIRING_SPLIT_FIRST,
    PAIRING_SPLIT_SECOND, /* would have, but for a dependency */
} Pairing;

typedef struct {
    int64_t issue;
    /* A wait on a blocking channel has no bound, so it is kept here and not in `cycles`. */
    uint64_t blocked;
    uint32_t producer; /* the instruction that writes `awaited`, or NO_INDEX */
    uint32_t hint;     /* the hint that serves this branch or, failing that, made this wait; or NO_INDEX */
    uint8_t cycles[CAUSE_COUNT];
    uint8_t blocked_by;   /* the Cause of `blocked` */
    uint8_t awaited;      /* the last register that it waited for, or NO_REGISTER */
    uint8_t pairing;      /* Pairing */
    uint8_t shared_cause; /* for PAIRING_SECOND: the cause of the cycle that the two share */
    bool taken;
    uint8_t miss_if_taken, miss_if_not_taken; /* of a branch: the cycles lost either way */
} Slot;

/* The pipeline learns of a pair only with its second; this tells the first. Call it for any two in a row. */
void slot_join(Slot *first, const Slot *second);

/* The cycles in which nothing issued before it did; all in which nothing issued; and all that are charged to
 * it. None of them counts `blocked`. */
static inline unsigned slot_wait_cycles(const Slot *slot)
{
    const uint8_t *cycles = slot->cycles;
    return (unsigned)(cycles[CAUSE_DEPENDENCY] + cycles[CAUSE_FP_CONFLICT] + cycles[CAUSE_HINT_WAIT] +
                      cycles[CAUSE_FETCH] + cycles[CAUSE_CHANNEL_RETRY]);
}

static inline unsigned slot_stall_cycles(const Slot *slot)
{
    return slot_wait_cycles(slot) + slot->cycles[CAUSE_DOUBLE] + slot->cycles[CAUSE_BRANCH_MISS] +
           slot->cycles[CAUSE_CHANNEL_READ];
}

static inline unsigned slot_cycles(const Slot *slot)
{
    return slot_stall_cycles(slot) + slot->cycles[CAUSE_SINGLE] + slot->cycles[CAUSE_DUAL] +
           slot->cycles[CAUSE_NOP];
}

/* As a JSON key ("branch_miss") and as words ("branch miss"). */
const char *cause_key(Cause cause);
const char *cause_name(Cause cause);

#endif
