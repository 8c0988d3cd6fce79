/* How few cycles a loop's path could take: each pipe's load, and its longest recurrence.
 * The recurrence is the maximum cycle mean (Karp's method) of a graph whose nodes are the registers that
 * one iteration hands to the next, so a chain may span several iterations. */
#include "sched/loops/loops.h"

#include <stdlib.h>
#include <string.h>

#include "sched/loops/chain_links.h"

/* Minus infinity: whatever latencies are added to it, it stays negative. */
enum { NO_CHAIN = INT32_MIN };

/* The longest chain of latencies by which one register's value feeds another's in the next iteration. */
typedef struct {
    uint8_t from, to; /* nodes */
    int32_t latency;
} RecurrenceArc;

typedef struct {
    const FunctionContext *context;
    ChainLinks path;
    uint8_t registers[REGISTER_COUNT]; /* by node */
    uint32_t node_count;
    VECTOR(RecurrenceArc) arcs;
} RecurrenceGraph;

/* The longest chains of one iteration that start at one register's incoming value. */
typedef struct {
    int32_t latency[REGISTER_COUNT + 1];
    uint32_t writer[REGISTER_COUNT + 1]; /* a position on the path; NO_INDEX for the incoming value */
} Chains;

/* The nodes are the registers that may lie on a cycle. Most do not, and each would cost a pass over the path,
 * so this drops those that no node feeds or that feed none. */
static void find_nodes(RecurrenceGraph *graph)
{
    Registers sources[REGISTER_COUNT + 1]; /* the incoming values that each register is made from */
    Registers kept = NO_REGISTERS;
    for (unsigned r = 0; r <= REGISTER_COUNT; r++)
        sources[r] = registers_of(r);
    for (const ChainLink *link = graph->path.items; link < graph->path.items + graph->path.count; link++) {
        sources[link->writes] = registers_union(
            registers_union(sources[link->reads[0]], sources[link->reads[1]]), sources[link->reads[2]]);
        registers_add(&kept, link->writes);
    }
    for (Registers before = NO_REGISTERS; !registers_equal(kept, before);) {
        before = kept;
        Registers feeding = NO_REGISTERS;
        for (Registers left = before; !registers_are_none(left);) {
            unsigned r = registers_take_first(&left);
            if (registers_are_none(registers_common(sources[r], kept)))
                registers_drop(&kept, r);
            else
                feeding = registers_union(feeding, sources[r]);
        }
        kept = registers_common(kept, feeding);
    }
    while (!registers_are_none(kept))
        graph->registers[graph->node_count++] = (uint8_t)registers_take_first(&kept);
}

/* `feeders`, if not null, gets for each position the one before it on its longest chain. Only then are the
 * writers kept. */
static void follow_chains(const RecurrenceGraph *graph, uint8_t source, Chains *chains, uint32_t *feeders)
{
    for (unsigned r = 0; r <= REGISTER_COUNT; r++)
        chains->latency[r] = NO_CHAIN;
    chains->latency[source] = 0;
    if (feeders)
        memset(chains->writer, 0xff, sizeof chains->writer);
    for (uint32_t i = 0; i < graph->path.count; i++) {
        const ChainLink *link = &graph->path.items[i];
        const uint8_t *reads = link->reads;
        int32_t before = MAXIMUM(chains->latency[reads[0]], chains->latency[reads[1]]);
        before = MAXIMUM(before, chains->latency[reads[2]]);
        if (feeders) {
            while (chains->latency[*reads] != before)
                reads++;
            feeders[i] = chains->writer[*reads];
            chains->writer[link->writes] = i;
        }
        chains->latency[link->writes] = before + link->latency;
        if (link->is_call) /* the callee may write these */
            for (unsigned r = STACK_REGISTER + 1; r < FIRST_PRESERVED_REGISTER; r++)
                chains->latency[r] = NO_CHAIN;
    }
}

static void find_arcs(RecurrenceGraph *graph)
{
    Chains chains;
    for (uint32_t from = 0; from < graph->node_count; from++) {
        follow_chains(graph, graph->registers[from], &chains, NULL);
        for (uint32_t to = 0; to < graph->node_count; to++)
            if (chains.latency[graph->registers[to]] >= 0)
                VECTOR_PUSH(graph->arcs, (RecurrenceArc){(uint8_t)from, (uint8_t)to,
                                                         chains.latency[graph->registers[to]]});
    }
}

/* The heaviest walk of some number of arcs that ends at some node. */
typedef struct {
    int64_t latency;
    uint8_t previous;
} HeaviestWalk;

