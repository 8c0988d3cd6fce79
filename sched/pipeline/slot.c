/* Pairs of slots, and the causes' names. */
#include "slot.h"

void slot_join(Slot *first, const Slot *second)
{
    if (second->pairing == PAIRING_SPLIT_SECOND)
        first->pairing = PAIRING_SPLIT_FIRST;
    if (second->pairing != PAIRING_SECOND)
        return;
    first->pairing = PAIRING_FIRST;
    first->cycles[CAUSE_SINGLE] = first->cycles[CAUSE_NOP] = 0;
    first->cycles[second->shared_cause] = 1;
}

static const struct {
    const char *key, *name;
} causes[CAUSE_COUNT] = {
    [CAUSE_SINGLE] = {"single", "single issue"},
    [CAUSE_DUAL] = {"dual", "dual issue"},
    [CAUSE_NOP] = {"nop", "nop"},
    [CAUSE_DEPENDENCY] = {"dependency", "dependency"},
    [CAUSE_FP_CONFLICT] = {"fp_conflict", "floating-point conflict"},
    [CAUSE_HINT_WAIT] = {"hint_wait", "hint wait"},
    [CAUSE_FETCH] = {"fetch", "fetch"},
    [CAUSE_CHANNEL_RETRY] = {"channel_retry", "channel retry"},
    [CAUSE_DOUBLE] = {"double_precision", "double precision"},
    [CAUSE_BRANCH_MISS] = {"branch_miss", "branch miss"},
    [CAUSE_CHANNEL_READ] = {"channel_read", "channel read"},
    [CAUSE_DMA_WAIT] = {"dma_wait", "DMA wait"},
    [CAUSE_CHANNEL_WAIT] = {"channel_wait", "channel wait"},
};

const char *cause_key(Cause cause)
{
    return causes[cause].key;
}

const char *cause_name(Cause cause)
{
    return causes[cause].name;
}
