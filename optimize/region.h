/* A function as regions: runs of instructions that are entered only at their start and left only at their
 * end, with the registers that are live there and what is known of their values. */
#ifndef OPTIMIZE_REGION_H
#define OPTIMIZE_REGION_H

#include "optimize/plan/op.h"
#include "timing.h"

/* A longer block is scheduled in parts, which bounds the time that its pairs of accesses take. */
enum { MAX_REGION = 512 };

/* Where a register's value comes from. A root is an incoming register or a symbol. */
typedef struct {
    uint64_t pointers;    /* the roots that it may point into */
    uint64_t ingredients; /* all roots that it was calculated from */
    uint64_t copied_from; /* the roots whose memory it may hold unchanged bytes of */
    int32_t number;
    bool is_number;
    bool is_shifted_down;
} Lineage;

enum { MAX_SYMBOL_ROOTS = 14 };

typedef struct {
    const Program *program;
    Immediate symbols[MAX_SYMBOL_ROOTS];
    uint32_t symbol_count;
    uint64_t stack;  /* the stack pointer's root */
    uint64_t merged; /* the roots through which a store may write back bytes that it loaded */
} Roots;

typedef struct {
    uint32_t first, count;  /* instructions */
    uint32_t next, target;  /* regions, or NO_INDEX */
    bool leaves;            /* it may return, call, or go on in another function */
    bool is_entry;          /* code that we do not see may come here */
    bool has_gap;           /* data or unreached padding lies before it */
    bool is_on_path;        /* the estimate counts it */
    const LoopTiming *loop; /* the innermost that holds it, or null */
    double weight;          /* about how often it runs for each call */
    Registers live_in, live_out;
    Lineage *lineage; /* by register, at its start; null if nothing leads here */
} Region;

typedef struct {
    Arena arena;
    const Program *program;
    const Function *function;
    Region *regions;
    uint32_t count;
    uint32_t *region_of; /* by instruction - function->first */
    Roots roots;
    Registers mentioned, scratch;
    bool reads_flags; /* it holds an fscrrd */
} Body;

/* `is_entered` tells, by instruction, where other functions come in. */
void body_build(Body *body, const Timing *timing, uint32_t function, const bool *is_entered);
void body_free(Body *body);
/* `visible` are the registers that other code may look at. */
void body_find_live(Body *body, Registers visible);
/* The region that starts at an address, or NO_INDEX. */
uint32_t body_region_at(const Body *body, Immediate address);

static inline const Instruction *region_last(const Body *body, const Region *region)
{
    return &body->program->instructions.items[region->first + region->count - 1];
}

/* lineage.c */

void body_trace_lineage(Body *body);
Lineage lineage_unknown(void);
Lineage lineage_of_immediate(Roots *roots, const Instruction *instruction);
/* Updates the register that the instruction writes. */
void lineage_step(Roots *roots, const Instruction *instruction, Lineage registers[REGISTER_COUNT + 1]);
/* Whether --no-alias promises that two addresses lie in different quadwords. */
bool lineages_differ(Lineage a, Lineage b);
/* Whether a store must stay on its side of another access all the same. */
bool store_meets_merge(const Roots *roots, Lineage store, Lineage other);

#endif
