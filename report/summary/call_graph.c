/* --call-graph: each function between its callers and callees as in gprof or, inverted, with the chains
 * of callers that lead to it. */
#include "summary.h"

#include <stdlib.h>
#include <string.h>

enum { FITTING_FUNCTIONS = 7, FITTING_ARCS = 6, LONGEST_CHAIN = 5 };

/* All the calls from one function to another, filed under one of the two. The recursive ones are an arc of
 * their own, without cycles: those lie within an outer call, and would be counted twice. */
typedef struct {
    uint32_t owner;
    Call call;
} Arc;

typedef struct {
    Arc *arcs;       /* by owner, the costliest first */
    uint32_t *first; /* by function, and one more */
} Arcs;

static int by_ends(const void *left, const void *right)
{
    const Call *a = &((const Arc *)left)->call, *b = &((const Arc *)right)->call;
    if (a->caller != b->caller)
        return ORDER(a->caller, b->caller);
    if (a->callee != b->callee)
        return ORDER(a->callee, b->callee);
    if (a->callee != NO_INDEX)
        return ORDER(a->is_recursive, b->is_recursive);
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static int by_ends_and_place(const void *left, const void *right)
{
    int order = by_ends(left, right);
    return order ? order
                 : ORDER(((const Arc *)left)->call.instruction, ((const Arc *)right)->call.instruction);
}

static int by_owner_and_cost(const void *left, const void *right)
{
    const Arc *a = left, *b = right;
    if (a->owner != b->owner)
        return ORDER(a->owner, b->owner);
    int order = ORDER(b->call.total_cycles, a->call.total_cycles);
    return order ? order : by_ends(left, right);
}

static uint32_t merge_arcs(Arc *arcs, uint32_t count)
{
    sort_items(arcs, count, sizeof *arcs, by_ends_and_place);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!kept || by_ends(&arcs[kept - 1], &arcs[i]) != 0) {
            arcs[kept++] = arcs[i];
            continue;
        }
        Call *sum = &arcs[kept - 1].call;
        sum->total_count += arcs[i].call.total_count;
        sum->total_cycles += arcs[i].call.total_cycles;
    }
    return kept;
}

static Arcs collect_arcs(Arena *arena, const Timing *timing, bool by_callee)
{
    const Profile *profile = timing_profile(timing);
    uint32_t function_count = timing->program->functions.count, count = 0;
    Arcs result = {ARENA_NEW(arena, Arc, profile->calls.count),
                   ARENA_NEW(arena, uint32_t, function_count + 1)};
    for (uint32_t i = 0; i < profile->calls.count; i++) {
        const Call *call = &profile->calls.items[i];
        result.arcs[i] = (Arc){by_callee ? call->callee : call->caller, *call};
        if (call->is_recursive)
            result.arcs[i].call.total_cycles = 0;
    }
    uint32_t merged = merge_arcs(result.arcs, profile->calls.count);
    sort_items(result.arcs, merged, sizeof(Arc), by_owner_and_cost);
    for (uint32_t function = 0; function <= function_count; function++) {
        while (count < merged && result.arcs[count].owner < function)
            count++;
        result.first[function] = count;
    }
    return result;
}

typedef struct {
    const Timing *timing;
    const ReportOptions *options;
    Arcs callers, callees;
    Table table;
} Graph;

/* The caller and, in the inverted view, the costliest way to it. */
static const char *name_callers(Graph *graph, const Call *call)
{
    const Function *functions = graph->timing->program->functions.items;
    const char *text = functions[call->caller].display_name;
    for (unsigned length = 1; graph->options->graph == GRAPH_CALLERS; length++) {
        uint32_t first = graph->callers.first[call->caller];
        if (first == graph->callers.first[call->caller + 1])
            break;
        call = &graph->callers.arcs[first].call;
        if (call->total_cycles == 0)
            break;
        if (length == LONGEST_CHAIN)
            return arena_printf(&graph->table.arena, "%s <- ...", text);
        text = arena_printf(&graph->table.arena, "%s <- %s", text, functions[call->caller].display_name);
    }
    return text;
}

static const char *call_remark(const Graph *graph, const Call *call)
{
    if (graph->timing->run)
        return call->is_recursive ? " (recursive: within an outer call)" : "";
    if (call->is_recursive)
        return " (recursive: not counted)";
    if (call->total_count == 0)
        return " (on no timed path)";
    return call->callee == NO_INDEX ? " (unknown: not counted)" : "";
}

static void add_arcs(Graph *graph, const Arcs *arcs, uint32_t function)
{
    Table *table = &graph->table;
    uint32_t first = arcs->first[function], count = arcs->first[function + 1] - first;
    uint32_t shown = graph->options->threshold < 0 && count > FITTING_ARCS + 1 ? FITTING_ARCS : count;
    for (uint32_t i = 0; i < shown; i++) {
        const Call *call = &arcs->arcs[first + i].call;
        table_blanks(table, 2);
        if (call->is_recursive)
            table_blanks(table, 1);
        else
            table_cycles(table, call->total_cycles);
        table_cycles(table, call->total_count);
        table_blanks(table, 1);
        if (arcs == &graph->callers)
            TABLE_PRINTF(table, "    <- %s%s", name_callers(graph, call), call_remark(graph, call));
        else
            TABLE_PRINTF(table, "    -> %s%s", callee_name(graph->timing->program, call),
                         call_remark(graph, call));
    }
    if (shown < count) {
        table_blanks(table, 5);
        TABLE_PRINTF(table, "    ... and %u more", count - shown);
    }
}

static void add_entry(Graph *graph, const Ranked *row)
{
    Table *table = &graph->table;
    const FunctionProfile *function = &timing_profile(graph->timing)->functions[row->index];
    bool is_inverted = graph->options->graph == GRAPH_CALLERS;
    if (!is_inverted)
        add_arcs(graph, &graph->callers, row->index);
    table_share(table, function->total_self, timing_profile(graph->timing)->selected.cycles);
    table_cycles(table, function->total_self);
    table_estimate(table, function->total_inclusive, function->lower);
    table_cycles(table, function->calls);
    table_basis(table, function->total_basis);
    table_text(table, row->name);
    add_arcs(graph, is_inverted ? &graph->callers : &graph->callees, row->index);
}

void print_call_graph(Printer *out, const Timing *timing, const ReportOptions *options)
{
    Arena arena = {0};
    Graph graph = {.timing = timing,
                   .options = options,
                   .callers = collect_arcs(&arena, timing, true),
                   .callees = collect_arcs(&arena, timing, false)};
    /* gprof's view reads from the top down. */
    ReportOptions order = *options;
    if (options->graph == GRAPH_CALLEES && order.sort == SORT_SELF)
        order.sort = SORT_INCLUSIVE;
    Ranking ranking = rank_functions(timing, &order, FITTING_FUNCTIONS);

    print_heading(out,
                  arena_printf(&arena,
                               options->graph == GRAPH_CALLEES
                                   ? "Call graph (%s; <- callers above, -> callees below)"
                                   : "Inverted call graph (%s; <- each caller, and the costliest way to it)",
                               timing->run ? "cycles of the run" : "estimated cycles"));
    table_start(&graph.table, "Share|Self|Inclusive|Calls|<Counts|<Function");
    for (uint32_t i = 0; i < ranking.shown; i++) {
        table_blanks(&graph.table, i ? graph.table.column_count : 0);
        add_entry(&graph, &ranking.rows.items[i]);
    }
    table_finish(&graph.table, out);
    ranking_finish(&ranking, out);
    arena_free(&arena);
}
