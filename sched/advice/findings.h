/* What the kinds of advice share. A new kind needs its name in advice.h, its key in findings.c, and a
 * function that advice.c calls. A cure edits a FunctionCopy, and try_cure says what that is worth. */
#ifndef SCHED_FINDINGS_H
#define SCHED_FINDINGS_H

#include "sched/advice/trial/copy.h"
#include "text.h"
#include "timing.h"

#define SAY(spot, ...) arena_printf(&(spot)->timing->arena, __VA_ARGS__)

enum { MINOR_SHARE = 50 }; /* less than one part in this many is a minor share */

/* The code that is advised on: a loop without its inner loops, or what a function has outside all loops. */
typedef struct {
    Timing *timing;
    Baseline *base;
    const Flow *flow;
    uint32_t function;
    bool keeps_hintless;    /* see callers_keep_hints */
    uint32_t flow_loop;     /* or NO_INDEX */
    const LoopTiming *loop; /* or null */
    IndexVector blocks;     /* those that run */
    IndexVector code;       /* their instructions */
    double passes;          /* its iterations or calls */
    double cycles;          /* in all */
    bool has_choices;       /* not all of it runs equally often, so an estimate rests on odds */

    /* The gap: the cycles by which one iteration of a loop exceeds its bound. All 0 outside loops. */
    Breakdown *lost; /* by instruction - function->first */
    double gap;
    double gap_share;   /* of those losses, the part that no recurrence hides */
    double stalls;      /* the gap's cycles that wait for operands */
    double singles;     /* and those in which the busier pipe is idle while the other issues */
    double spare_bound; /* the bound's cycles that no finding has claimed */
} HotSpot;

static inline double runs_of_instruction(const HotSpot *spot, uint32_t instruction)
{
    return spot->base->profile->instructions[instruction].count;
}

static inline const Slot *worst_slot(const HotSpot *spot, uint32_t instruction)
{
    return &spot->base->worst[instruction - spot->flow->function->first];
}

static inline Breakdown *lost_at(const HotSpot *spot, uint32_t instruction)
{
    return &spot->lost[instruction - spot->flow->function->first];
}

/* gap.c */
void divide_gap(HotSpot *spot);
/* In the whole profile. */
double cycles_lost(const HotSpot *spot, uint32_t instruction, Cause cause);
/* A finding with the cycles, and the part of the loop's gap, that one cause at one instruction makes. */
Advice loss_at(const HotSpot *spot, uint32_t instruction, AdviceKind kind, Cause cause);

/* findings.c */
/* "fir.c:17 (fir.s:210)", "x.s:12", or in a binary "f+0x10". */
const char *describe_place(Timing *timing, uint32_t instruction);
/* Times a copy and ends it. If it gains, it becomes a cure of the finding. */
void try_cure(const HotSpot *spot, Advice *advice, FunctionCopy *copy, Cure cure);
/* Times a copy and ends it. */
double gain_of_copy(FunctionCopy *copy);
/* Adds a finding whose estimated_cycles and gap_cycles are set. Outside the gap it needs a cure to be given,
 * or else to be a large loss that a run showed or a mistake made. */
void advise(const HotSpot *spot, Advice advice);
/* Adds a finding on work that is part of the bound, if it has a cure. */
void advise_on_work(HotSpot *spot, Advice advice);

/* stalls.c */
void advise_on_stalls(const HotSpot *spot);
void advise_on_waits(const HotSpot *spot, uint32_t instruction);
/* hints.c */
void advise_on_branch(HotSpot *spot, uint32_t branch);
void advise_on_late_hint(const HotSpot *spot, uint32_t instruction);
/* hint_faults.c */
bool may_hang(const Program *program, const Function *function, uint32_t target);
void advise_on_hint_faults(Timing *timing, uint32_t function);
/* branches.c */
void try_source_of_branch(const HotSpot *spot, Advice *advice, uint32_t branch);
/* calls.c */
void try_inlining(const HotSpot *spot, Advice *advice, uint32_t call);
/* Null if the call is indirect. */
const char *name_of_callee(const HotSpot *spot, uint32_t call);
/* unroll.c */
void try_unrolling(const HotSpot *spot, Advice *advice);
void advise_on_accumulator(HotSpot *spot);
/* idioms.c */
void advise_on_idioms(HotSpot *spot);
/* Says whether the loop is one that divides, and so needs no other advice. */
bool advise_on_division(const HotSpot *spot);

#endif
