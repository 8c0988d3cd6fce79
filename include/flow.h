/* A function's control flow: basic blocks, their dominators and their nested loops. */
#ifndef FLOW_H
#define FLOW_H

#include "program.h"

typedef struct {
    uint32_t to;    /* a block; NO_INDEX if it leaves the function */
    bool taken;     /* by the block's last instruction; otherwise execution runs on */
    bool is_return; /* by a KnownJump */
    bool is_back;   /* to the header of a loop that holds the block; all other edges go to a higher rank */
} Edge;

/* A call does not end a block, unless FlowCuts says so. */
typedef struct {
    uint32_t first, count; /* instructions */
    Edge *edges;           /* the one that runs on comes first */
    uint32_t edge_count;
    uint32_t first_edge; /* its number among all the edges of the function */
    uint32_t *predecessors;
    uint32_t predecessor_count;
    uint32_t rank;                            /* its position in `order` */
    uint32_t loop;                            /* the innermost that holds it, or NO_INDEX */
    uint32_t dominator;                       /* the immediate one, or NO_INDEX */
    uint32_t dominator_depth, dominator_jump; /* for climbing that tree quickly */
    /* Execution can come here from outside: it is the function's start, FlowCuts names it, or nothing in the
     * function leads here. */
    bool is_entry;
    bool has_unknown_target; /* as Flow.unknown_branch */
} Block;

typedef struct {
    uint32_t header;                     /* a block */
    uint32_t parent;                     /* a loop, or NO_INDEX */
    uint32_t depth;                      /* 1 for an outermost loop */
    uint32_t last_descendant;            /* the loops nested in loop i are i + 1 to this */
    uint32_t first_member, member_count; /* its blocks, nested loops' too, in `members` */
    uint32_t instruction_count;
    bool has_side_entry; /* it can be entered other than at its header */
} Loop;

typedef struct {
    Arena arena;
    const Program *program;
    const Function *function;
    const Instruction *instructions; /* what the blocks' `first` counts in */
    Block *blocks;                   /* by address */
    uint32_t block_count, edge_count;
    uint32_t *block_of; /* by instruction - function->first */
    uint32_t *order;    /* the blocks in reverse postorder */
    Loop *loops;        /* each before those that it holds */
    uint32_t loop_count;
    uint32_t *members;
    /* A branch whose target is computed and in no known table, or is no instruction; or NO_INDEX. */
    uint32_t unknown_branch;
} Flow;

/* One place that a jump goes to, whatever its instruction says. */
typedef struct {
    uint32_t instruction;
    uint32_t target; /* an instruction, perhaps of another function; NO_INDEX if it returns */
} KnownJump;

typedef VECTOR(KnownJump) KnownJumps;

/* It drops repeats. The other two need that order, and take null for none. */
void known_jumps_sort(KnownJumps *jumps);
/* The position of the first at or after an instruction. */
uint32_t known_jumps_from(const KnownJumps *jumps, uint32_t instruction);
bool known_jumps_have(const KnownJumps *jumps, uint32_t instruction);

/* Where blocks start, besides at branches and their targets. */
typedef struct {
    bool after_calls;        /* and after all else that calls out */
    const bool *is_entered;  /* by instruction of the program: other code comes in there; may be null */
    uint32_t longest;        /* in instructions; 0: no limit */
    const KnownJumps *jumps; /* may be null */
    bool repeats;            /* running off the function's end leads to its start */
} FlowCuts;

void flow_build(Flow *flow, const Program *program, const Function *function);
void flow_build_with(Flow *flow, const Program *program, const Function *function, FlowCuts cuts);
/* For code that is in no program, and runs straight through whatever its branches say. From `loop_start` on
 * it repeats, unless that is NO_INDEX. */
void flow_build_straight(Flow *flow, const Instruction *code, uint32_t count, uint32_t loop_start);
void flow_free(Flow *flow);

/* The instruction of this function that a direct branch or hint aims at, or NO_INDEX. */
uint32_t flow_direct_target(const Flow *flow, const Instruction *branch);

/* Whether every way to `block` passes `dominator`. It may miss one before a loop with a side entry. */
bool flow_dominates(const Flow *flow, uint32_t dominator, uint32_t block);

static inline bool flow_is_header(const Flow *flow, uint32_t block)
{
    uint32_t loop = flow->blocks[block].loop;
    return loop != NO_INDEX && flow->loops[loop].header == block;
}

static inline bool flow_loop_holds(const Flow *flow, uint32_t loop, uint32_t block)
{
    if (block == NO_INDEX)
        return false;
    uint32_t inner = flow->blocks[block].loop;
    return inner >= loop && inner <= flow->loops[loop].last_descendant;
}

static inline uint32_t flow_block_of(const Flow *flow, uint32_t instruction)
{
    return flow->block_of[instruction - flow->function->first];
}

static inline uint32_t block_last(const Block *block)
{
    return block->first + block->count - 1;
}

#endif
