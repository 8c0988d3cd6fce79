/* What the passes from a program to its timing work on: the whole program, and one function of it.
 * timing.c lists the passes in order. */
#ifndef SCHED_CONTEXT_H
#define SCHED_CONTEXT_H

#include "compute_timing.h"
#include "flow.h"
#include "named_place.h"
#include "registers.h"

typedef enum { FORCED_NEITHER, FORCED_TAKEN, FORCED_NOT_TAKEN } Forced;

typedef struct {
    Timing *timing;
    const Program *program;
    const TimingOptions *options;
    uint8_t *forced; /* Forced, by instruction */
    bool *is_joined; /* by function: a call, or a branch of another, lands after its start */
    KnownJumps jumps;
    bool has_computed_hint;         /* other than for a return */
    Registers links;                /* those that calls leave return addresses in */
    const Registers *callee_writes; /* as in SsaOptions; while the estimate is made */
    struct CallGraph *calls;        /* while the estimate is made */
    NamedPlace *trip_places;        /* one for each of options->trips */
} ProgramContext;

/* Which hint is active where. An event is what changes that: a hint, or a call or sync, which clear it. */
typedef struct {
    uint32_t *event_before; /* by instruction - first: the last event of its own block, or NO_INDEX */
    uint32_t *named_by;     /* likewise: a hint of this function that names it, or NO_INDEX */
    uint32_t *entry_event;  /* by block: the last event on the usual way there, or NO_INDEX */
    uint32_t *usual_source; /* by block: the predecessor that it is taken to be entered from, or NO_INDEX */
    bool *entry_varies;     /* by block: the ways into it, back edges aside, bring different hints */
} HintFlow;

/* Loops are numbered as in the function's flow; add `first_loop` for their index in the timing. */
typedef struct {
    const ProgramContext *whole;
    Timing *timing;
    const Instruction *instructions;
    uint32_t index;
    uint32_t first; /* its first instruction */
    uint32_t first_loop;
    Flow flow; /* its arena holds the arrays here too */
    HintFlow hints;
    bool *is_open;          /* by block: the user's forced branches do not cut it off */
    double *reach;          /* by block: the longest way to the goal of the latest AcyclicRegion */
    uint32_t *route_counts; /* by block: the number of routes to that goal */
} FunctionContext;

static inline LoopTiming *context_loop(const FunctionContext *context, uint32_t loop)
{
    return &context->timing->loops.items[context->first_loop + loop];
}

/* Starts the timing's context: finds what the options name. */
void program_context_open(ProgramContext *whole, Timing *timing, const TimingOptions *options);
void program_context_close(ProgramContext *whole);
/* Only builds a function's control flow. */
void function_context_survey(FunctionContext *context, const ProgramContext *whole, uint32_t function);
/* Builds a function's control flow, and follows its forced branches and hints. flow_free(&context->flow) ends
 * it. */
void function_context_open(FunctionContext *context, const ProgramContext *whole, uint32_t function);

#endif
