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
    CAUSE_COUNT
} Cause;

enum { FIRST_WAIT = CAUSE_DEPENDENCY, FIRST_PENALTY = CAUSE_DOUBLE };

typedef enum {
    PAIRING_NONE,
    PAIRING_FIRST,
    PAIRING_SECOND, /* issued together */
    PAIRING_SPLIT_FIRST,
    PAIRING_SPLIT_SECOND, /* would have, but for a dependency */
} Pairing;

typedef struct {
    int32_t issue;
    uint32_t producer; /* the instruction that writes `awaited`, or NO_INDEX */
    uint32_t hint;     /* the hint that serves this branch or, failing that, made this wait; or NO_INDEX */
    uint8_t cycles[CAUSE_COUNT];
    uint8_t awaited;      /* the last register that it waited for, or NO_REGISTER */
    uint8_t pairing;      /* Pairing */
    uint8_t shared_cause; /* for PAIRING_SECOND: the cause of the cycle that the two share */
    bool taken;
    uint8_t miss_if_taken, miss_if_not_taken; /* of a branch: the cycles lost either way */
} Slot;

/* The pipeline learns of a pair only with its second; this tells the first. Call it for any two in a row. */
void slot_join(Slot *first, const Slot *second);

/* The cycles in which nothing issued before it did; all in which nothing issued; and all that are charged to
 * it. */
static inline unsigned slot_wait_cycles(const Slot *slot)
{
    const uint8_t *cycles = slot->cycles;
    return (unsigned)(cycles[CAUSE_DEPENDENCY] + cycles[CAUSE_FP_CONFLICT] + cycles[CAUSE_HINT_WAIT] +
                      cycles[CAUSE_FETCH] + cycles[CAUSE_CHANNEL_RETRY]);
}

static inline unsigned slot_stall_cycles(const Slot *slot)
{
    return slot_wait_cycles(slot) + slot->cycles[CAUSE_DOUBLE] + slot->cycles[CAUSE_BRANCH_MISS];
}

static inline unsigned slot_cycles(const Slot *slot)
{
    return slot_stall_cycles(slot) + slot->cycles[CAUSE_SINGLE] + slot->cycles[CAUSE_DUAL] +
           slot->cycles[CAUSE_NOP];
}

/* The instruction that it waited for, or else `other`; without a branch, which would be hard to predict. */
static inline uint32_t slot_producer_or(const Slot *slot, uint32_t other)
{
    return other ^ ((other ^ slot->producer) & -(uint32_t)(slot->cycles[CAUSE_DEPENDENCY] != 0));
}

/* As a JSON key ("branch_miss") and as words ("branch miss"). */
const char *cause_key(Cause cause);
const char *cause_name(Cause cause);

#endif
