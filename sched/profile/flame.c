/* Makes a graph without cycles of who runs inside whom, and unfolds it into a tree. A run's graph is its
 * calling context tree. The estimate's has a vertex for each function and loop, and shares a function's
 * cycles among its callers by their counts. */
#include "flame.h"

#include <stdlib.h>

typedef struct {
    uint32_t function, loop;
    double self, cycles; /* over all the ways to it */
    double entries;      /* the sum of the counts of the arcs to it */
    uint32_t first_arc, arc_count;
    uint32_t callers_left; /* while the vertices are being ordered */
} FlameVertex;

typedef struct {
    uint32_t from, to;
    double count;
    double cycles; /* its share of those of `to` */
} FlameArc;

typedef struct {
    VECTOR(FlameVertex) vertices; /* the root is the last */
    VECTOR(FlameArc) arcs;
} FlameGraph;

static void add_arc(FlameGraph *graph, uint32_t from, uint32_t to, double count)
{
    VECTOR_PUSH(graph->arcs, (FlameArc){from, to, count, 0});
    graph->vertices.items[to].entries += count;
}

static void add_contexts(FlameGraph *graph, const Timing *timing)
{
    for (uint32_t c = 0; c < timing->run->contexts.count; c++) {
        const CallContext *context = &timing->run->contexts.items[c];
        double self = timing->functions[context->function].selected ? context->self : 0;
        VECTOR_PUSH(graph->vertices,
                    (FlameVertex){.function = context->function, .loop = NO_INDEX, .self = self});
        if (context->parent != NO_INDEX)
            add_arc(graph, context->parent, c, 1);
    }
}

/* The estimate's vertices are the functions, then the loops. */
static uint32_t vertex_of(const Timing *timing, uint32_t function, uint32_t loop)
{
    return loop == NO_INDEX ? function : timing->program->functions.count + loop;
}

static void add_estimate(FlameGraph *graph, const Timing *timing)
{
    const Program *program = timing->program;
    for (uint32_t f = 0; f < program->functions.count; f++)
        VECTOR_PUSH(graph->vertices, (FlameVertex){.function = f, .loop = NO_INDEX});
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        const LoopTiming *loop = &timing->loops.items[l];
        VECTOR_PUSH(graph->vertices, (FlameVertex){.function = loop->function, .loop = l});
        add_arc(graph, vertex_of(timing, loop->function, loop->parent), graph->vertices.count - 1, 1);
    }
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = function->first;
             timing->functions[f].selected && i < function->first + function->count; i++)
            graph->vertices.items[vertex_of(timing, f, timing->loop_of[i])].self +=
                timing->estimate.instructions[i].cycles;
    }
    for (uint32_t c = 0; c < timing->estimate.calls.count; c++) {
        const Call *call = &timing->estimate.calls.items[c];
        if (call->callee != NO_INDEX && !call->is_recursive && call->total_count > 0)
            add_arc(graph, vertex_of(timing, call->caller, timing->loop_of[call->instruction]), call->callee,
                    call->total_count);
    }
}

static void add_root(FlameGraph *graph)
{
    uint32_t root = graph->vertices.count;
    VECTOR_PUSH(graph->vertices, (FlameVertex){.function = NO_INDEX, .loop = NO_INDEX});
    for (uint32_t v = 0; v < root; v++)
        if (graph->vertices.items[v].entries == 0)
            add_arc(graph, root, v, 1);
}

