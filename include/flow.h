/* A function's control flow: basic blocks and their nested loops. */
#ifndef FLOW_H
#define FLOW_H

#include "program.h"

typedef struct {
    uint32_t to;  /* a block; NO_INDEX if it leaves the function */
    bool taken;   /* by the block's last instruction; otherwise execution runs on */
    bool is_back; /* to the header of a loop that holds the block; all other edges go to a higher rank */
} Edge;

/* A call does not end a block. */
typedef struct {
    uint32_t first, count; /* instructions of the program */
    Edge *edges;           /* the one that runs on comes first */
    uint32_t edge_count;
    uint32_t *predecessors;
    uint32_t predecessor_count;
    uint32_t rank; /* its position in `order` */
    uint32_t loop; /* the innermost that holds it, or NO_INDEX */
    /* Execution can come here from outside: it is the function's start, or nothing in the function leads
     * here. */
    bool is_entry;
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
    Block *blocks; /* by address */
    uint32_t block_count;
    uint32_t *block_of; /* by instruction - function->first */
    uint32_t *order;    /* the blocks in reverse postorder */
    Loop *loops;        /* each before those that it holds */
    uint32_t loop_count;
    uint32_t *members;
    /* A branch whose target is computed and in no known table, or is no instruction; or NO_INDEX. */
    uint32_t unknown_branch;
} Flow;

void flow_build(Flow *flow, const Program *program, const Function *function);
void flow_free(Flow *flow);

/* The instruction of this function that a direct branch or hint aims at, or NO_INDEX. */
uint32_t flow_direct_target(const Flow *flow, const Instruction *branch);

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
