/* The one result that every report renders. compute_timing.h makes it. Instructions are named by their index
 * in the program. */
#ifndef TIMING_H
#define TIMING_H

#include "advice.h"
#include "diag.h"
#include "loop_timing.h"
#include "pipeline.h"
#include "transfers.h"

/* Sums over one pass. */
typedef struct {
    uint64_t cycles, stall_cycles, instructions;
    double cycles_per_instruction;
    double dual_issue_rate; /* CAUSE_DUAL's share of the cycles, 0 to 1 */
    Causes causes;
} Totals;

typedef struct {
    bool selected; /* reports show only these; the others' slots are unspecified */
    int64_t start; /* the running count at its first instruction */
    Totals totals;
    uint32_t first_loop, loop_count;
    uint32_t kernel_count; /* of its loops, those that the optimizer pipelined */
    const char *problem;   /* what of its flow could not be analysed, or null */
} FunctionTiming;

/* What one source line costs or, in a program without any, the code under one label. */
typedef struct {
    SourcePlace source; /* line 0: instructions that have none */
    const char *label;  /* null for a source line */
    uint32_t first_instruction;
    uint64_t instructions, cycles, stall_cycles; /* in one pass */
    uint64_t waited, made_wait; /* dependency cycles: its own, and those that its results cost */
    uint32_t inlined;      /* its costliest instruction that was inlined from or to elsewhere, or NO_INDEX */
    bool is_inlined_twice; /* the line itself was inlined at more than one place */
} LineCost;

typedef VECTOR(LineCost) LineCosts;

typedef struct {
    Arena arena;
    const Program *program;
    Machine machine;

    /* One pass over the selected functions. */
    Slot *slots;               /* by instruction */
    FunctionTiming *functions; /* by function */
    Totals totals;
    /* By file and line, with the code from the toolchain's headers charged to the user's own line; or the
     * labels, in file order. */
    LineCosts lines;
    bool lines_are_labels;
    uint32_t *line_of; /* by instruction: an index into `lines` */
    /* The same by the lines that the compiler named, headers too. */
    LineCosts compiled_lines;
    uint32_t *compiled_line_of;

    /* The rest is empty for a classic machine. Loops are grouped by function. */
    VECTOR(LoopTiming) loops;
    uint32_t *loop_of; /* by instruction: the innermost loop that holds it, or NO_INDEX */
    Profile estimate;
    const Profile *run;                /* null without one */
    const Transfers *transfers;        /* likewise */
    const struct Execution *execution; /* how that run went, which cli/ sets for the reports */
    uint64_t default_trips;
    VECTOR(Advice) advice;       /* the costliest first; only for selected functions */
    Schedule *stretch;           /* null unless one was asked for and lies in this program */
    const char *stretch_problem; /* why not, if both its ends lie here */

    /* Sentences that say what this result assumes and what it does not count. */
    VECTOR(const char *) assumptions;
    VECTOR(const char *) not_counted;
    /* Those of the assumptions that may move this result much, in a few words each. */
    VECTOR(const char *) brief_assumptions;
} Timing;

/* The profile to rank by: that of a run if there was one, or else the estimate. */
static inline const Profile *timing_profile(const Timing *timing)
{
    return timing->run ? timing->run : &timing->estimate;
}

/* The estimated cycles for one iteration of a loop, with all the trips of its inner loops. */
double loop_nest_cycles(const Timing *timing, uint32_t loop);

#endif
