/* A profile: how often each part of a program runs, and the cycles that it takes in all.
 * The estimate fills one by reasoning, and exec/ by running. Those who read it need not know which.
 * Instructions and functions are named by their index in the program. A run's figures are whole numbers. */
#ifndef PROFILE_H
#define PROFILE_H

#include "program.h"
#include "slot.h"

/* Where a count comes from, the surest first. A figure has the least sure basis of the counts in it. */
typedef enum {
    BASIS_NONE, /* it rests on no count, or on those of a run */
    BASIS_DERIVED,
    BASIS_GIVEN,
    BASIS_ASSUMED
} Basis;

/* Why the true cost may be higher than an estimate. */
enum {
    LOWER_RECURSION = 1,
    LOWER_INDIRECT_CALL = 2,
    LOWER_UNKNOWN_CALLEE = 4,
    LOWER_BLOCKING_CHANNEL = 8,
    LOWER_NOT_ANALYSED = 16, /* a jump or a loop could not be followed */
    LOWER_CAPPED = 32,       /* a count passed 10^12 */
    LOWER_FLAG_COUNT = 6,
};

typedef struct {
    double count, cycles;
} InstructionProfile;

/* Why code took its cycles. */
typedef struct {
    double causes[CAUSE_COUNT];
    double made_wait;     /* the cycles that other instructions waited for its results */
    double taken, missed; /* how often its branches were taken, and how often they lost cycles */
} Breakdown;

/* A taken branch that is no call and no return. Going on to the next word is the rest of a count. */
typedef struct {
    uint32_t from, to;
    double count;
} EdgeProfile;

/* The calls of one callee from one instruction. */
typedef struct {
    uint32_t instruction; /* a call, a tail call, or the last before running on into another function */
    uint32_t caller;
    uint32_t callee;   /* a function, or NO_INDEX */
    const char *name;  /* the callee's; null if an indirect call's is not known */
    bool is_recursive; /* the callee was already active, so the outer call has these cycles too */
    double count;      /* for each call of the caller; 0 if it is off the timed path */
    /* In the whole program: how often it runs, and the callee's inclusive cycles on its behalf. */
    double total_count, total_cycles;
    double total_instructions; /* likewise, in a run */
    /* In a run, total_cycles by cause. An estimate knows causes only for one pass, so it gives this call its
     * share, by counts, of one pass through the callee and all below it. */
    double causes[CAUSE_COUNT], pass_cycles;
} Call;

typedef struct {
    double calls; /* an estimate has 1 if no timed path calls it */
    /* Of all calls. Where it calls itself, each cycle counts once. */
    double total_self, total_inclusive;
    double instructions;    /* that it runs itself, in all calls */
    double self, inclusive; /* for one call */
    uint32_t first_call, call_count;
    bool is_root; /* in an estimate: no timed path calls it */
    Basis self_basis, inclusive_basis, calls_basis, total_basis;
    unsigned lower;     /* LOWER_ flags, its callees' included */
    uint32_t uncounted; /* its instructions that never run */
} FunctionProfile;

/* A node of the calling context tree: a function under one chain of callers. */
typedef struct {
    uint32_t parent; /* an earlier node, or NO_INDEX */
    uint32_t function;
    double calls, self, inclusive;
} CallContext;

/* Sums over some instructions: those of a source line, a loop with its inner loops, or a function. */
typedef struct {
    double instructions, cycles;
    double callee_cycles; /* of the calls that they make, which `cycles` leaves out */
    double most_runs;     /* the count of the one that runs most */
} CostSum;

typedef struct {
    CostSum cost;
    Breakdown breakdown;
    double entries, iterations;  /* an iteration is a run of its header */
    double trips, per_iteration; /* the means: iterations for each entry, and cycles for each iteration */
    Basis basis;
} LoopProfile;

typedef struct {
    Arena arena;
    bool is_run;

    /* What its maker fills in. Of a function, a run gives only `calls` and `total_inclusive`; of a call, all
     * but `count`. */
    InstructionProfile *instructions;
    Breakdown *breakdowns; /* by instruction; null in an estimate, which does not know them */
    FunctionProfile *functions;
    VECTOR(EdgeProfile) edges;
    VECTOR(Call) calls;           /* by instruction */
    VECTOR(CallContext) contexts; /* empty in an estimate */

    /* What sched/profile/ sums from that, by the timing's loops and lines. */
    LoopProfile *loops;
    CostSum *lines, *compiled_lines;
    Breakdown *line_breakdowns, *compiled_line_breakdowns,
        *function_breakdowns; /* null without `breakdowns` */
    CostSum whole, selected;  /* all functions, and the selected ones */
    Breakdown whole_breakdown;
    Basis basis; /* of `selected`, as is `lower` */
    unsigned lower;
} Profile;

/* An empty profile of a program. That of a run has breakdowns. */
void profile_init(Profile *profile, const Program *program, bool is_run);
void profile_free(Profile *profile);
/* The mean, with its callees. A recursive call is a part of its outer call, and so does not lower that. */
double profile_cycles_per_call(const Profile *profile, uint32_t function);

static inline Basis basis_least_sure(Basis a, Basis b)
{
    return a > b ? a : b;
}

const char *basis_name(Basis basis);   /* "none", "derived", "given", "assumed" */
const char *lower_key(unsigned flag);  /* "recursion", "indirect_call", ... */
const char *lower_name(unsigned flag); /* "recursion", "indirect calls", ... */

#endif
