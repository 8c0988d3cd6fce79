/* Which loads and stores may touch the same quadword. docs/optimizer.md states what --no-alias promises. */
#ifndef ALIAS_H
#define ALIAS_H

#include "value_tracker.h"

/* Where an address comes from. A root is an incoming register or a symbol, and has a bit in each set. */
typedef struct {
    uint64_t points_to;  /* the roots whose object it may lie in; none if that is not known */
    uint64_t depends_on; /* all that went into it, indexes too */
    bool is_stack;       /* its only root is the stack pointer */
    bool may_be_merged;  /* some store of the function writes back bytes that it loaded through such a root */
    /* What compiled code keeps to, so these are set only under the ABI. */
    bool is_own_frame; /* it is in the stack, which no argument or symbol points into */
    bool is_variable;  /* all its roots are objects of this file */
    bool is_constant;  /* and in .rodata */
} Provenance;

/* What a whole function tells of its accesses. Both arrays are by instruction - function->first. */
typedef struct {
    const Flow *flow;
    Provenance *provenance;
    /* For each operand, the il or ila of another block that it reads, or NO_INDEX. */
    uint32_t (*constant_loads)[3];
} Aliases;

/* By function: the registers that keep their pointers when it is called. Release it with free(). */
Registers *find_preserved_registers(const Program *program);
/* The flow's blocks must end at calls. The result lives in its arena. */
Aliases find_aliases(Flow *flow, const Registers *preserved, bool follows_abi);

/* One load or store of a run of instructions. */
typedef struct {
    Affine address;
    uint32_t step; /* in each iteration, if `has_step` */
    bool has_step, is_store;
    Provenance provenance;
} MemoryAccess;

/* Straight code that was copied from one block, perhaps in another order and with other registers. */
typedef struct {
    const Instruction *code;
    const uint32_t *origins; /* the program's instruction that each is a copy of, or NO_INDEX */
    uint32_t count;
    bool is_loop;
} CodeRun;

/* Sets accesses[i] for each load and store. With no `aliases`, nothing is known of what ran before. */
void describe_accesses(const Aliases *aliases, CodeRun run, MemoryAccess *accesses);

/* The fewest iterations, from `least` and below `limit`, after which `later` may conflict with `earlier`; or
 * NO_INDEX. `is_restrict` is the promise that each root is a restrict pointer. */
uint32_t conflict_distance(const MemoryAccess *earlier, const MemoryAccess *later, bool is_restrict,
                           uint32_t least, uint32_t limit);

#endif
