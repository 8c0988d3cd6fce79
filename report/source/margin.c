/* Chooses and prints the columns beside the source. */
#include "margin.h"

#include <string.h>

#include "report/common/table.h"

enum { LEAST_WIDTH = 7 };

/* Zeros are dots, so that the figures that matter stand out. */
static Figure margin_figure(double value)
{
    return value == 0 ? (Figure){"."} : figure(value);
}

static double *add_column(Margin *margin, const char *title)
{
    double *figures = ARENA_NEW(&margin->arena, double, margin->timing->lines.count);
    margin->columns[margin->column_count++] = (Column){title, 0, figures};
    return figures;
}

static void add_static_columns(Margin *margin)
{
    const Timing *timing = margin->timing;
    double *estimated = timing->machine.classic ? NULL : add_column(margin, "Estimated");
    double *cycles = add_column(margin, "Cycles"), *stalls = add_column(margin, "Stalls");
    double *waited = add_column(margin, "Waited"), *made_wait = add_column(margin, "Made wait");
    for (uint32_t i = 0; i < timing->lines.count; i++) {
        const LineCost *cost = &timing->lines.items[i];
        if (estimated)
            estimated[i] = timing->estimate.lines[i].cycles;
        cycles[i] = (double)cost->cycles;
        stalls[i] = (double)cost->stall_cycles;
        waited[i] = (double)cost->waited;
        made_wait[i] = (double)cost->made_wait;
    }
}

/* A cause gets a column if it took a hundredth of the run. */
static void add_run_columns(Margin *margin)
{
    const Timing *timing = margin->timing;
    const Profile *run = timing->run;
    double *cycles = add_column(margin, "Cycles"), *runs = add_column(margin, "Runs");
    for (Cause cause = (Cause)FIRST_WAIT; cause < CAUSE_COUNT; cause++) {
        if (100 * run->whole_breakdown.causes[cause] <= run->whole.cycles)
            continue;
        double *lost = add_column(margin, cause_name(cause));
        for (uint32_t i = 0; i < timing->lines.count; i++)
            lost[i] = run->line_breakdowns[i].causes[cause];
    }
    double *made_wait = add_column(margin, "Made wait");
    for (uint32_t i = 0; i < timing->lines.count; i++) {
        cycles[i] = run->lines[i].cycles;
        runs[i] = run->lines[i].most_runs;
        made_wait[i] = run->line_breakdowns[i].made_wait;
    }
}

void margin_plan(Margin *margin, const Timing *timing)
{
    *margin = (Margin){.timing = timing};
    const Profile *profile = timing_profile(timing);
    (timing->run ? add_run_columns : add_static_columns)(margin);
    double *callees = NULL;
    for (uint32_t i = 0; i < timing->lines.count && !timing->machine.classic; i++) {
        if (profile->lines[i].callee_cycles == 0)
            continue;
        callees = callees ? callees : add_column(margin, "Callees");
        callees[i] = profile->lines[i].callee_cycles;
    }
    for (Column *column = margin->columns; column < margin->columns + margin->column_count; column++) {
        double most = 0;
        for (uint32_t i = 0; i < timing->lines.count; i++)
            most = MAXIMUM(most, column->figures[i]);
        size_t width = MAXIMUM(strlen(column->title), strlen(figure(most).text));
        column->width = (int)MAXIMUM(width, LEAST_WIDTH);
    }
}

void margin_print(Printer *out, const Margin *margin, const LineCost *cost, const char *number)
{
    for (const Column *column = margin->columns; column < margin->columns + margin->column_count; column++)
        print_format(out, "%*s ", column->width,
                     cost ? margin_figure(column->figures[cost - margin->timing->lines.items]).text : "");
    print_format(out, "%6s |", number);
}

void margin_print_titles(Printer *out, const Margin *margin)
{
    for (unsigned i = 0; i < margin->column_count; i++)
        print_format(out, "%*s ", margin->columns[i].width, margin->columns[i].title);
    print_string(out, "  Line |\n");
}