static int by_ends(const void *left, const void *right)
{
    const FlameArc *a = left, *b = right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static int costliest_arc_first(const void *left, const void *right)
{
    const FlameArc *a = left, *b = right;
    return a->cycles != b->cycles ? ORDER(b->cycles, a->cycles) : by_ends(left, right);
}

/* Puts each vertex's arcs in a row, with one arc for all its calls of one callee. */
static void group_arcs(FlameGraph *graph)
{
    FlameArc *arcs = graph->arcs.items;
    sort_items(arcs, graph->arcs.count, sizeof *arcs, by_ends);
    for (uint32_t a = 0, kept = 0; a < graph->arcs.count; a++) {
        if (kept && by_ends(&arcs[kept - 1], &arcs[a]) == 0) {
            arcs[kept - 1].count += arcs[a].count;
            continue;
        }
        FlameVertex *from = &graph->vertices.items[arcs[a].from];
        if (!from->arc_count++)
            from->first_arc = kept;
        graph->vertices.items[arcs[a].to].callers_left++;
        arcs[kept++] = arcs[a];
    }
}

static IndexVector order_callers_first(FlameGraph *graph)
{
    IndexVector order = {0};
    VECTOR_PUSH(order, graph->vertices.count - 1);
    for (uint32_t i = 0; i < order.count; i++) {
        const FlameVertex *vertex = &graph->vertices.items[order.items[i]];
        for (uint32_t a = vertex->first_arc; a < vertex->first_arc + vertex->arc_count; a++)
            if (!--graph->vertices.items[graph->arcs.items[a].to].callers_left)
                VECTOR_PUSH(order, graph->arcs.items[a].to);
    }
    return order;
}

/* Also sorts each vertex's arcs, and drops those that carry no cycle. */
static void sum_cycles(FlameGraph *graph)
{
    IndexVector order = order_callers_first(graph);
    for (uint32_t i = order.count; i--;) {
        FlameVertex *vertex = &graph->vertices.items[order.items[i]];
        vertex->cycles = vertex->self;
        if (!vertex->arc_count)
            continue;
        FlameArc *arcs = &graph->arcs.items[vertex->first_arc];
        for (uint32_t a = 0; a < vertex->arc_count; a++) {
            const FlameVertex *callee = &graph->vertices.items[arcs[a].to];
            arcs[a].cycles = callee->cycles * (arcs[a].count / callee->entries);
            vertex->cycles += arcs[a].cycles;
        }
        sort_items(arcs, vertex->arc_count, sizeof *arcs, costliest_arc_first);
        while (vertex->arc_count && arcs[vertex->arc_count - 1].cycles == 0)
            vertex->arc_count--;
    }
    free(order.items);
}

static FlameFrame frame_of(const Timing *timing, const FlameVertex *vertex, uint32_t parent, double cycles)
{
    FlameFrame frame = {.parent = parent,
                        .function = vertex->function,
                        .loop = vertex->loop,
                        .is_folded = vertex->arc_count > 0,
                        .cycles = cycles,
                        .self = cycles > 0 ? vertex->self * (cycles / vertex->cycles) : 0};
    const Profile *profile = timing_profile(timing);
    if (vertex->function == NO_INDEX) {
        frame.basis = profile->basis;
        frame.lower = profile->lower;
        return frame;
    }
    const FunctionProfile *function = &profile->functions[vertex->function];
    const LoopTiming *loop = vertex->loop == NO_INDEX ? NULL : &timing->loops.items[vertex->loop];
    bool has_callees = loop && profile->loops[vertex->loop].cost.callee_cycles > 0;
    frame.basis = !loop || has_callees ? function->total_basis : profile->loops[vertex->loop].basis;
    frame.lower = !loop || has_callees || loop->has_calls || loop->may_block ? function->lower : 0;
    return frame;
}

/* Each round unfolds the frames that have half as many cycles as in the round before. */
static FlameTree unfold(const FlameGraph *graph, const Timing *timing)
{
    const FlameVertex *vertices = graph->vertices.items;
    uint32_t root = graph->vertices.count - 1;
    FlameTree tree = {0};
    IndexVector vertex_of_frame = {0};
    VECTOR_PUSH(tree, frame_of(timing, &vertices[root], NO_INDEX, vertices[root].cycles));
    VECTOR_PUSH(vertex_of_frame, root);
    double least = vertices[root].cycles;
    for (bool is_any_left = true; is_any_left && tree.count < MAX_FLAME_FRAMES; least /= 2) {
        is_any_left = false;
        for (uint32_t f = 0; f < tree.count && tree.count < MAX_FLAME_FRAMES; f++) {
            is_any_left |= tree.items[f].is_folded && tree.items[f].cycles < least;
            if (!tree.items[f].is_folded || tree.items[f].cycles < least)
                continue;
            tree.items[f].is_folded = false;
            const FlameVertex *vertex = &vertices[vertex_of_frame.items[f]];
            double share = tree.items[f].cycles / vertex->cycles;
            for (uint32_t a = vertex->first_arc; a < vertex->first_arc + vertex->arc_count; a++) {
                const FlameArc *arc = &graph->arcs.items[a];
                VECTOR_PUSH(tree, frame_of(timing, &vertices[arc->to], f, arc->cycles * share));
                VECTOR_PUSH(vertex_of_frame, arc->to);
            }
        }
    }
    free(vertex_of_frame.items);
    return tree;
}

FlameTree flame_tree_build(const Timing *timing)
{
    if (timing->machine.classic)
        return (FlameTree){0};
    FlameGraph graph = {0};
    if (timing->run)
        add_contexts(&graph, timing);
    else
        add_estimate(&graph, timing);
    add_root(&graph);
    group_arcs(&graph);
    sum_cycles(&graph);
    FlameTree tree = unfold(&graph, timing);
    free(graph.vertices.items);
    free(graph.arcs.items);
    return tree;
}
