/* A copy of a function to try a cure on. It keeps the original's blocks, so that one walk times both. */
#ifndef SCHED_COPY_H
#define SCHED_COPY_H

#include "advice.h"
#include "alias.h"
#include "liveness.h"
#include "pipeline.h"
#include "sched/advice/trial/walk.h"

/* H5 */
static inline bool hint_reaches(uint32_t hint_address, uint32_t branch_address)
{
    int32_t distance = (int32_t)(branch_address - hint_address) / 4;
    return distance >= -HINT_RANGE && distance < HINT_RANGE;
}

typedef struct {
    Instruction code;
    uint32_t origin;    /* the program's instruction, or NO_INDEX for a new one */
    uint32_t target;    /* the block that a branch or hint aims at, or NO_INDEX */
    uint32_t hinted;    /* of a hint: its branch in the program, or NO_INDEX if that is not in the function */
    uint32_t iteration; /* of the original loop, in an unrolled one */
    const Function *hintless_callee; /* of a call, or null */
} CopyOp;

typedef struct CopyBlock {
    const struct CopyBlock *runs_as; /* if not null, that block is timed in its place */
    CopyOp *ops;
    uint32_t count, address;
    uint32_t unrolled; /* if not 0, it is a loop, and one pass does this many iterations */
    bool is_edited;    /* its ops are this copy's own */
    bool is_shifted;  /* it starts at the other word of a pair than the original; any other is kept aligned */
    bool is_inverted; /* its branch is taken where the original's is not */
    bool is_moved;    /* to the end of the function */
} CopyBlock;

/* The function as it is, and its timing: what all trials on it share. */
typedef struct {
    Arena arena;
    const Flow *flow;
    const Profile *profile;
    Machine machine;
    int64_t *budget; /* the work that is left for the whole program, in instructions timed */
    Walk walk;
    CopyBlock *blocks; /* unedited */
    LiveRegisters *live;
    double cycles; /* of the unedited walk */
    /* By instruction - function->first. */
    uint32_t *addresses;    /* in the copy that was timed last */
    Breakdown *breakdowns;  /* as the unedited walk has them */
    Slot *worst;            /* likewise, the time that it stalled longest */
    MemoryAccess *accesses; /* null until they are needed */
    uint32_t *access_runs;  /* accesses can be compared only within one run of code */
    const Registers *preserved;
} Baseline;

typedef struct {
    Arena arena;
    Baseline *base;
    CopyBlock *blocks;      /* and one more, the prelude: what runs before the first block in each call */
    uint32_t padded_after;  /* a nop went after this instruction to keep later code aligned; or NO_INDEX */
    double saved_elsewhere; /* cycles to add to its gain, such as those of an inlined callee */
} FunctionCopy;

/* copy.c */
void baseline_open(Baseline *base, const Flow *flow, const Profile *profile, Machine machine,
                   int64_t *budget);
void baseline_close(Baseline *base);
/* arena_free(&copy.arena) ends it. */
FunctionCopy copy_open(Baseline *base);
/* The cycles that the copy saves in the whole profile; 0 if a hint is out of range or the budget is spent. */
double copy_gain(FunctionCopy *copy);

/* callees.c */
/* Whether it is short and surely leaves its caller's hint in place (H2). */
bool is_hintless(const Program *program, const Function *function);
/* The number of its instructions before the first branch. */
uint32_t straight_length(const Program *program, const Function *function);

/* edit.c */
CopyOp new_op(OpcodeId id, uint8_t writes, uint8_t a, uint8_t b, uint8_t c);
CopyOp blank_op(OpcodeId id);
/* Gives a block whose ops may be changed in place. */
CopyBlock *copy_edit(FunctionCopy *copy, uint32_t block);
/* Puts `added` ops in the place of `removed`. */
void copy_splice(FunctionCopy *copy, uint32_t block, uint32_t at, uint32_t removed, const CopyOp *ops,
                 uint32_t added);
/* Puts in an op and a nop, at an even word or an odd one, so that the pairs after them stay as they are. */
void copy_insert_pair(FunctionCopy *copy, uint32_t block, uint32_t at, bool is_odd, CopyOp op);
/* Turns the hints for a branch into lnop. */
void copy_drop_hints(FunctionCopy *copy, uint32_t branch);
/* Says how a timed copy differs from the original, unless that cannot be said in lines of the source. */
void copy_list_edits(const FunctionCopy *copy, Arena *arena, Cure *cure);

/* reorder.c */
enum { LONGEST_REORDER = 1024 };
/* Whether two loads or stores must keep their order. */
bool accesses_conflict(Baseline *base, const CopyOp *earlier, const CopyOp *later, bool is_restrict);
/* Schedules a block anew, with its registers as they are. */
void copy_reorder(FunctionCopy *copy, uint32_t block, bool is_restrict);
/* Does what a compiler would after a change: drops dead code and copies, renames registers and schedules. */
void copy_recompile(FunctionCopy *copy, uint32_t block, bool is_restrict);

#endif
