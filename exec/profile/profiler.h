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

    /* For the timeline: the pipeline's clock, and the function whose span is open, or NO_INDEX. */
    const int64_t *cycle;
    uint32_t span_function;
    int64_t span_start;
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

/* The parts of profiler_count that most instructions do without. */
void profiler_trace(Profiler *profiler, const Slot *slot);
void profiler_share_cycle(Profiler *profiler, Cause shared);
void profiler_charge_stalls(Profiler *profiler, InstructionTally *tally, const Slot *slot, uint64_t stalls);

static inline void profiler_charge(Profiler *profiler, InstructionTally *tally, Cause cause, uint64_t cycles)
{
    tally->causes[cause] += cycles;
    profiler->stack.totals.causes[cause] += cycles;
}

/* Charges that instruction its slot, which moved the pipeline on by `cycles`. */
static inline void profiler_count(Profiler *profiler, const Slot *slot, uint64_t cycles)
{
    if (!profiler->is_counting) {
        profiler->last = NULL;
        return;
    }
    if (profiler->options->wants_trace)
        profiler_trace(profiler, slot);
    InstructionTally *tally = &profiler->tallies[profiler->instruction];
    uint64_t stalls = cycles;
    if (slot->pairing != PAIRING_SECOND) {
        profiler->last_cause = slot->cycles[CAUSE_NOP] ? CAUSE_NOP : CAUSE_SINGLE;
        profiler_charge(profiler, tally, profiler->last_cause, 1);
        stalls--;
    } else if (profiler->last) {
        profiler_share_cycle(profiler, slot->shared_cause);
    }
    if (slot->cycles[CAUSE_DEPENDENCY]) {
        profiler_charge(profiler, tally, CAUSE_DEPENDENCY, slot->cycles[CAUSE_DEPENDENCY]);
        profiler->tallies[slot->producer].made_wait += slot->cycles[CAUSE_DEPENDENCY];
        stalls -= slot->cycles[CAUSE_DEPENDENCY];
    }
    if (stalls)
        profiler_charge_stalls(profiler, tally, slot, stalls);
    tally->count++;
    tally->taken += slot->taken;
    profiler->stack.totals.instructions++;
    profiler->stack.totals.cycles += cycles;
    profiler->last = tally;
}

/* Gives the execution its program, profile and totals, and its instructions their final indexes. */
void profiler_finish(Profiler *profiler);

#endif
