/* The dependence graph of a block or of the body of a loop. */
#ifndef OPTIMIZE_GRAPH_H
#define OPTIMIZE_GRAPH_H

#include "alias.h"
#include "optimize/plan/op.h"

/* Ops to be scheduled, and all that the schedulers may know of their surroundings. */
typedef struct {
    const Op *ops;
    uint32_t count;
    Machine machine;
    Registers live_in, live_out;
    const Aliases *aliases; /* null if the ops are not those of one region */
    bool no_alias;
    /* Of a loop behind an overlap test, by `earlier * count + later`: the fewest iterations after which the
     * two ops may touch the same quadword. Otherwise null. */
    const uint8_t *tested_distances;
    bool is_loop;
    bool may_rebase;   /* see OpNode.rebases */
    bool keeps_flags;  /* no floating-point instruction may run ahead of an exit test */
    uint32_t own_hint; /* the op that is the hint for the last, or NO_INDEX */
    uint32_t effort;   /* steps of search for each op */
} SchedulingTask;

/* No schedule overlaps iterations that are this far apart. */
enum { MAX_DISTANCE = 32 };

typedef struct {
    uint16_t from, to;
    uint8_t latency;  /* cycles */
    uint8_t distance; /* iterations */
    /* An anti-dependence on a register that unrolling renames: each further copy adds 1 to the distance. */
    bool grows_with_unrolling;
} Dependence;

typedef struct {
    uint32_t producer[3]; /* of each operand, or NO_INDEX if it comes from outside */
    bool is_carried[3];   /* by the previous iteration */
    /* The first of a chain of ops that each update the one before in place. The chain is one value. */
    uint32_t head;
    bool is_final; /* it writes its register last */
    /* A load or store whose base is an induction variable. It may use the base of another iteration, with
     * the offset corrected: `lqd $5,0($3)` after `ai $3,$3,16` becomes `lqd $5,-16($3)`. */
    bool rebases;
    uint8_t pipe, issue_cycles;
    uint32_t first_out, first_in;
} OpNode;

typedef struct {
    const SchedulingTask *task;
    Registers pinned; /* no value of these may be renamed */
    Registers written, mentioned;
    OpNode *nodes;        /* one for each op, and one to end the last one's edges */
    Dependence *out, *in; /* the same edges, by `from` and by `to` */
    uint32_t edge_count;
} DependenceGraph;

/* The ops as the analyses take them. */
CodeRun code_run_of(Arena *arena, const Op *ops, uint32_t count, bool is_loop);

void graph_build(DependenceGraph *graph, const SchedulingTask *task, Registers pinned);
void graph_free(DependenceGraph *graph);

/* NOLINTBEGIN(bugprone-macro-parentheses): `edge` is the name that is declared */
#define FOR_EACH_EDGE(edge, graph, side, node)                                                               \
    for (const Dependence *edge = (graph)->side + (graph)->nodes[node].first_##side;                         \
         (edge) < (graph)->side + (graph)->nodes[(node) + 1].first_##side; (edge)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const Instruction *graph_code(const DependenceGraph *graph, uint32_t op)
{
    return &graph->task->ops[op].code;
}

/* The register that it sets within its block. A call writes its link after all else has run. */
static inline uint8_t written_by(const Instruction *instruction)
{
    return ends_region(instruction) ? NO_REGISTER : instruction->writes;
}

/* The op that steps the base of a load or store. */
static inline uint32_t base_producer(const DependenceGraph *graph, uint32_t access)
{
    return graph->nodes[access].producer[instruction_base_operand(graph_code(graph, access))];
}

/* Adds the cycles for which an op occupies each pipe. Double precision blocks the odd pipe too (D1). */
static inline void add_pipe_load(const OpNode *node, int32_t load[2])
{
    load[node->pipe] += node->issue_cycles;
    if (node->issue_cycles > 1)
        load[1] += node->issue_cycles;
}

#endif