/* Gives (node_count + 1) rows of node_count walks; row k has those of k arcs. */
static HeaviestWalk *heaviest_walks(const RecurrenceGraph *graph)
{
    size_t nodes = graph->node_count;
    HeaviestWalk *walks = alloc_zeroed((nodes + 1) * nodes, sizeof *walks);
    for (size_t k = 1; k <= nodes; k++) {
        HeaviestWalk *row = &walks[k * nodes], *before = row - nodes;
        for (size_t node = 0; node < nodes; node++)
            row[node].latency = NO_CHAIN;
        for (uint32_t a = 0; a < graph->arcs.count; a++) {
            RecurrenceArc arc = graph->arcs.items[a];
            if (before[arc.from].latency + arc.latency > row[arc.to].latency)
                row[arc.to] = (HeaviestWalk){before[arc.from].latency + arc.latency, arc.from};
        }
    }
    return walks;
}

/* The node whose longest walk runs through a critical cycle, or NO_INDEX if there is no cycle. */
static uint32_t critical_node(const HeaviestWalk *walks, size_t nodes, double *mean)
{
    uint32_t best = NO_INDEX;
    for (uint32_t node = 0; node < nodes; node++) {
        int64_t full = walks[nodes * nodes + node].latency;
        if (full < 0)
            continue;
        double least = (double)full / (double)nodes;
        for (size_t k = 1; k < nodes; k++) {
            double ratio = (double)(full - walks[k * nodes + node].latency) / (double)(nodes - k);
            least = MINIMUM(least, ratio);
        }
        if (least > *mean) {
            *mean = least;
            best = node;
        }
    }
    return best;
}

/* `cycle` lists nodes against the flow of data, and ends with its first. */
static void list_chain(const RecurrenceGraph *graph, const uint8_t *cycle, uint32_t arcs, Bounds *bounds)
{
    IndexVector backwards = {0};
    uint32_t *feeders = alloc_resize(NULL, graph->path.count, sizeof *feeders);
    Chains chains;
    for (uint32_t a = 0; a < arcs; a++) {
        follow_chains(graph, graph->registers[cycle[a + 1]], &chains, feeders);
        for (uint32_t at = chains.writer[graph->registers[cycle[a]]]; at != NO_INDEX; at = feeders[at])
            if (graph->path.items[at].instruction != NO_INDEX)
                VECTOR_PUSH(backwards, graph->path.items[at].instruction);
    }
    bounds->chain = ARENA_NEW(&graph->context->timing->arena, uint32_t, backwards.count);
    for (uint32_t i = backwards.count; i--;)
        bounds->chain[bounds->chain_length++] = backwards.items[i];
    bounds->chain_iterations = arcs;
    free(feeders);
    free(backwards.items);
}

static void find_recurrence(const FunctionContext *context, const LoopTiming *loop, Bounds *bounds)
{
    RecurrenceGraph graph = {context, .path = find_chain_links(context, loop)};
    find_nodes(&graph);
    find_arcs(&graph);
    size_t nodes = graph.node_count;
    HeaviestWalk *walks = heaviest_walks(&graph);
    uint32_t node = critical_node(walks, nodes, &bounds->cycles[BOUND_RECURRENCE]);
    if (node != NO_INDEX) {
        /* Every cycle on that walk is critical (Chaturvedi and McConnell, 2017). */
        uint8_t trail[REGISTER_COUNT + 1];
        uint32_t seen_after[REGISTER_COUNT] = {0}, steps = 0;
        while (!seen_after[node]) {
            trail[steps] = (uint8_t)node;
            seen_after[node] = steps + 1;
            node = walks[(nodes - steps++) * nodes + node].previous;
        }
        trail[steps] = (uint8_t)node;
        list_chain(&graph, trail + seen_after[node] - 1, steps + 1 - seen_after[node], bounds);
    }
    free(walks);
    free(graph.arcs.items);
    free(graph.path.items);
}

void find_bounds(const FunctionContext *context, LoopTiming *loop)
{
    Bounds *bounds = &loop->bounds;
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
        const Instruction *instruction = &context->instructions[loop->steady.instructions[i]];
        const Opcode *opcode = instruction->opcode;
        unsigned cycles = machine_issue_cycles(context->timing->machine, opcode);
        if (!opcode_is_nop(opcode))
            bounds->cycles[opcode_pipe(opcode) ? BOUND_ODD : BOUND_EVEN] += cycles;
        if (cycles > 1) /* D1 */
            bounds->cycles[BOUND_ODD] += cycles;
        if (is_slow_channel_read(instruction)) { /* C4 */
            bounds->cycles[BOUND_EVEN] += CHANNEL_READ_HOLD;
            bounds->cycles[BOUND_ODD] += CHANNEL_READ_HOLD;
        }
    }
    find_recurrence(context, loop, bounds);
    for (unsigned kind = 0; kind < BOUND_COUNT; kind++)
        if (bounds->cycles[kind] > bounds->cycles[bounds->binding])
            bounds->binding = kind;
}

const char *bound_name(BoundKind bound)
{
    static const char *const names[BOUND_COUNT] = {"even", "odd", "recurrence"};
    return names[bound];
}
