/* Puts numbers into the value tracker's formulas: a function's arguments, and the iteration that each loop is
 * in. Nothing is run: an induction variable is start + iteration * step. */
#ifndef EVALUATION_H
#define EVALUATION_H

#include "value_tracker.h"

enum { KNOWN_ARGUMENTS = 8, ANY_ITERATION = -1 };

typedef enum { ARGUMENT_UNKNOWN, ARGUMENT_EXACT, ARGUMENT_TYPICAL } ArgumentKind;

/* A number, or an offset from an earlier argument, as an array's end is from its start. */
typedef struct {
    uint32_t offset;
    uint16_t kind;   /* ArgumentKind */
    uint16_t anchor; /* that argument's register, or NO_REGISTER */
} Argument;

typedef struct {
    Argument items[KNOWN_ARGUMENTS];
} Arguments;

typedef struct {
    ValueTracker *tracker;
    const Arguments *arguments; /* may be null */
    int64_t *iterations;        /* by loop, from 0, or ANY_ITERATION; may be null */
    /* A typical value will do: that of such an argument, the mean of a join's, or half of a mask. */
    bool may_guess;
} Evaluation;

typedef enum {
    VALUE_FOLLOWED,     /* it is an Induction */
    VALUE_STEPS_BY_ANY, /* it steps in the loop, by an amount that is not known */
    VALUE_FROM_DATA,    /* the loop loads it or works it out anew */
} ValueCourse;

/* How a value that the instruction `use` reads in `loop` runs through its iterations. With NO_INDEX, any is
 * followed, with no step. */
ValueCourse evaluate(const Evaluation *evaluation, uint32_t loop, uint32_t use, Affine value,
                     Induction *induction);
/* What a call or a jump passes to its target. An argument that is not the same in all iterations of the loops
 * around it is typical. */
Arguments evaluate_arguments(const Evaluation *evaluation, uint32_t call);
/* Whether the way of a conditional branch is known, and which it is. */
bool evaluate_branch(const Evaluation *evaluation, uint32_t branch, bool *is_taken);

typedef enum {
    EXIT_AFTER_TRIPS,
    EXIT_NEVER,       /* its counter never meets its limit; there may be a test before the loop for that */
    EXIT_AT_LIMIT,    /* it counts, but how far is not known */
    EXIT_ON_DATA,     /* as in a search */
    EXIT_ON_MISMATCH, /* the loop goes on only while data equals something */
} ExitKind;

typedef struct {
    ExitKind kind;
    uint64_t trips; /* the times that the header has run when the test first says to leave */
} LoopExit;

/* When a loop is left by an edge of one of its blocks, should that block run in each iteration. The loop must
 * be at ANY_ITERATION. */
LoopExit evaluate_exit(const Evaluation *evaluation, uint32_t loop, uint32_t block, const Edge *edge);
/* Whether every iteration runs the block once: it is in no inner loop, and dominates each back edge. */
bool runs_once_per_iteration(const Flow *flow, uint32_t loop, uint32_t block);

#endif
