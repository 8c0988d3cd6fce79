/* The one result that every report renders, and the function that computes it from a program.
 * Instructions are named by their index in the program. Cycles that are doubles are whole numbers,
 * except those of a loop whose period is several iterations. */
#ifndef TIMING_H
#define TIMING_H

#include "diag.h"
#include "pipeline.h"
#include "profile.h"

enum { DEFAULT_TRIPS = 100 };

/* A place is how the user names code: LABEL, LABEL+OFFSET, 0xADDRESS, LINE of the input, or SOURCE:LINE. */
typedef struct {
    const char *place;
    uint64_t value; /* whether the branch is taken; or the loop's trips */
} Setting;

/* What to assume at one instruction, so that two versions of a function are timed along the same paths. */
typedef struct {
    double passes;       /* of a loop's header: its runs for each entry, if not 0. It may be a fraction. */
    bool has_way, taken; /* of a branch: the way that paths prefer */
} Guide;

typedef struct {
    Machine machine;
    const Guide *guides;            /* by instruction; may be null */
    VECTOR(const char *) functions; /* globs; none selects all */
    VECTOR(Setting) branches;
    VECTOR(Setting) trips;
    uint64_t default_trips; /* 0: DEFAULT_TRIPS */
    const char *from, *to;  /* a stretch to time; both or neither */
    Profile *run;           /* what a run of the program counted, or null; the timing adds the sums */
    bool advice;
    bool loop_details; /* fill in each loop's `cheapest`, `dearest` and `moved_*` */
} TimingOptions;

typedef struct {
    double cycles[CAUSE_COUNT];
    double dependency_by_unit[UNIT_COUNT]; /* cycles[CAUSE_DEPENDENCY], by the producer's unit */
} Causes;

/* Sums over one pass. */
typedef struct {
    uint64_t cycles, stall_cycles, instructions;
    double cycles_per_instruction;
    double dual_issue_rate; /* CAUSE_DUAL's share of the cycles, 0 to 1 */
    Causes causes;
} Totals;

/* Instructions that run one after the other, and whether the last is a taken branch. */
typedef struct {
    uint32_t first, last;
    bool taken;
} Run;

typedef struct {
    Run *runs;
    uint32_t run_count;
    uint32_t instruction_count;
} Path;

/* A path as it runs: `period` times through, each instruction with its slot, from cycle 0. */
typedef struct {
    Path path;
    uint32_t period;
    uint32_t *instructions; /* period * path.instruction_count of these, and of the slots */
    Slot *slots;
    double cycles; /* for one time through, as are the causes */
    Causes causes;
} Schedule;

typedef enum { BOUND_EVEN, BOUND_ODD, BOUND_RECURRENCE, BOUND_COUNT } BoundKind;

typedef struct {
    double cycles[BOUND_COUNT];
    BoundKind binding;
    uint32_t *chain; /* the longest recurrence: each instruction feeds the next, and the last the first */
    uint32_t chain_length;
    uint32_t chain_iterations; /* how many iterations it spans */
} Bounds;

typedef struct {
    Path path;
    double cycles;
} PathCost;

typedef struct {
    uint32_t function;
    uint32_t header;      /* an instruction */
    const char *name;     /* a place that names it: its label, or function+0xOFFSET */
    uint32_t parent;      /* an index into the timing's loops, or NO_INDEX */
    uint32_t depth;       /* 1 for an outermost loop */
    bool has_inner_loops; /* an iteration then passes through each of them once */
    /* Of a loop that the optimizer pipelined. */
    const Kernel *kernel; /* null for any other */
    uint32_t prologue;    /* its first instruction; `header` if there is none */
    uint32_t unrolled;    /* the original iterations in each of its own; 1 for any other */
    bool holds_kernel;    /* such a loop lies inside this one */

    bool has_side_entry;
    bool has_calls;   /* on the timed path; callees are not in its cycles */
    bool may_block;   /* on the timed path */
    bool hint_varies; /* the hint that it is entered with depends on the way there, and matters */

    /* Why it was not timed, or null. If set, nothing from here to `trips` is. */
    const char *problem;
    Schedule steady;
    Bounds bounds;
    uint32_t first_iteration;
    bool has_exit;
    uint32_t last_iteration; /* from the header until the first instruction outside could issue */
    bool has_other_paths;
    /* With loop_details. Where there were too many paths to try, these two are a search's best. */
    PathCost cheapest, dearest;
    bool all_paths_tried;
    double moved_one_word, moved_half_line;

    uint64_t trips; /* times that the header runs, for each entry */
    /* These two differ from `trips` only for a kernel, whose last pass may be a part of one. */
    uint64_t original_trips;
    double passes;
    Basis trips_basis;
    Basis count_basis; /* of its runs in one call: its trips, and those of the loops around it */
} LoopTiming;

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
} LineCost;

