/* Counts what runs: each instruction's cycles by cause, the edges, the calls, and the trace. */
#ifndef EXEC_PROFILER_H
#define EXEC_PROFILER_H

#include "call_stack.h"
#include "code_map.h"
#include "run.h"

typedef struct {
    uint64_t count, made_wait, taken, missed;
    uint64_t causes[CAUSE_COUNT];
    uint32_t last_edge; /* most branches go where they went before */
    bool opens_stretch, closes_stretch, closes_stretch_after;
} InstructionTally;

typedef struct {
    const RunOptions *options;
    Execution *execution;
    CodeMap code;
    CallStack stack;
    InstructionTally *tallies; /* by instruction */
    VECTOR(EdgeProfile) edges;
    PairIndex edge_index;

    bool has_stretch, is_counting;
    uint32_t function;    /* the one that is running; NO_INDEX at the start */
    uint32_t instruction; /* likewise */
    /* The last instruction, if it was counted, and the cause of the cycle that it issued in. */
    InstructionTally *last;
    Cause last_cause;
} Profiler;

void profiler_init(Profiler *profiler, Execution *execution, const Program *program,
                   const uint32_t *section_offsets, const RunOptions *options);
void profiler_free(Profiler *profiler);

/* The slow part of profiler_reach. */
void profiler_follow(Profiler *profiler, uint32_t instruction, Arrival *arrival);

/* Says that an instruction is about to run. The arrival needs its kind, addresses, function and stack
 * pointer. */
static inline void profiler_reach(Profiler *profiler, uint32_t instruction, Arrival *arrival)
{
    if (arrival->kind != ARRIVAL_IN_LINE || arrival->function != profiler->function || profiler->has_stretch)
        profiler_follow(profiler, instruction, arrival);
    profiler->instruction = instruction;
}

/* Charges that instruction its slot, which moved the pipeline on by `cycles`. */
void profiler_count(Profiler *profiler, const Slot *slot, uint64_t cycles);

/* Gives the execution its program, profile and totals, and its instructions their final indexes. */
void profiler_finish(Profiler *profiler);

#endif
