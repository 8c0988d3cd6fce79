/* A plan is a function as it will be written: a chain of pieces, each a run of ops with at most one branch,
 * at its end. The passes edit it, and the emitter writes it out. */
#ifndef OPTIMIZE_PLAN_PLAN_H
#define OPTIMIZE_PLAN_PLAN_H

#include "liveness.h"
#include "optimize.h"
#include "optimize/block/dependences.h"

/* Whether the original has the two hbrp that guard against the hang, for code that jumps to a region. */
typedef enum { GUARD_NOT_NEEDED, GUARD_PRESENT, GUARD_MISSING } HangGuard;

/* A basic block of the original. Region i is block i of a flow whose blocks also end at calls. */
typedef struct {
    uint32_t first, count; /* instructions */
    const Instruction *last;
    uint32_t next, target;  /* where it runs on to and where its direct branch goes, or NO_INDEX */
    bool is_on_path;        /* the estimate counts it */
    bool is_header;         /* of its loop */
    const LoopTiming *loop; /* the innermost that holds it, or null */
    double weight;          /* about how often it runs for each call */
    HangGuard guard;
} Region;

typedef enum { ROLE_REGION, ROLE_PROLOGUE, ROLE_KERNEL, ROLE_EPILOGUE } Role;

/* Piece i starts region i. A pipelined loop's further pieces have higher numbers. */
typedef struct {
    Ops ops; /* without the nops that pair them, and without hbrp */
    uint32_t region, next;
    /* The region at whose start the original is in the same state as the plan is here; or NO_INDEX. The
     * checker is given these as cut points. */
    uint32_t stands_for;
    uint32_t skipped;    /* the instructions of that region that have run by then */
    uint32_t invariants; /* the piece just before, if it holds what was moved out of this loop; else 0 */
    Role role;
    double passes;       /* of a loop that starts here, for each entry; or 0 */
    uint32_t iterations; /* of the original, in each of those passes */

    /* From the layout with this stamp. */
    uint32_t stamp, start, end; /* words */
    bool is_hint_target, is_guarded;
} Piece;

/* What scheduling a region has shown, for the table. */
typedef struct {
    bool is_proved; /* no order of its instructions is shorter */
    int32_t bound;
    unsigned registers_wanted;
    const char *held_back; /* of a loop; may be null */
    bool wants_registers;  /* that names more of them */
    double roomy_cycles;   /* of a loop, at the least price of a word */
    const char *roomy_remark;
} RegionNotes;

typedef struct {
    /* Given to plan_start. */
    const OptimizeOptions *options;
    struct TimingMemo *memo;
    bool follows_abi, no_alias; /* the promises that hold for this function */

    /* The original. */
    const Program *program;
    const Function *function;
    const Instruction *code; /* the program's instructions */
    Machine machine;
    Flow flow; /* its arena holds the regions and the notes */
    Region *regions;
    uint32_t region_count;
    LiveRegisters *live; /* by region */
    Aliases aliases;
    Registers mentioned, scratch;
    bool reads_flags; /* it holds an fscrrd */
    bool calls_host;  /* the host may read any register, so none is scratch */
    /* The offset from the stack pointer of a quadword that a store can go to without effect, or 0. */
    int32_t idle_slot;

    /* The rewrite. */
    VECTOR(Piece) pieces;
    RegionNotes *notes;
    double word_price;     /* the cycles that a word must save in each call */
    bool is_short_of_room; /* it has been planned before, at a lower price */
    bool marks_ways;       /* its text must say which way each branch is timed, and each loop's trips */
    bool keeps_line;       /* even when code is packed, what follows it keeps its place in a fetch line */
    uint32_t stamp, word_count; /* of the latest layout */
    uint32_t *origins;          /* by word of the latest draft: Op.origin */
    /* The cycles for each call that a round expects to save off the timed path, such as in misses. */
    double unseen_gain;
} Plan;

/* The regions that are timed to judge a change to one of them, the focus. */
typedef struct {
    uint32_t first, end, focus;
} Window;

#define FOR_EACH_PIECE(id, plan, window)                                                                     \
    for (uint32_t id = (window).first; (id) != NO_INDEX && plan_piece(plan, id)->region < (window).end;      \
         (id) = plan_piece(plan, id)->next)

/* Whether fetch stops running in line at an instruction. */
static inline bool ends_run(const Opcode *opcode, bool is_hinted)
{
    return opcode_is_branch(opcode) && (is_hinted || !opcode_is_conditional(opcode));
}

static inline Window whole_of(const Plan *plan)
{
    return (Window){0, plan->region_count, 0};
}

static inline Piece *plan_piece(const Plan *plan, uint32_t id)
{
    return &plan->pieces.items[id];
}

/* Its last op, if that is a branch; or null. */
static inline Op *branch_of(const Piece *piece)
{
    Op *last = piece->ops.count ? &piece->ops.items[piece->ops.count - 1] : NULL;
    return last && opcode_is_branch(last->code.opcode) ? last : NULL;
}

/* Whether it ends in a branch of this kind. */
static inline bool ends_in(const Piece *piece, OpcodeKind kind)
{
    return branch_of(piece) && branch_of(piece)->code.opcode->kind == kind;
}

/* The piece that its branch goes to, or NO_INDEX. */
static inline uint32_t branches_to(const Piece *piece)
{
    return branch_of(piece) ? branch_of(piece)->piece : NO_INDEX;
}

/* start.c */

/* `is_entered` tells, by instruction, where other functions come in. Sets those guides of the function's
 * instructions that are not yet set, by which the plan is timed too. The plan must not move afterwards. */
void plan_start(Plan *plan, const Timing *timing, uint32_t function, const bool *is_entered,
                const Registers *preserved, VisibleRegisters visible, Guide *guides);
void plan_free(Plan *plan);
/* A region's instructions in their own order, without nops and hints. */
Ops plan_written_ops(const Plan *plan, uint32_t region);

/* plan.c */

/* Links an empty piece in after another. */
uint32_t plan_add_piece(Plan *plan, uint32_t after, Role role);
/* The same with a jump in it, and with a copy of a region's ops. */
uint32_t plan_add_jump(Plan *plan, uint32_t after, uint32_t to);
uint32_t plan_add_copy(Plan *plan, uint32_t after, uint32_t region);
SchedulingTask plan_task(const Plan *plan, uint32_t region, const Ops *ops);
/* The piece at which a loop's passes start, for the region of its header. */
uint32_t plan_loop_start(const Plan *plan, uint32_t region);
/* The loop around a region, and as much code before it as a hint could stand in. */
Window window_around(const Plan *plan, uint32_t region);

/* layout.c */

/* The words of a window that starts at an address, with nops for pairing and hbrp where it is needed. */
Ops lay_out(Plan *plan, Window window, uint32_t address);

#endif