typedef enum {
    ADVICE_STALL,
    ADVICE_PAIR_ALIGNMENT,
    ADVICE_PAIR_ORDER,
    ADVICE_NO_HINT,
    ADVICE_HINT_LATE,
    ADVICE_HINT_TOO_NEAR,
    ADVICE_HINT_REPLACED,
    ADVICE_HINT_OUT_OF_RANGE,
    ADVICE_HINT_WRONG_TARGET,
    ADVICE_HINT_NOT_TAKEN,
    ADVICE_HINT_NO_BRANCH,
    ADVICE_HINT_IN_LOOP,
    ADVICE_FETCH,
    ADVICE_CHANNEL_RETRY,
    ADVICE_HANG,
    ADVICE_KIND_COUNT
} AdviceKind;

typedef struct {
    AdviceKind kind;
    uint32_t function, instruction;
    uint32_t related;        /* the producer, hint or branch that the text speaks of, or NO_INDEX */
    double cycles;           /* at stake each time the instruction runs */
    double estimated_cycles; /* at stake in the whole program */
    Basis basis;
    const char *problem, *cure; /* phrases, without a capital or a full stop */
} Advice;

typedef struct {
    Arena arena;
    const Program *program;
    Machine machine;

    /* One pass over the selected functions. */
    Slot *slots;               /* by instruction */
    FunctionTiming *functions; /* by function */
    Totals totals;
    VECTOR(LineCost) lines; /* by file and line; or the labels, in file order */
    bool lines_are_labels;
    uint32_t *line_of; /* by instruction: an index into `lines` */

    /* The rest is empty for a classic machine. Loops are grouped by function. */
    VECTOR(LoopTiming) loops;
    uint32_t *loop_of; /* by instruction: the innermost loop that holds it, or NO_INDEX */
    Profile estimate;
    const Profile *run;                /* null without one */
    const struct Execution *execution; /* how that run went, which cli/ sets for the reports */
    uint64_t default_trips;
    VECTOR(Advice) advice;       /* the costliest first; only for selected functions */
    Schedule *stretch;           /* null unless one was asked for and lies in this program */
    const char *stretch_problem; /* why not, if both its ends lie here */

    /* Sentences that say what this result assumes and what it does not count. */
    VECTOR(const char *) assumptions;
    VECTOR(const char *) not_counted;
} Timing;

/* The profile to rank by: that of a run if there was one, or else the estimate. */
static inline const Profile *timing_profile(const Timing *timing)
{
    return timing->run ? timing->run : &timing->estimate;
}

/* Times a program, which must outlive the result. Settings that name nothing in it are ignored. */
void timing_compute(Timing *timing, const Program *program, const TimingOptions *options);
void timing_free(Timing *timing);

/* Reports each glob, place or stretch of the options that applied to none of the results. */
bool timing_check_options(const Timing *timings, size_t count, const TimingOptions *options,
                          Diagnostics *diag);

/* The cycles for one iteration of a loop as its author wrote it: in the steady state, and as estimated with
 * all the trips of its inner loops. */
double loop_iteration_cycles(const LoopTiming *loop);
double loop_nest_cycles(const Timing *timing, uint32_t loop);

/* Whether a function's name, mangled or not, matches a glob. */
bool function_matches(const Function *function, const char *glob);
bool function_is_selected(const Function *function, const TimingOptions *options);
/* Appends the loops that the text of a place names, as indexes into timing->loops. */
void timing_find_loops(const Timing *timing, const char *text, IndexVector *loops);

const char *bound_name(BoundKind bound); /* "even", "odd", "recurrence" */
const char *advice_key(AdviceKind kind); /* "stall", "no-hint", ... */

#endif
