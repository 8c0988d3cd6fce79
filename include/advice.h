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
    ADVICE_SINGLE_ISSUE,
    ADVICE_SMALL_LOSSES,
    /* On work that the source could do without. These lower a loop's bound. */
    ADVICE_SCALAR,
    ADVICE_MULTIPLY,
    ADVICE_DIVISION,
    ADVICE_DOUBLE,
    ADVICE_ACCUMULATOR,
    ADVICE_MEMORY_RECURRENCE,
    ADVICE_CALL,
    /* On a run's transfers. */
    ADVICE_TWO_BUFFERS,
    ADVICE_WAIT_LATER,
    ADVICE_LARGER_TRANSFERS,
    ADVICE_USE_LIST,
    ADVICE_ALIGN_TRANSFERS,
    ADVICE_TRANSFER_BOUND,
    ADVICE_KIND_COUNT
} AdviceKind;

typedef enum {
    /* Edits of the assembly. */
    CURE_HINT,
    CURE_PAD,
    CURE_REORDER,
    CURE_OPTIMIZE,
    /* Changes of the source, which were tried as a compiler would translate them. */
    CURE_UNROLL,
    CURE_RESTRICT,
    CURE_SELECT,
    CURE_EXPECT,
    CURE_INLINE,
    CURE_SIMPLIFY,
    CURE_KIND_COUNT
} CureKind;

/* An instruction of the program or, if that is NO_INDEX, a new one as text. */
typedef struct {
    uint32_t instruction;
    const char *text;
} CureLine;

/* Lines to stand in the place of some instructions. */
typedef struct {
    uint32_t first, count;
    CureLine *lines;
    uint32_t line_count;
} CureEdit;

/* A change that was made to a copy of the code, and timed. */
typedef struct {
    CureKind kind;
    const char *text;
    bool is_per_call;
    double gain;           /* in each call of the function, or else in each iteration of the finding's loop */
    double estimated_gain; /* in the whole program */
    CureEdit *edits;       /* none for a change of the source */
    uint32_t edit_count;
} Cure;

enum { MAX_CURES = 3 };

typedef struct {
    AdviceKind kind;
    uint32_t function, instruction;
    uint32_t related;        /* the producer, hint or branch that the text speaks of, or NO_INDEX */
    double cycles;           /* at stake each time the instruction runs */
    double estimated_cycles; /* at stake in the whole program */
    double gap_cycles;       /* its part of the cycles by which an iteration of its loop exceeds the bound */
    Basis basis;
    /* Phrases, without a capital or a full stop. The cure is the text of the first of `cures` if there are
     * any, and is empty if nothing helps. */
    const char *problem, *cure;
    Cure cures[MAX_CURES]; /* alternatives, each of its own kind; the best first */
    uint32_t cure_count;
} Advice;

const char *advice_key(AdviceKind kind); /* "stall", "no-hint", ... */
const char *cure_key(CureKind kind);     /* "hint", "select", ... */

/* Whether a caller may need its hint to outlast a call of this function, so that a hint in it would cost more
 * than it saves. Compilers count on no such thing. */
bool callers_keep_hints(const Program *program, const Profile *profile, uint32_t function);

/* Keeps a cure if it is the best of its kind, and among the best of all. */
void advice_add_cure(Advice *advice, Cure cure);

#endif
