/* What the passes from a program to its timing share. timing.c lists the passes in order. */
#ifndef SCHED_ANALYSIS_H
#define SCHED_ANALYSIS_H

#include "flow.h"
#include "place.h"
#include "sched/paths/guess.h"
#include "timing.h"

#define MAX_COUNT 1e12

typedef enum { FORCED_NEITHER, FORCED_TAKEN, FORCED_NOT_TAKEN } Forced;

typedef struct {
    Timing *timing;
    const Program *program;
    const TimingOptions *options;
    uint8_t *forced;    /* Forced, by instruction */
    bool *is_joined;    /* by function: a call, or a branch of another, lands after its start */
    Place *trip_places; /* one for each of options->trips */
} Analysis;

/* The hints along the flow. An event is a hint, or a call or sync, which clears it. */
typedef struct {
    uint32_t *event_before; /* by instruction - first: the last event on the usual way there, or NO_INDEX */
    uint32_t *named_by;     /* likewise: a hint of this function that names it, or NO_INDEX */
    uint32_t *usual_source; /* by block: the predecessor that it is taken to be entered from, or NO_INDEX */
    bool *entry_varies;     /* by block: the ways into it, back edges aside, bring different hints */
} HintFlow;

/* One function under analysis. Loops are the flow's here; add `first_loop` for the timing's. */
typedef struct {
    const Analysis *analysis;
    Timing *timing;
    const Instruction *instructions;
    uint32_t index;
    uint32_t first; /* its first instruction */
    uint32_t first_loop;
    Flow flow; /* its arena holds the arrays here too */
    HintFlow hints;
    bool *is_open;          /* by block: the user's forced branches do not cut it off */
    double *reach;          /* by block: scratch of the latest Region */
    uint32_t *route_counts; /* likewise */
    Schedule call_path;     /* one call: from the start to a return, through each loop once */
    bool call_path_leaves;
} Subject;

/* While its function is under analysis, the estimate is that of one call. */
static inline double runs_per_call(const Subject *subject, uint32_t instruction)
{
    return subject->timing->estimate.instructions[instruction].count;
}

static inline LoopTiming *subject_loop(const Subject *subject, uint32_t loop)
{
    return &subject->timing->loops.items[subject->first_loop + loop];
}

/* Whether an instruction is a branch that is taken, if no path decides it. */
static inline bool is_likely_taken(const Analysis *analysis, const Pipeline *pipeline, uint32_t index)
{
    const Instruction *instruction = &analysis->program->instructions.items[index];
    if (!opcode_is_branch(instruction->opcode))
        return false;
    Forced forced = analysis->forced[index];
    return forced ? forced == FORCED_TAKEN : guess_taken(pipeline, instruction);
}

void find_open_blocks(Subject *subject);
bool edge_is_allowed(const Subject *subject, uint32_t block, const Edge *edge);
/* The first edge between two blocks that the forced branches leave; any, if they cut `to` off. Or null. */
const Edge *open_edge(const Subject *subject, uint32_t from, uint32_t to);
/* Whether there is one, for a known predecessor. */
bool way_is_open(const Subject *subject, uint32_t from, uint32_t to);

void causes_add(Causes *causes, const Program *program, const Slot *slots, uint32_t count);

void time_one_pass(const Analysis *analysis);

void follow_hints(Subject *subject);
/* Gives an idle pipeline the hint that is active before an instruction. */
void assume_flow_hint(const Subject *subject, Pipeline *pipeline, uint32_t instruction);
bool is_hint_event(const Subject *subject, uint32_t instruction);

void time_loops(Subject *subject);
void find_bounds(const Subject *subject, LoopTiming *loop);
void estimate_function(Subject *subject);
void list_calls(const Subject *subject);
void estimate_program(Timing *timing);

void advise_function(const Subject *subject);
void rank_advice(Timing *timing);

void time_stretch(const Analysis *analysis);
void subject_open(Subject *subject, const Analysis *analysis, uint32_t function);
void state_assumptions(const Analysis *analysis);

#endif
