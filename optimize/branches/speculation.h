/* Speculation: merges blocks into one run of ops, of which some run where the original would skip them. */
#ifndef OPTIMIZE_BRANCHES_SPECULATION_H
#define OPTIMIZE_BRANCHES_SPECULATION_H

#include "optimize/plan/plan.h"

typedef struct {
    Ops ops;
    Registers free, taken; /* for intermediate values */
    bool has_failed;       /* too few were free */
} MergedBlock;

/* `busy` hold values, or are named by the ops that will be added. */
MergedBlock merged_block(Registers busy);
/* Adds an op that writes a free register instead of its own, and gives that. */
uint8_t merged_add(MergedBlock *block, Op op);
uint8_t merged_copy(MergedBlock *block, uint8_t from);
/* A register whose preferred word is not zero if a test of `tested` goes this way, and else is zero. */
uint8_t merged_flag(MergedBlock *block, const Op *test, uint8_t tested, bool taken);

/* Whether running it in vain changes nothing but its result. A load cannot fault. */
bool may_speculate(const Plan *plan, const Op *op);

/* A rough schedule, in which each op issues as soon as its operands and any earlier store allow. */
typedef struct {
    Machine machine;
    uint32_t ready[REGISTER_COUNT + 1], last_store;
    uint32_t load[2]; /* the cycles for which each pipe is busy */
} IssueModel;

uint32_t issue_cycle(const IssueModel *model, const Op *op);
void issue_op(IssueModel *model, const Op *op);
/* About the cycles that the ops take at best. */
double cycles_of(const Plan *plan, const Op *ops, uint32_t count);

#endif
