/* The summary's tables for a run. What never ran has no row, unless --threshold=0 asks for all. */
#include "summary.h"

enum { FITTING_FUNCTIONS = 7, FITTING_LOOPS = 4, FITTING_LINES = 5, FITTING_BRANCHES = 3 };

static void add_worst_stall(Table *table, const Breakdown *breakdown, double cycles)
{
    Cause worst = worst_stall(breakdown->causes);
    if (breakdown->causes[worst] > 0)
        TABLE_PRINTF(table, "%.0f%% %s", 100 * breakdown->causes[worst] / cycles, cause_name(worst));
    else
        table_blanks(table, 1);
}

static void add_function(Table *table, const Timing *timing, uint32_t index)
{
    const FunctionProfile *function = &timing->run->functions[index];
    table_share(table, function->total_self, ranking_whole(timing));
    table_cycles(table, function->total_self);
    table_cycles(table, function->total_inclusive);
    table_cycles(table, function->calls);
    if (function->instructions > 0) {
        TABLE_PRINTF(table, "%.2f", function->total_self / function->instructions);
        add_worst_stall(table, &timing->run->function_breakdowns[index], function->total_self);
    } else {
        table_blanks(table, 1);
        table_text(table, "never ran");
    }
    table_text(table, timing->program->functions.items[index].display_name);
}

static void print_unused_functions(Printer *out, const Timing *timing)
{
    uint32_t count = 0, last = 0;
    for (uint32_t f = 0; f < timing->program->functions.count; f++)
        if (timing->functions[f].selected && timing->run->functions[f].instructions == 0) {
            count++;
            last = f;
        }
    if (!count)
        return;
    print_string(out, "  Never ran: ");
    print_text(out, timing->program->functions.items[last].display_name);
    if (count > 1)
        print_format(out, " and %u more; --threshold=0 shows all", count - 1);
    print_string(out, "\n");
}

static void add_loop(Table *table, const Timing *timing, uint32_t index)
{
    const LoopTiming *loop = &timing->loops.items[index];
    const LoopProfile *run = &timing->run->loops[index];
    table_share(table, run->cost.cycles, ranking_whole(timing));
    table_cycles(table, run->cost.cycles);
    table_cycles(table, run->entries);
    table_cycles(table, run->trips);
    table_cycles(table, run->per_iteration);
    if (loop->problem || loop->has_inner_loops)
        table_blanks(table, 1);
    else
        table_bound(table, &loop->bounds);
    add_worst_stall(table, &run->breakdown, run->cost.cycles);
    Arena *arena = &table->arena;
    TABLE_PRINTF(table, "%s, %s%s%s%s", name_of_loop(arena, timing, loop),
                 place_of_instruction(arena, timing->program, loop->header), unrolling_remark(arena, loop),
                 loop->is_fallback ? "; as pointers overlapped" : "",
                 run->cost.callee_cycles > 0
                     ? arena_printf(arena, "; callees take %.0f more", run->cost.callee_cycles)
                     : "");
}

static void add_line(Table *table, const Timing *timing, uint32_t index)
{
    const CostSum *cost = &timing->run->lines[index];
    table_share(table, cost->cycles, ranking_whole(timing));
    table_cycles(table, cost->cycles);
    table_unless_zero(table, cost->callee_cycles);
    table_cycles(table, cost->most_runs);
    table_cycles(table, timing->run->line_breakdowns[index].made_wait);
    add_worst_stall(table, &timing->run->line_breakdowns[index], cost->cycles);
    table_text(table, place_with_inlining(&table->arena, timing->program, &timing->lines.items[index]));
}

static void add_branch(Table *table, const Timing *timing, uint32_t index)
{
    const Program *program = timing->program;
    const Breakdown *branch = &timing->run->breakdowns[index];
    table_share(table, branch->causes[CAUSE_BRANCH_MISS], ranking_whole(timing));
    table_cycles(table, branch->causes[CAUSE_BRANCH_MISS]);
    table_cycles(table, timing->run->instructions[index].count);
    table_cycles(table, branch->taken);
    table_cycles(table, branch->missed);
    TABLE_PRINTF(table, "%s, %s", instruction_statement(&table->arena, program, index),
                 place_of_instruction(&table->arena, program, index));
}

static void add_candidate(Ranking *ranking, uint32_t index, double cycles, const ReportOptions *options)
{
    if (cycles > 0 || options->threshold == 0)
        ranking_add(ranking, index, cycles);
}

void print_run_tables(Printer *out, const Timing *timing, const ReportOptions *options)
{
    const Program *program = timing->program;
    const Profile *run = timing->run;
    Ranking functions = rank_functions(timing, options, FITTING_FUNCTIONS), loops = {0}, lines = {0},
            branches = {0};
    print_ranking(out, timing, &functions,
                  (RankedTable){"Functions (cycles of the run)",
                                "Share|Self|Inclusive|Calls|CPI|<Worst stall|<Function", add_function});
    if (options->threshold != 0)
        print_unused_functions(out, timing);

    for (uint32_t l = 0; l < timing->loops.count; l++)
        if (timing->functions[timing->loops.items[l].function].selected)
            add_candidate(&loops, l, run->loops[l].cost.cycles, options);
    ranking_cut(&loops, ranking_whole(timing), options, FITTING_LOOPS);
    print_ranking(
        out, timing, &loops,
        (RankedTable){"Loops (with their inner loops; trips for each entry, and cycles for each trip)",
                      "Share|Cycles|Entries|Trips|Each|<Bound|<Worst stall|<Loop", add_loop});

    for (uint32_t i = 0; i < timing->lines.count; i++)
        add_candidate(&lines, i, run->lines[i].cycles, options);
    ranking_cut(&lines, ranking_whole(timing), options, FITTING_LINES);
    print_ranking(out, timing, &lines,
                  (RankedTable){timing->lines_are_labels ? "Labels (-g gives source lines)" : "Source lines",
                                "Share|Cycles|Callees|Runs|Made wait|<Worst stall|<Place", add_line});

    for (uint32_t i = 0; i < program->instructions.count; i++)
        if (run->breakdowns[i].missed > 0 && is_selected(timing, i))
            add_candidate(&branches, i, run->breakdowns[i].causes[CAUSE_BRANCH_MISS], options);
    ranking_cut(&branches, ranking_whole(timing), options, FITTING_BRANCHES);
    print_ranking(out, timing, &branches,
                  (RankedTable){"Branches that missed", "Share|Lost|Runs|Taken|Missed|<Branch", add_branch});
}
