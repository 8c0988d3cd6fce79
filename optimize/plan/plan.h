/* A function as it will be written: a chain of pieces, each a run of ops with at most one branch, at its end.
 * Changes to it are tried in a window, and judged by the same analysis that times any program. */
#ifndef OPTIMIZE_PLAN_H
#define OPTIMIZE_PLAN_H

#include "optimize.h"
#include "optimize/block/dependences.h"

typedef enum { ROLE_REGION, ROLE_PROLOGUE, ROLE_KERNEL, ROLE_EXIT } Role;

/* Piece i starts region i. A pipelined loop's further pieces have higher numbers. */
typedef struct {
    Ops ops; /* without the nops that pair them, and without hbrp */
    uint32_t region, next;
    Role role;
    double passes;       /* of a loop that starts here, for each entry; or 0 */
    uint32_t iterations; /* of the original, in each of those passes */

    /* From the layout with this stamp. */
    uint32_t stamp, start, end; /* words */
    bool is_hint_target, is_guarded;
} Piece;

/* What the original does about the hang, for code that arrives at a region. */
typedef enum { GUARD_NOT_NEEDED, GUARD_PRESENT, GUARD_MISSING } Guard;

typedef struct {
    Guard guard;
    bool is_proved; /* no order of its instructions is shorter */
    int32_t bound;
    unsigned registers_wanted;
    const char *held_back; /* of a loop; may be null */
} RegionNotes;

typedef struct {
    Body body;
    const OptimizeOptions *options;
    VECTOR(Piece) pieces;
    RegionNotes *notes;
    bool calls_host;            /* the host may read any register, so none is scratch */
    uint32_t stamp, word_count; /* of the latest layout */
} Plan;

/* Regions, of which `focus` is being changed. */
typedef struct {
    uint32_t first, end, focus;
} Window;

#define FOR_EACH_PIECE(id, plan, window)                                                                     \
    for (uint32_t id = (window).first; (id) != NO_INDEX && (plan)->pieces.items[id].region < (window).end;   \
         (id) = (plan)->pieces.items[id].next)

static inline Window whole_of(const Plan *plan)
{
    return (Window){0, plan->body.count, 0};
}

/* Its last op, if that is a branch; or null. */
static inline const Op *branch_of(const Piece *piece)
{
    const Op *last = piece->ops.count ? &piece->ops.items[piece->ops.count - 1] : NULL;
    return last && opcode_is_branch(last->code.opcode) ? last : NULL;
}

/* plan.c */

/* Sets the guides of the function's instructions, by which the plan is timed too. */
void plan_start(Plan *plan, const Timing *timing, uint32_t function, const bool *is_entered,
                const OptimizeOptions *options, Guide *guides);
void plan_free(Plan *plan);
/* Links an empty piece in after another. */
uint32_t plan_add_piece(Plan *plan, uint32_t after, Role role);
/* A region's instructions in their own order, without nops and hints. */
Ops plan_written_ops(const Plan *plan, uint32_t region);
Task plan_task(Plan *plan, uint32_t region, const Ops *ops);
/* The piece at which a loop's passes start, for the region of its header. */
uint32_t plan_loop_start(const Plan *plan, uint32_t region);

/* trial.c */

typedef struct {
    double total;       /* cycles, with a small charge for each word */
    double loop_cycles; /* for each original iteration of a loop that starts in the focus; or 0 */
    uint32_t overlaps;  /* hints that stand just before another hinted branch of a loop */
} Cost;

typedef struct {
    uint32_t id;
    Piece piece;
} SavedPiece;

typedef VECTOR(SavedPiece) Snapshot;

/* Changes are made to the plan, and then offered. Each offer puts the plan back as it was at the start. */
typedef struct {
    Plan *plan;
    Window window;
    Snapshot start, best;
    Cost cost; /* of the best */
} Trial;

Window window_around(const Plan *plan, uint32_t region);
void trial_begin(Trial *trial, Plan *plan, Window window);
/* Says whether it is the best so far. */
bool trial_offer(Trial *trial);
void trial_withdraw(Trial *trial);
/* Says whether any offer was better than the start. If so, and `adopt`, the plan becomes the best. */
bool trial_end(Trial *trial, bool adopt);
/* By word of the latest layout. */
void plan_guides(const Plan *plan, Window window, Guide *guides);

/* layout.c */

/* The words of a window that starts at an address, with nops for pairing and hbrp where it is needed. */
Ops lay_out(Plan *plan, Window window, uint32_t address);
Guard guard_at(const Body *body, const Region *region, const Guide *guides);

/* hints.c */

/* Puts the original's hints back, each as near to its old place as it is free. */
void restore_hints(Plan *plan);
void remove_hints(Plan *plan, Window window, uint32_t piece);
/* Gives a piece's branch the hint that pays best, if any does. Says whether it changed anything. */
bool improve_hint(Plan *plan, Window window, uint32_t piece);

/* loop.c */

/* Without the loop's hints and hbrp, which a better schedule may not need. */
double loop_bound(const Program *program, const LoopTiming *loop);
/* Pipelines a region that is a whole loop, if that pays, and notes what holds it back. */
void improve_loop(Plan *plan, uint32_t region, uint32_t *loops_tried);

/* improve.c */

/* Calls `advance` with the instructions that each step has dealt with. `loops_tried` counts for the whole
 * file. */
void improve_plan(Plan *plan, uint32_t *loops_tried, void (*advance)(void *context, uint32_t instructions),
                  void *context);

#endif
