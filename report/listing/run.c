/* What a run adds to the listing: a row under each instruction, its totals, and the chart of --trace. */
#include "listing.h"

#include <inttypes.h>

#include "report/common/phrases.h"
#include "report/common/totals.h"

void put_run_note(const Listing *listing, uint32_t index)
{
    Arena arena = {0};
    put_note(listing, describe_runs(&arena, listing->timing->program, listing->timing->run, index));
    arena_free(&arena);
}

static void put_cost(const Listing *listing, const char *figures, const char *name,
                     const Breakdown *breakdown)
{
    print_string(listing->out, figures);
    print_line(listing->out, name);
    Causes causes = {0};
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        causes.cycles[cause] = breakdown->causes[cause];
    put_causes(listing->out, &causes);
}

static void list_run_functions(const Listing *listing, Arena *arena)
{
    const Timing *timing = listing->timing;
    put_heading(listing, "Functions, in the run");
    print_string(listing->out, "        self   inclusive       calls  function\n");
    for (uint32_t f = 0; f < timing->program->functions.count; f++) {
        const FunctionProfile *function = &timing->run->functions[f];
        if (timing->functions[f].selected)
            put_cost(listing,
                     arena_printf(arena, " %11.0f %11.0f %11.0f  ", function->total_self,
                                  function->total_inclusive, function->calls),
                     arena_printf(arena, "%s%s", timing->program->functions.items[f].display_name,
                                  function->instructions > 0 ? "" : ", which never ran"),
                     &timing->run->function_breakdowns[f]);
    }
}

static void list_run_lines(const Listing *listing, Arena *arena)
{
    const Timing *timing = listing->timing;
    put_heading(listing, timing->lines_are_labels ? "Labels, in the run" : "Source lines, in the run");
    print_string(listing->out, "      cycles     callees        runs  place\n");
    for (uint32_t i = 0; i < timing->lines.count; i++) {
        const CostSum *cost = &timing->run->lines[i];
        if (cost->instructions > 0)
            put_cost(listing,
                     arena_printf(arena, " %11.0f %11.0f %11.0f  ", cost->cycles, cost->callee_cycles,
                                  cost->most_runs),
                     place_of_cost(arena, timing->program, &timing->lines.items[i]),
                     &timing->run->line_breakdowns[i]);
    }
}

static void list_run_loops(const Listing *listing, Arena *arena)
{
    const Timing *timing = listing->timing;
    bool is_first = true;
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        const LoopProfile *loop = &timing->run->loops[l];
        if (!timing->functions[timing->loops.items[l].function].selected || loop->cost.instructions == 0)
            continue;
        if (is_first) {
            put_heading(listing, "Loops, in the run: with their inner loops, and without their callees");
            print_string(listing->out, "      cycles     entries  iterations   each  loop\n");
        }
        is_first = false;
        put_cost(listing,
                 arena_printf(arena, " %11.0f %11.0f %11.0f %6s  ", loop->cost.cycles, loop->entries,
                              loop->iterations, figure(loop->per_iteration).text),
                 name_of_loop(arena, timing, &timing->loops.items[l]), &loop->breakdown);
    }
}

void list_run(const Listing *listing)
{
    if (!listing->timing->run)
        return;
    Arena arena = {0};
    put_heading(listing, "The run");
    print_run_totals(listing->out, "   ", listing->timing);
    list_run_functions(listing, &arena);
    list_run_lines(listing, &arena);
    list_run_loops(listing, &arena);
    arena_free(&arena);
}

static void put_step_note(const Listing *listing, Arena *arena, const TraceStep *step)
{
    const Slot *slot = &step->slot;
    if (slot->blocked)
        put_note(listing, arena_printf(arena, "blocked for %" PRIu64 " cycle%s: %s", slot->blocked,
                                       plural((double)slot->blocked), cause_name(slot->blocked_by)));
    else if (opcode_is_branch(listed(listing, step->instruction)->opcode))
        put_annotation(listing, "", listed(listing, step->instruction), slot);
}

void report_trace(Printer *out, const Timing *timing, const ReportOptions *options)
{
    const Execution *execution = timing->execution;
    const Listing listing = {out, timing, options,
                             options->running_count ? count_digits(execution->whole_cycles) : 0};
    for (uint32_t i = 0; i < execution->trace.count; i++) {
        Arena arena = {0};
        const TraceStep *step = &execution->trace.items[i];
        put_chart(&listing, listed(&listing, step->instruction), &step->slot,
                  i && trace_step_follows(step) ? &step[-1].slot : NULL);
        print_string(out, "\t");
        put_instruction(&listing, step->instruction);
        print_format(out, "\t# cycle %" PRId64 ", ", step->slot.issue);
        print_line(out, place_of_instruction(&arena, timing->program, step->instruction));
        put_step_note(&listing, &arena, step);
        arena_free(&arena);
    }
    if (!execution->trace.count)
        print_string(out, " The trace is empty: nothing issued in the part of the run that was asked for.\n");
    if (execution->is_trace_cut)
        print_format(out, " The trace ends here, at its limit of %d instructions.\n", MAX_TRACE_STEPS);
    print_string(out, " \n");
}
