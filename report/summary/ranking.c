/* The costliest first, down to a threshold or to what fits a screen. */
#include "summary.h"

#include <stdlib.h>
#include <string.h>

static int by_key(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    return a->key != b->key ? ORDER(b->key, a->key) : ORDER(a->index, b->index);
}

static int by_name(const void *left, const void *right)
{
    int order = strcmp(((const Ranked *)left)->name, ((const Ranked *)right)->name);
    return order ? order : by_key(left, right);
}

double ranking_whole(const Timing *timing)
{
    return timing->machine.classic ? (double)timing->totals.cycles : timing_profile(timing)->selected.cycles;
}

void ranking_add(Ranking *ranking, uint32_t index, double cost)
{
    VECTOR_PUSH(ranking->rows, (Ranked){index, cost, cost, NULL});
}

void ranking_cut(Ranking *ranking, double whole, const ReportOptions *options, uint32_t fitting)
{
    Ranked *rows = ranking->rows.items;
    uint32_t count = ranking->rows.count;
    sort_items(rows, count, sizeof *rows, by_key);
    if (options->threshold < 0) {
        /* The line that says "1 more" might as well show it. */
        ranking->shown = count <= fitting + 1 ? count : fitting;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        Ranked row = rows[i];
        if (100 * row.cost >= options->threshold * whole) {
            rows[i] = rows[ranking->shown];
            rows[ranking->shown++] = row;
        }
    }
}

static double function_cost(const Timing *timing, uint32_t index, SortOrder order)
{
    if (timing->machine.classic || (order == SORT_CYCLES && !timing->run))
        return (double)timing->functions[index].totals.cycles;
    const FunctionProfile *function = &timing_profile(timing)->functions[index];
    return order == SORT_INCLUSIVE ? function->total_inclusive : function->total_self;
}

Ranking rank_functions(const Timing *timing, const ReportOptions *options, uint32_t fitting)
{
    Ranking ranking = {0};
    for (uint32_t i = 0; i < timing->program->functions.count; i++) {
        const FunctionTiming *function = &timing->functions[i];
        const FunctionProfile *run = timing->run ? &timing->run->functions[i] : NULL;
        if (!function->selected ||
            (timing->run && run->instructions == 0 && run->total_inclusive == 0 && options->threshold != 0))
            continue;
        double cpi = timing->run ? run->total_self / MAXIMUM(run->instructions, 1)
                                 : function->totals.cycles_per_instruction;
        double cost = function_cost(timing, i, options->sort);
        double key = options->sort == SORT_CPI ? cpi : cost;
        VECTOR_PUSH(ranking.rows, (Ranked){i, key, cost, timing->program->functions.items[i].display_name});
    }
    double whole =
        options->sort == SORT_CYCLES && !timing->run ? (double)timing->totals.cycles : ranking_whole(timing);
    ranking_cut(&ranking, whole, options, fitting);
    if (options->sort == SORT_NAME)
        sort_items(ranking.rows.items, ranking.shown, sizeof(Ranked), by_name);
    return ranking;
}

void ranking_finish(Ranking *ranking, Printer *out)
{
    if (ranking->shown < ranking->rows.count)
        print_format(out, "  ... and %u more; --threshold=0 shows all\n",
                     ranking->rows.count - ranking->shown);
    free(ranking->rows.items);
}

void print_ranking(Printer *out, const Timing *timing, Ranking *ranking, RankedTable form)
{
    if (ranking->rows.count) {
        print_heading(out, form.heading);
        Table table;
        table_start(&table, form.titles);
        for (uint32_t i = 0; i < ranking->shown; i++)
            form.add_row(&table, timing, ranking->rows.items[i].index);
        table_finish(&table, out);
    }
    ranking_finish(ranking, out);
}
