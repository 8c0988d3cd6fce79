/* A program as the optimizer works on it: the user's own, or a draft, which is what a round made of it. */
#ifndef OPTIMIZE_ORIGINAL_H
#define OPTIMIZE_ORIGINAL_H

#include "optimize/plan/plan.h"
#include "optimize/statement_index.h"

/* What the rounds have done to a function so far. */
typedef struct {
    const char *remark; /* for the table; null if they have done nothing */
    double unseen_gain; /* see Plan */
    const char *fault;  /* only the input has it: why the checker rejected a round, or null */
} RoundNotes;

/* What all versions are made from. It must not move. */
typedef struct Original {
    Arena arena; /* holds its tables */
    const Program *program;
    const OptimizeOptions *options;
    StatementIndex statements;
    Guide *guides;
    struct TimingMemo *memo; /* only the input has one */
    Timing plain;            /* before the plans chose the branches' ways; they were started from it */
    Timing timing;           /* by the guides */
    Plan *plans;             /* by function; empty where there is none */
    const char **reasons;    /* by function: why it stays as it is, or null */

    /* How it derives from the user's program, which has the same functions. */
    const struct Original *input; /* itself, unless it is a draft */
    uint32_t *input_of;           /* by instruction: the input's that it is a copy of, or NO_INDEX */
    uint32_t *header_of;          /* by loop of the input: an instruction of its counterpart */
    RoundNotes *rounds;           /* by function */
} Original;

/* Allocates the tables, as for the user's own program. The caller may then make them those of a draft. */
void original_init(Original *original, const Program *program, const OptimizeOptions *options);
/* Decides what may be rewritten, and starts a plan for each such function. Warnings go to `result`. */
void original_survey(Original *original, Optimized *result);
void original_free(Original *original);

/* The counterpart of one of the input's loops, or NO_INDEX. */
static inline uint32_t original_loop_of(const Original *original, uint32_t input_loop)
{
    return original->plain.loop_of[original->header_of[input_loop]];
}

#endif
