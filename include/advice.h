/* Findings: where cycles are lost, and what would win them back. */
#ifndef ADVICE_H
#define ADVICE_H

#include "profile.h"

typedef enum {
    ADVICE_STALL,
    ADVICE_PAIR_ALIGNMENT,
    ADVICE_PAIR_ORDER,
    ADVICE_NO_HINT,
    ADVICE_HINT_LATE,
    ADVICE_HINT_TOO_NEAR,
    ADVICE_HINT_REPLACED,
    ADVICE_HINT_OUT_OF_RANGE,
    ADVICE_HINT_WRONG_TARGET,
    ADVICE_HINT_NOT_TAKEN,
    ADVICE_HINT_NO_BRANCH,
    ADVICE_HINT_IN_LOOP,
    ADVICE_FETCH,
    ADVICE_CHANNEL_RETRY,
    ADVICE_HANG,
    ADVICE_BRANCH_MISS,
    /* On a run's transfers. */
    ADVICE_TWO_BUFFERS,
    ADVICE_WAIT_LATER,
    ADVICE_LARGER_TRANSFERS,
    ADVICE_USE_LIST,
    ADVICE_ALIGN_TRANSFERS,
    ADVICE_TRANSFER_BOUND,
    ADVICE_KIND_COUNT
} AdviceKind;

typedef struct {
    AdviceKind kind;
    uint32_t function, instruction;
    uint32_t related;        /* the producer, hint or branch that the text speaks of, or NO_INDEX */
    double cycles;           /* at stake each time the instruction runs */
    double estimated_cycles; /* at stake in the whole program */
    Basis basis;
    const char *problem, *cure; /* phrases, without a capital or a full stop */
} Advice;

const char *advice_key(AdviceKind kind); /* "stall", "no-hint", ... */

#endif
