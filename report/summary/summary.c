/* --format=summary: the costliest functions, loops and lines and the best advice, on one screen. */
#include "summary.h"

#include "report/common/caveats.h"
#include "report/common/totals.h"

enum { FITTING_INPUTS = 10, FITTING_FUNCTIONS = 7, FITTING_LOOPS = 4, FITTING_LINES = 4, FITTING_ADVICE = 3 };

static void add_function(Table *table, const Timing *timing, uint32_t index)
{
    const FunctionTiming *function = &timing->functions[index];
    const FunctionProfile *estimate = &timing->estimate.functions[index];
    if (timing->machine.classic) {
        table_share(table, (double)function->totals.cycles, ranking_whole(timing));
        table_blanks(table, 4);
    } else {
        table_share(table, estimate->total_self, ranking_whole(timing));
        table_cycles(table, estimate->total_self);
        table_estimate(table, estimate->total_inclusive, estimate->lower);
        table_cycles(table, estimate->calls);
        table_basis(table, estimate->total_basis);
    }
    table_cycles(table, (double)function->totals.cycles);
    TABLE_PRINTF(table, "%.2f", function->totals.cycles_per_instruction);
    TABLE_PRINTF(table, "%.0f%%", 100 * function->totals.dual_issue_rate);
    table_text(table, timing->program->functions.items[index].display_name);
}

static void print_functions(Printer *out, const Timing *timing, const ReportOptions *options)
{
    Ranking ranking = rank_functions(timing, options, FITTING_FUNCTIONS);
    const char *heading = timing->machine.classic
                              ? "Functions"
                              : "Functions (self and inclusive: estimated cycles of all calls)";
    print_ranking(out, timing, &ranking,
                  (RankedTable){heading, "Share|Self|Inclusive|Calls|<Counts|One pass|CPI|Dual|<Function",
                                add_function});
}

static void add_worst_stall(Table *table, const Causes *causes)
{
    Cause worst = worst_stall(causes->cycles);
    if (causes->cycles[worst] > 0)
        TABLE_PRINTF(table, "%s %s", figure(causes->cycles[worst]).text, cause_name(worst));
    else
        table_blanks(table, 1);
}

static const char *transfer_remark(Arena *arena, const LoopTiming *loop)
{
    const LoopTransfers *transfers = &loop->transfers;
    if (!transfers->count)
        return loop->may_block ? "; may block" : "";
    return arena_printf(arena, "; transfers take %s%.0f, or %.0f overlapped",
                        transfers->uncounted ? "over " : "", transfers->one_by_one, transfers->overlapped);
}

static const char *loop_remarks(Arena *arena, const LoopTiming *loop)
{
    if (loop->problem)
        return arena_printf(arena, "; not timed: %s", loop->problem);
    const char *paths = "";
    if (loop->has_other_paths && loop->cheapest.cycles != loop->dearest.cycles)
        paths = arena_printf(arena, "; paths %s to %s", figure(loop->cheapest.cycles).text,
                             figure(loop->dearest.cycles).text);
    return arena_printf(arena, "%s%s%s%s%s%s", unrolling_remark(arena, loop),
                        loop->is_fallback ? "; only if pointers overlap" : "", paths,
                        loop->has_inner_loops ? "; inner loops once" : "",
                        loop->has_calls ? "; without callees" : "", transfer_remark(arena, loop));
}

static void add_loop(Table *table, const Timing *timing, uint32_t index)
{
    const LoopTiming *loop = &timing->loops.items[index];
    table_share(table, timing->estimate.loops[index].cost.cycles, timing->estimate.selected.cycles);
    if (loop->problem) {
        table_text(table, "?");
        table_blanks(table, 3);
    } else {
        table_cycles(table, loop->steady.cycles);
        table_bound(table, &loop->bounds);
        const char *held_by = loop_held_by(loop);
        table_text(table, held_by == bound_name(loop->bounds.binding) ? "its bound" : held_by);
        add_worst_stall(table, &loop->steady.causes);
    }
    TABLE_PRINTF(table, "%s %s", figure((double)loop->trips).text, basis_name(loop->trips_basis));
    Arena *arena = &table->arena;
    TABLE_PRINTF(table, "%s, %s%s", name_of_loop(arena, timing, loop),
                 place_of_instruction(arena, timing->program, loop->header), loop_remarks(arena, loop));
}

static void print_loops(Printer *out, const Timing *timing, const ReportOptions *options)
{
    Ranking ranking = {0};
    for (uint32_t i = 0; i < timing->loops.count; i++)
        if (timing->functions[timing->loops.items[i].function].selected)
            ranking_add(&ranking, i, timing->estimate.loops[i].cost.cycles);
    ranking_cut(&ranking, ranking_whole(timing), options, FITTING_LOOPS);
    print_ranking(out, timing, &ranking,
                  (RankedTable){"Loops (cycles per iteration, against the highest bound)",
                                "Share|Cycles|<Bound|<Held by|<Worst stall|<Trips|<Loop", add_loop});
}

static double line_cost(const Timing *timing, uint32_t index)
{
    return timing->machine.classic ? (double)timing->lines.items[index].cycles
                                   : timing->estimate.lines[index].cycles;
}

