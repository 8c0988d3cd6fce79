/* The steps that estimate one function. Callers come first, so each call's arguments are known to its callee.
 */
#ifndef SCHED_ESTIMATE_H
#define SCHED_ESTIMATE_H

#include <math.h>

#include "evaluation.h"
#include "sched/context.h"

typedef struct {
    double trips; /* the mean, for each entry */
    Basis basis;
    const Block *exit; /* the one that a derived count always leaves by, or null */
    bool is_guess;     /* nothing in the code bounds it */
    bool is_search;    /* only data ends it */
    bool fills_array;  /* it is guessed from the size of one */
    bool varies;       /* with the iterations of the loops around it */
} LoopCount;

/* How often each part of a function runs. */
typedef struct {
    double *blocks, *edges;
    double *entries; /* by loop */
} Frequencies;

/* What is worked out for one set of arguments. */
typedef struct {
    FunctionContext *context;
    ValueTracker tracker; /* opened on first use */
    Flow promoted;        /* what it follows, if the function has stack variables */
    Arguments given;
    const Arguments *arguments; /* those, or null if none is known */
    int64_t *iterations;        /* by loop; ANY_ITERATION between questions */
    LoopEnd *ends;              /* by loop */
    IterationUse use;
    bool has_addresses;      /* the function makes one itself */
    uint8_t *callee_nesting; /* by loop: the most of its callees' `nesting` */

    LoopCount *counts;
    double *odds;                       /* by edge: the probability that its block is left by it */
    bool *is_guessed;                   /* by block: its branch's odds are */
    Frequencies runs;                   /* in one call */
    uint8_t *block_basis, *entry_basis; /* the Basis of `runs.blocks` and of `runs.entries` */
} Estimator;

/* recursion.c: adds an invocation for each level of the function's calls of itself, if the arguments end
 * them. */
bool unfold_recursion(Estimator *estimator);

/* exits.c: an evaluation with the estimator's arguments and iterations. */
Evaluation estimator_evaluation(Estimator *estimator, bool may_guess);

/* trips.c */
void count_trips(Estimator *estimator);

/* nests.c */

/* Whether the iterations of the loops around a branch say how often it is taken. */
bool sample_branch(Estimator *estimator, uint32_t block, double *chance, bool *is_exact);
/* Puts a loop and those around it in their middle iterations, or back at any. */
void pin_middle(Estimator *estimator, uint32_t loop);
void unpin(Estimator *estimator, uint32_t loop);

/* odds.c: needs the counts. */
void find_odds(Estimator *estimator);

/* frequencies.c */

Frequencies frequencies_new(Flow *flow);
/* Finds the counts, the odds and then the frequencies. */
void estimate_frequencies(Estimator *estimator, const Arguments *arguments);

/* calls.c: needs the frequencies. `index` is that of a call in the profile. */

double runs_of_call(Estimator *estimator, uint32_t index);
Arguments arguments_of_call(Estimator *estimator, uint32_t index, bool may_guess);
/* Adds the calls that an invocation makes to its callees' invocations. */
void pass_calls_on(Estimator *estimator, uint32_t id);

/* cycles.c: gives the function's instructions and edges in the profile their figures for one call. */
void charge_cycles(const FunctionContext *context, const Frequencies *runs);

/* Sums of shares must give whole numbers where they should. */
static inline double tidy(double figure)
{
    return figure < 1e8 ? round(figure * 1e7) / 1e7 : round(figure);
}

/* Whether only one block leads into another, back edges aside. */
static inline bool is_only_way_into(const Flow *flow, uint32_t from, uint32_t to)
{
    const Block *block = &flow->blocks[to];
    for (uint32_t p = 0; p < block->predecessor_count; p++)
        if (block->predecessors[p] != from && flow->blocks[block->predecessors[p]].rank < block->rank)
            return false;
    return true;
}

/* A loop that could not be timed is passed once, like other code. */
static inline bool is_timed_loop(const FunctionContext *context, uint32_t loop)
{
    return loop != NO_INDEX && !context_loop(context, loop)->problem;
}

#endif
