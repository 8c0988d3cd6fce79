/* What one loop costs: its steady state, its bounds and its count. Instructions are named by their index in
 * the program. Cycles are fractions only where the timing repeats after several iterations. */
#ifndef LOOP_TIMING_H
#define LOOP_TIMING_H

#include "profile.h"
#include "schedule.h"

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

/* The DMA commands of one iteration, taken to be aligned to 128 bytes at both ends. */
typedef struct {
    uint32_t count, uncounted; /* those of a constant size, and the rest */
    uint64_t bytes;
    double one_by_one,
        overlapped; /* cycles, if each is waited for at once, and in a stream that never pauses */
} LoopTransfers;

typedef struct {
    uint32_t function;
    uint32_t header;      /* an instruction */
    const char *name;     /* a place that names it: its label, or function+0xOFFSET */
    uint32_t parent;      /* an index into the timing's loops, or NO_INDEX */
    uint32_t depth;       /* 1 for an outermost loop */
    bool has_inner_loops; /* an iteration then passes through each of them once */

    bool has_side_entry;
    bool has_calls;   /* on the timed path; callees are not in its cycles */
    bool may_block;   /* on the timed path */
    bool hint_varies; /* the hint that it is entered with depends on the way there, and matters */

    /* Why it was not timed, or null. If it is set, the fields from here to `trips` are not. */
    const char *problem;
    Schedule steady;
    Bounds bounds;
    LoopTransfers transfers;
    uint32_t first_iteration; /* its cycles, as it is entered from the code before it */
    uint32_t last_iteration;  /* from the header until the first instruction outside could issue */
    bool has_exit, has_other_paths, all_paths_tried;
    /* With loop_details. Where there were too many paths to try, these two are a search's best. */
    PathCost cheapest, dearest;
    double moved_one_word, moved_half_line; /* the steady cycles if the code lay that much further on */

    uint64_t trips;          /* times that the header runs, for each entry; the nearest to `passes` */
    uint64_t original_trips; /* differs only for a kernel */
    double passes;           /* the mean over its entries; a kernel's last pass may be a part of one */
    Basis trips_basis;       /* a derived count may rest on the callers' arguments */
    bool trips_are_guessed;  /* they are assumed, and nothing in the code bounds them */
    bool trips_are_marked;   /* the optimizer's mark settles them, and not the code */
    Basis count_basis; /* of its runs in one call: its trips, what leads to it, and the branches in it */

    /* If the optimizer rewrote it. */
    const LoopMark *mark;   /* null if not */
    const LoopMark *kernel; /* the same if it is pipelined; else null */
    uint32_t prologue;      /* the first instruction of its prologue; else `header` */
    uint32_t unrolled;      /* the original iterations in each of its own; else 1 */
    bool holds_mark;        /* a rewritten loop lies inside this one */

    /* If the optimizer tests its pointers: the copy that runs when they overlap, or NO_INDEX. */
    uint32_t fallback;
    bool is_fallback; /* it is such a copy */
} LoopTiming;

/* The steady cycles for one iteration of the loop as its author wrote it, before any unrolling by --optimize.
 */
double loop_iteration_cycles(const LoopTiming *loop);
/* The name of its highest bound if it is within a cycle of that. Otherwise what most keeps it above:
 * "latency", "branches", "fetch", "channels" or "pairing". */
const char *loop_held_by(const LoopTiming *loop);
const char *bound_name(BoundKind bound); /* "even", "odd", "recurrence" */

#endif
