/* The listing's table of loops, and the charts of a steady state or a stretch. */
#include "listing.h"
#include "report/common/verdict.h"

#include <inttypes.h>

enum { RUNS_IN_TABLE = 12 };

/* Starts an indented line. */
static void begin_detail(const Listing *listing, const char *text)
{
    fprintf(listing->out, "%*s%s", DETAIL_INDENT, "", text);
}

static void put_path(const Listing *listing, const Path *path, uint32_t limit)
{
    fputs(listed(listing, path->runs[0].first)->line ? "lines " : "", listing->out);
    for (uint32_t r = 0; r < path->run_count && r < limit; r++) {
        const Instruction *first = listed(listing, path->runs[r].first),
                          *last = listed(listing, path->runs[r].last);
        const Program *program = listing->timing->program;
        uint32_t from = program_shown_line(program, first), to = program_shown_line(program, last);
        /* Within one expansion, the lines of its body say more than the line of its call. */
        if (first->line && first->line == last->line && from <= to)
            fprintf(listing->out, "%s%u-%u", r ? ", " : "", from, to);
        else if (first->line)
            fprintf(listing->out, "%s%u-%u", r ? ", " : "", first->line, last->line);
        else
            fprintf(listing->out, "%s0x%x-0x%x", r ? ", " : "", first->address, last->address);
    }
    fputs(path->run_count > limit ? ", ... (--loops gives all)" : "", listing->out);
}

static void put_loop_name(const Listing *listing, const LoopTiming *loop)
{
    FILE *out = listing->out;
    text_print(out, loop->name);
    fputs(" in ", out);
    text_print(out, listing->timing->program->functions.items[loop->function].display_name);
    if (loop->depth > 1) {
        fputs(", inside ", out);
        text_print(out, listing->timing->loops.items[loop->parent].name);
    }
    fputc('\n', out);
}

static void put_path_detail(const Listing *listing, const LoopTiming *loop)
{
    begin_detail(listing, "path: ");
    put_path(listing, &loop->steady.path, listing->options->loop_charts ? UINT32_MAX : RUNS_IN_TABLE);
    fprintf(listing->out, "%s%s%s%s%s%s%s\n", loop->is_fallback ? "; runs only if pointers overlap" : "",
            loop->has_inner_loops ? "; inner loops once each" : "",
            loop->has_calls ? "; callees not counted" : "", loop->may_block ? "; may block on a channel" : "",
            loop->has_side_entry ? "; also entered in the middle" : "",
            loop->hint_varies ? "; its hint depends on the way in" : "",
            loop->has_other_paths && !listing->options->loop_charts ? "; there are others (--loops)" : "");
}

static void put_transfers(const Listing *listing, const LoopTiming *loop)
{
    Arena arena = {0};
    const char *text = describe_loop_transfers(&arena, &loop->transfers);
    if (text) {
        begin_detail(listing, "transfers: ");
        fprintf(listing->out, "%s\n", text);
    }
    arena_free(&arena);
}

static void put_path_cost(const Listing *listing, const char *which, bool is_certain, const PathCost *cost)
{
    begin_detail(listing, which);
    fprintf(listing->out, " path%s: %s cycle%s, ", is_certain ? "" : " found",
            cycles_figure(cost->cycles).text, plural(cost->cycles));
    put_path(listing, &cost->path, UINT32_MAX);
    fputc('\n', listing->out);
}

static void put_recurrence(const Listing *listing, const Bounds *bounds)
{
    begin_detail(listing, "longest recurrence");
    if (bounds->chain_iterations > 1)
        fprintf(listing->out, ", over %u iterations", bounds->chain_iterations);
    for (uint32_t i = 0; i < bounds->chain_length; i++)
        fprintf(listing->out, "%s%s (%s)", i ? " > " : ": ",
                listed(listing, bounds->chain[i])->opcode->mnemonic,
                place_figure(listing, bounds->chain[i]).text);
    fputc('\n', listing->out);
}

static Figure moved_figure(double cycles)
{
    return cycles > 0 ? cycles_figure(cycles) : (Figure){"no steady state"};
}

