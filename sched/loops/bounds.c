/* How few cycles a loop's path could take: each pipe's load, and its longest recurrence.
 * The recurrence is the maximum cycle mean (Karp's method) of a graph whose nodes are the registers that
 * one iteration hands to the next, so a chain may span several iterations. */
#include "sched/analysis.h"

#include <stdlib.h>
#include <string.h>

enum { NO_CHAIN = -1 };

typedef struct {
    uint8_t from, to; /* nodes */
    int32_t latency;
} Arc;

/* What the search needs of an instruction, which it passes many times. */
typedef struct {
    uint8_t reads[3], writes, latency;
    bool is_call;
    uint32_t index;
} Link;

typedef struct {
    const Subject *subject;
    Link *path; /* without the instructions that write no register */
    uint32_t length;
    uint8_t registers[REGISTER_COUNT]; /* by node */
    uint32_t node_count;
    VECTOR(Arc) arcs;
} Graph;

/* The longest chains of one iteration that start at one register's incoming value. */
typedef struct {
    int32_t latency[REGISTER_COUNT + 1];
    uint32_t writer[REGISTER_COUNT + 1]; /* a position on the path; NO_INDEX for the incoming value */
} Chains;

static void list_links(Graph *graph, const Schedule *schedule)
{
    const Subject *subject = graph->subject;
    graph->path = alloc_resize(NULL, schedule->path.instruction_count, sizeof(Link));
    for (uint32_t i = 0; i < schedule->path.instruction_count; i++) {
        const Instruction *at = &subject->instructions[schedule->instructions[i]];
        graph->path[graph->length] = (Link){{at->reads[0], at->reads[1], at->reads[2]},
                                            at->writes,
                                            at->opcode->latency[subject->timing->machine.march],
                                            instruction_is_call(at, subject->flow.function->section),
                                            schedule->instructions[i]};
        graph->length += at->writes != NO_REGISTER;
    }
}

static void find_nodes(Graph *graph)
{
    bool written[REGISTER_COUNT + 1] = {0}, incoming[REGISTER_COUNT + 1] = {0};
    for (const Link *link = graph->path; link < graph->path + graph->length; link++) {
        for (size_t r = 0; r < COUNT_OF(link->reads); r++)
            incoming[link->reads[r]] |= !written[link->reads[r]];
        written[link->writes] = true;
    }
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        if (incoming[r] && written[r])
            graph->registers[graph->node_count++] = (uint8_t)r;
}

/* A set of nodes. */
typedef struct {
    uint64_t bits[2];
} Nodes;

/* By register: the nodes whose incoming values it is made from, at the end of the iteration. */
static void find_sources(const Graph *graph, Nodes sources[REGISTER_COUNT + 1])
{
    for (uint32_t node = 0; node < graph->node_count; node++)
        sources[graph->registers[node]].bits[node / 64] = UINT64_C(1) << node % 64;
    for (const Link *link = graph->path; link < graph->path + graph->length; link++) {
        const uint8_t *reads = link->reads;
        for (size_t k = 0; k < 2; k++)
            sources[link->writes].bits[k] =
                sources[reads[0]].bits[k] | sources[reads[1]].bits[k] | sources[reads[2]].bits[k];
    }
}

/* Most nodes lie on no cycle, and each would cost a pass over the path. Drops those that nothing feeds or
 * that feed nothing. */
static void drop_loose_nodes(Graph *graph)
{
    Nodes sources[REGISTER_COUNT + 1] = {0}, kept = {{UINT64_MAX, UINT64_MAX}}, before;
    find_sources(graph, sources);
    do {
        before = kept;
        Nodes feeding = {{0}};
        for (uint32_t node = 0; node < graph->node_count; node++) {
            const uint64_t *fed_by = sources[graph->registers[node]].bits;
            if (!(fed_by[0] & kept.bits[0]) && !(fed_by[1] & kept.bits[1]))
                kept.bits[node / 64] &= ~(UINT64_C(1) << node % 64);
            if (kept.bits[node / 64] >> node % 64 & 1)
                feeding = (Nodes){{feeding.bits[0] | fed_by[0], feeding.bits[1] | fed_by[1]}};
        }
        kept = (Nodes){{kept.bits[0] & feeding.bits[0], kept.bits[1] & feeding.bits[1]}};
    } while (memcmp(&kept, &before, sizeof kept) != 0);
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (kept.bits[node / 64] >> node % 64 & 1)
            graph->registers[count++] = graph->registers[node];
    graph->node_count = count;
}

