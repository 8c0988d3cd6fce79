/* The words that reports use for a timing's enumerations. */
#include "timing.h"

const char *bound_name(BoundKind bound)
{
    static const char *const names[BOUND_COUNT] = {"even", "odd", "recurrence"};
    return names[bound];
}

const char *advice_key(AdviceKind kind)
{
    static const char *const keys[ADVICE_KIND_COUNT] = {
        [ADVICE_STALL] = "stall",
        [ADVICE_PAIR_ALIGNMENT] = "pair-alignment",
        [ADVICE_PAIR_ORDER] = "pair-order",
        [ADVICE_NO_HINT] = "no-hint",
        [ADVICE_HINT_LATE] = "hint-late",
        [ADVICE_HINT_TOO_NEAR] = "hint-too-near",
        [ADVICE_HINT_REPLACED] = "hint-replaced",
        [ADVICE_HINT_OUT_OF_RANGE] = "hint-out-of-range",
        [ADVICE_HINT_WRONG_TARGET] = "hint-wrong-target",
        [ADVICE_HINT_NOT_TAKEN] = "hint-not-taken",
        [ADVICE_HINT_NO_BRANCH] = "hint-no-branch",
        [ADVICE_HINT_IN_LOOP] = "hint-in-loop",
        [ADVICE_FETCH] = "fetch",
        [ADVICE_CHANNEL_RETRY] = "channel-retry",
        [ADVICE_HANG] = "hang",
    };
    return keys[kind];
}