static void put_details(const Listing *listing, const LoopTiming *loop)
{
    if (loop->has_other_paths) {
        put_path_cost(listing, "cheapest", loop->all_paths_tried, &loop->cheapest);
        put_path_cost(listing, "dearest", loop->all_paths_tried, &loop->dearest);
    }
    begin_detail(listing, "moved by one word: ");
    fprintf(listing->out, "%s; to the other half of its line: %s\n", moved_figure(loop->moved_one_word).text,
            moved_figure(loop->moved_half_line).text);
}

/* These rows begin with a space, so that no script takes them for the one pass's. */
static void put_schedule(const Listing *listing, const Schedule *schedule)
{
    Arena arena = {0};
    for (uint32_t i = 0; i < schedule->period * schedule->path.instruction_count; i++) {
        uint32_t index = schedule->instructions[i];
        const Slot *slot = &schedule->slots[i];
        begin_detail(listing, "");
        put_chart(listing, listed(listing, index), slot, i ? slot - 1 : NULL);
        put_instruction(listing, index);
        fprintf(listing->out, "\t# %s", place_figure(listing, index).text);
        if (slot->cycles[CAUSE_DEPENDENCY])
            text_print(listing->out, arena_printf(&arena, ", waits for %s from %s",
                                                  program_register_name(&arena, listing->timing->program,
                                                                        index, slot->awaited),
                                                  place_figure(listing, slot->producer).text));
        fputc('\n', listing->out);
        put_annotation(listing, DETAIL_INDENT, listed(listing, index), slot);
    }
    arena_free(&arena);
}

static void put_loop(const Listing *listing, const LoopTiming *loop)
{
    static const char *const binding[BOUND_COUNT] = {"even pipe", "odd pipe", "recurrence"};
    const char *held_by = loop_held_by(loop);
    if (held_by == bound_name(loop->bounds.binding))
        held_by = binding[loop->bounds.binding];
    const double *bounds = loop->bounds.cycles;
    fprintf(listing->out, "%10s%6s%6s%8s  %-10s%7u%6s%8" PRIu64 " %-9s",
            cycles_figure(loop->steady.cycles).text, cycles_figure(bounds[BOUND_EVEN]).text,
            cycles_figure(bounds[BOUND_ODD]).text, cycles_figure(bounds[BOUND_RECURRENCE]).text, held_by,
            loop->first_iteration, loop->has_exit ? cycles_figure(loop->last_iteration).text : "none",
            loop->trips, basis_name(loop->trips_basis));
    put_loop_name(listing, loop);

    put_causes(listing, &loop->steady.causes);
    put_path_detail(listing, loop);
    put_transfers(listing, loop);
    if (loop->bounds.chain_length &&
        (listing->options->loop_charts || loop->bounds.binding == BOUND_RECURRENCE))
        put_recurrence(listing, &loop->bounds);
    if (listing->options->loop_charts) {
        put_details(listing, loop);
        put_schedule(listing, &loop->steady);
        fputs(" \n", listing->out);
    }
}

void list_loops(const Listing *listing)
{
    const Timing *timing = listing->timing;
    bool is_first = true;
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        const LoopTiming *loop = &timing->loops.items[l];
        if (!timing->functions[loop->function].selected)
            continue;
        if (is_first) {
            put_heading(
                listing,
                "Loops, in cycles per iteration: the steady state, its three bounds, and the first and last");
            fputs("    cycles  even   odd  recur.  bound by    first  last   trips          loop\n",
                  listing->out);
        }
        is_first = false;
        if (!loop->problem) {
            put_loop(listing, loop);
            continue;
        }
        fprintf(listing->out, " not timed, as %s: ", loop->problem);
        put_loop_name(listing, loop);
    }
}

void list_stretch(const Listing *listing)
{
    const Schedule *stretch = listing->timing->stretch;
    if (!stretch)
        return;
    put_heading(listing, "Stretch, once, from an idle pipeline");
    fprintf(listing->out, "%10s  cycle%s for ", cycles_figure(stretch->cycles).text, plural(stretch->cycles));
    put_path(listing, &stretch->path, UINT32_MAX);
    fputc('\n', listing->out);
    put_causes(listing, &stretch->causes);
    put_schedule(listing, stretch);
}