/* `feeders`, if not null, gets for each position the one before it on its longest chain. */
static void follow_chains(const Graph *graph, uint8_t source, Chains *chains, uint32_t *feeders)
{
    memset(chains, 0xff, sizeof *chains);
    chains->latency[source] = 0;
    for (uint32_t i = 0; i < graph->length; i++) {
        const Link *link = &graph->path[i];
        const uint8_t *reads = link->reads;
        int32_t before = MAXIMUM(chains->latency[reads[0]], chains->latency[reads[1]]);
        before = MAXIMUM(before, chains->latency[reads[2]]);
        if (feeders) {
            while (chains->latency[*reads] != before)
                reads++;
            feeders[i] = chains->writer[*reads];
        }
        chains->latency[link->writes] = before + (before != NO_CHAIN) * link->latency;
        chains->writer[link->writes] = i;
        if (link->is_call) /* the callee may write these */
            for (unsigned r = STACK_REGISTER + 1; r < FIRST_PRESERVED_REGISTER; r++)
                chains->latency[r] = NO_CHAIN;
    }
}

static void find_arcs(Graph *graph)
{
    Chains chains;
    for (uint32_t from = 0; from < graph->node_count; from++) {
        follow_chains(graph, graph->registers[from], &chains, NULL);
        for (uint32_t to = 0; to < graph->node_count; to++)
            if (chains.latency[graph->registers[to]] != NO_CHAIN)
                VECTOR_PUSH(graph->arcs,
                            (Arc){(uint8_t)from, (uint8_t)to, chains.latency[graph->registers[to]]});
    }
}

/* The heaviest walk of some number of arcs that ends at some node. */
typedef struct {
    int64_t latency;
    uint8_t previous;
} Walk;

/* Gives (node_count + 1) rows of node_count walks; row k has those of k arcs. */
static Walk *heaviest_walks(const Graph *graph)
{
    size_t nodes = graph->node_count;
    Walk *walks = alloc_zeroed((nodes + 1) * nodes, sizeof *walks);
    for (size_t k = 1; k <= nodes; k++) {
        Walk *row = &walks[k * nodes], *before = row - nodes;
        for (size_t node = 0; node < nodes; node++)
            row[node].latency = NO_CHAIN;
        for (uint32_t a = 0; a < graph->arcs.count; a++) {
            Arc arc = graph->arcs.items[a];
            if (before[arc.from].latency != NO_CHAIN &&
                before[arc.from].latency + arc.latency > row[arc.to].latency)
                row[arc.to] = (Walk){before[arc.from].latency + arc.latency, arc.from};
        }
    }
    return walks;
}

/* The node whose longest walk runs through a critical cycle, or NO_INDEX if there is no cycle. */
static uint32_t critical_node(const Walk *walks, size_t nodes, double *mean)
{
    uint32_t best = NO_INDEX;
    for (uint32_t node = 0; node < nodes; node++) {
        int64_t full = walks[nodes * nodes + node].latency;
        if (full == NO_CHAIN)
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
static void list_chain(const Graph *graph, const uint8_t *cycle, uint32_t arcs, Bounds *bounds)
{
    IndexVector backwards = {0};
    uint32_t *feeders = alloc_resize(NULL, graph->length, sizeof *feeders);
    Chains chains;
    for (uint32_t a = 0; a < arcs; a++) {
        follow_chains(graph, graph->registers[cycle[a + 1]], &chains, feeders);
        for (uint32_t at = chains.writer[graph->registers[cycle[a]]]; at != NO_INDEX; at = feeders[at])
            VECTOR_PUSH(backwards, graph->path[at].index);
    }
    bounds->chain = ARENA_NEW(&graph->subject->timing->arena, uint32_t, backwards.count);
    for (uint32_t i = backwards.count; i--;)
        bounds->chain[bounds->chain_length++] = backwards.items[i];
    bounds->chain_iterations = arcs;
    free(feeders);
    free(backwards.items);
}

static void find_recurrence(const Subject *subject, const Schedule *schedule, Bounds *bounds)
{
    Graph graph = {.subject = subject};
    list_links(&graph, schedule);
    find_nodes(&graph);
    drop_loose_nodes(&graph);
    find_arcs(&graph);
    size_t nodes = graph.node_count;
    Walk *walks = heaviest_walks(&graph);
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
    free(graph.path);
}

void find_bounds(const Subject *subject, LoopTiming *loop)
{
    Bounds *bounds = &loop->bounds;
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++) {
        const Instruction *instruction = &subject->instructions[loop->steady.instructions[i]];
        const Opcode *opcode = instruction->opcode;
        unsigned cycles = machine_issue_cycles(subject->timing->machine, opcode);
        if (!opcode_is_nop(opcode))
            bounds->cycles[opcode_pipe(opcode) ? BOUND_ODD : BOUND_EVEN] += cycles;
        if (cycles > 1) /* D1 */
            bounds->cycles[BOUND_ODD] += cycles;
        if (is_slow_channel_read(instruction)) { /* C4 */
            bounds->cycles[BOUND_EVEN] += CHANNEL_READ_HOLD;
            bounds->cycles[BOUND_ODD] += CHANNEL_READ_HOLD;
        }
    }
    find_recurrence(subject, &loop->steady, bounds);
    for (unsigned kind = 0; kind < BOUND_COUNT; kind++)
        if (bounds->cycles[kind] > bounds->cycles[bounds->binding])
            bounds->binding = kind;
}
