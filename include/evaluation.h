/* Puts numbers into the value tracker's formulas: a function's arguments, and the iteration that each loop is
 * in. Nothing is run: an induction variable is start + iteration * step. */
#ifndef EVALUATION_H
#define EVALUATION_H

#include "value_tracker.h"

enum { KNOWN_ARGUMENTS = 8, ANY_ITERATION = -1 };

typedef enum { ARGUMENT_UNKNOWN, ARGUMENT_EXACT, ARGUMENT_TYPICAL } ArgumentKind;

/* A number, an address, or an offset from an earlier argument, as an array's end is from its start. */
typedef struct {
    Immediate value;
    uint16_t kind;   /* ArgumentKind */
    uint16_t anchor; /* that argument's register, or NO_REGISTER */
} Argument;

typedef struct {
    Argument items[KNOWN_ARGUMENTS];
} Arguments;

/* How a loop ends, for the values that it leaves behind. */
typedef struct {
    uint64_t trips; /* 0: not known */
    bool is_exact;
    bool was_missed; /* an evaluation needed the trips before they were known */
} LoopEnd;

/* How answers have rested on the iterations that loops were put in. */
typedef struct {
    uint32_t reads;
    bool is_uneven; /* not only as a multiple of them, but through a mask, a shift or a product */
} IterationUse;

typedef struct {
    ValueTracker *tracker;
    const Arguments *arguments; /* may be null */
    int64_t *iterations;        /* by loop, from 0, or ANY_ITERATION; may be null */
    LoopEnd *ends;              /* by loop; may be null */
    IterationUse *use;          /* each evaluation adds to it */
    /* A typical value will do: that of such an argument, the mean of a join's, half of a mask, or a
     * variable's initial value. */
    bool may_guess;
} Evaluation;

typedef enum {
    VALUE_FOLLOWED,     /* it is an Induction */
    VALUE_STEPS_BY_ANY, /* it steps in the loop, by an amount that is not known */
    VALUE_SHIFTS,       /* by the step's number of bits, from a start that is not known */
    VALUE_FROM_DATA,    /* the loop loads it or works it out anew */
} ValueCourse;

/* How a value that the instruction `use` reads in `loop` runs through its iterations. With NO_INDEX, any is
 * followed, with no step. */
ValueCourse evaluate(const Evaluation *evaluation, uint32_t loop, uint32_t use, Affine value,
                     Induction *induction);
/* Whether the way of a conditional branch is known, and which it is. */
bool evaluate_branch(const Evaluation *evaluation, uint32_t branch, bool *is_taken);

/* What a call or a jump passes to its target, in the arguments that `wanted` has a bit for. One that is not
 * the same in all iterations of the loops around it is typical. */
Arguments evaluate_arguments(const Evaluation *evaluation, uint32_t call, uint8_t wanted);
/* Makes `mean` stand for other calls too, which are `share` of all. */
void arguments_blend(Arguments *mean, const Arguments *other, double share);
/* Sets the kind of those that are known. */
void arguments_regard_as(Arguments *arguments, ArgumentKind kind);
bool arguments_are_unknown(const Arguments *arguments);

typedef enum {
    EXIT_AFTER_TRIPS,
    EXIT_NEVER,       /* its counter never meets its limit; there may be a test before the loop for that */
    EXIT_AT_LIMIT,    /* it counts, but how far is not known */
    EXIT_ON_SHIFT,    /* it runs out of bits, of which it has an unknown number; the trips are a guess */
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
/* Whether every iteration runs one of these blocks, which is in no inner loop. It may miss that. */
bool each_iteration_runs(const Flow *flow, uint32_t loop, const uint32_t *blocks, uint32_t count);
/* The iterations after which one of a loop's pointers would leave the object that it starts in, or 0. */
uint64_t evaluate_room(const Evaluation *evaluation, uint32_t loop);

#endif