static void add_line(Table *table, const Timing *timing, uint32_t index)
{
    const LineCost *line = &timing->lines.items[index];
    double cost = line_cost(timing, index);
    table_share(table, cost, ranking_whole(timing));
    if (timing->machine.classic)
        table_blanks(table, 1);
    else
        table_cycles(table, cost);
    table_cycles(table, (double)line->cycles);
    table_cycles(table, (double)line->stall_cycles);
    table_cycles(table, (double)line->waited);
    table_cycles(table, (double)line->made_wait);
    table_text(table, place_with_inlining(&table->arena, timing->program, line));
}

static void print_lines(Printer *out, const Timing *timing, const ReportOptions *options)
{
    Ranking ranking = {0};
    for (uint32_t i = 0; i < timing->lines.count; i++)
        ranking_add(&ranking, i, line_cost(timing, i));
    ranking_cut(&ranking, ranking_whole(timing), options, FITTING_LINES);
    print_ranking(out, timing, &ranking,
                  (RankedTable){timing->lines_are_labels ? "Labels (-g gives source lines)" : "Source lines",
                                "Share|Estimated|One pass|Stalls|Waited|Made wait|<Place", add_line});
}

static void print_one_advice(Printer *out, const Timing *timing, const Advice *advice)
{
    Arena arena = {0};
    print_string(out, "  ");
    print_text(out, place_of_instruction(&arena, timing->program, advice->instruction));
    const Instruction *at = &timing->program->instructions.items[advice->instruction];
    if (at->source.line && at->line)
        print_text(out, arena_printf(&arena, " (%s:%u)", timing->program->path, at->line));
    print_string(out, ": ");
    print_text(out, advice_problem_words(&arena, advice));
    /* The best cure, and one more that is worth a line: a change of the source if there is one. */
    uint32_t second = 1u + (advice->cure_count > 2 && advice->cures[1].kind <= CURE_OPTIMIZE &&
                            advice->cures[2].kind > CURE_OPTIMIZE);
    bool has_second = second < advice->cure_count &&
                      5 * advice->cures[second].estimated_gain >= advice->cures[0].estimated_gain;
    for (uint32_t i = 0; i <= (has_second ? second : 0) && *advice->cure; i += second) {
        print_string(out, "\n    ");
        print_text(out, advice_cure_words(&arena, advice, i));
    }
    print_string(out, "\n");
    arena_free(&arena);
}

static void print_advice(Printer *out, const Timing *timing, const ReportOptions *options)
{
    Ranking ranking = {0};
    for (uint32_t i = 0; i < timing->advice.count; i++) {
        /* A cure may gain more than its finding loses, by lowering the bound. */
        const Advice *advice = &timing->advice.items[i];
        double gain = advice->cure_count ? advice->cures[0].estimated_gain : 0;
        ranking_add(&ranking, i, MAXIMUM(advice->estimated_cycles, gain));
    }
    ranking_cut(&ranking, ranking_whole(timing), options, FITTING_ADVICE);
    if (ranking.rows.count)
        print_heading(out, "Advice");
    for (uint32_t i = 0; i < ranking.shown; i++)
        print_one_advice(out, timing, &timing->advice.items[ranking.rows.items[i].index]);
    ranking_finish(&ranking, out);
}

/* An archive has many members, and this says which to read first. */
static void print_inputs(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Ranking ranking = {0};
    double whole = 0;
    for (uint32_t i = 0; i < count; i++) {
        double cost = ranking_whole(&timings[i]);
        ranking_add(&ranking, i, cost);
        whole += cost;
    }
    ranking_cut(&ranking, whole, options, FITTING_INPUTS);
    Table table;
    table_start(&table, "Estimated|<Counts|One pass|<Input");
    for (uint32_t i = 0; i < ranking.shown; i++) {
        const Timing *timing = &timings[ranking.rows.items[i].index];
        if (timing->machine.classic)
            table_blanks(&table, 1);
        else
            table_estimate(&table, timing->estimate.selected.cycles, timing->estimate.lower);
        table_basis(&table, timing->estimate.basis);
        table_cycles(&table, (double)timing->totals.cycles);
        TABLE_PRINTF(&table, "%s%s", timing->program->path,
                     timing->program->skipped.count ? ", incomplete" : "");
    }
    print_string(out, "Inputs, the costliest first\n");
    table_finish(&table, out);
    ranking_finish(&ranking, out);
    print_string(out, "\n");
}

void report_summary(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    if (count > 1 && !timings->run)
        print_inputs(out, timings, count, options);
    for (const Timing *timing = timings; timing != timings + count; timing++) {
        if (options->trace)
            report_trace(out, timing, options);
        print_totals(out, timing);
        if (options->graph != GRAPH_NONE && !timing->machine.classic) {
            print_call_graph(out, timing, options);
        } else if (timing->run) {
            print_transfers(out, timing, options);
            print_run_tables(out, timing, options);
            print_advice(out, timing, options);
        } else {
            print_functions(out, timing, options);
            print_loops(out, timing, options);
            print_lines(out, timing, options);
            print_advice(out, timing, options);
        }
        print_string(out, "\n");
    }
    print_caveats(out, "", timings, count, options->all_caveats);
}
