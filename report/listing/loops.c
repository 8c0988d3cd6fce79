/* The listing's table of loops, and the charts of a steady state or a stretch. */
#include "listing.h"
#include "report/common/phrases.h"

enum { RUNS_IN_TABLE = 12 };

static void put_path(const Listing *listing, const Path *path, uint32_t limit)
{
    print_string(listing->out, listed(listing, path->runs[0].first)->line ? "lines " : "");
    for (uint32_t r = 0; r < path->run_count && r < limit; r++) {
        const Instruction *first = listed(listing, path->runs[r].first),
                          *last = listed(listing, path->runs[r].last);
        const Program *program = listing->timing->program;
        uint32_t from = program_shown_line(program, first), to = program_shown_line(program, last);
        print_string(listing->out, r ? ", " : "");
        if (!first->line) {
            print_format(listing->out, "0x%x-0x%x", first->address, last->address);
            continue;
        }
        /* Within one expansion, the lines of its body say more than the line of its call. */
        bool is_in_body = first->line == last->line && from <= to;
        print_number(listing->out, is_in_body ? from : first->line, 0);
        print_string(listing->out, "-");
        print_number(listing->out, is_in_body ? to : last->line, 0);
    }
    print_string(listing->out, path->run_count > limit ? ", ... (--loops gives all)" : "");
}

static void put_loop_name(const Listing *listing, const LoopTiming *loop)
{
    Printer *out = listing->out;
    print_text(out, loop->name);
    print_string(out, " in ");
    print_text(out, listing->timing->program->functions.items[loop->function].display_name);
    if (loop->depth > 1) {
        print_string(out, ", inside ");
        print_text(out, listing->timing->loops.items[loop->parent].name);
    }
    print_string(out, "\n");
}

static void put_path_detail(const Listing *listing, const LoopTiming *loop)
{
    Printer *out = listing->out;
    print_string(out, DETAIL_INDENT "path: ");
    put_path(listing, &loop->steady.path, listing->options->loop_charts ? UINT32_MAX : RUNS_IN_TABLE);
    print_string(out, loop->is_fallback ? "; runs only if pointers overlap" : "");
    print_string(out, loop->has_inner_loops ? "; inner loops once each" : "");
    print_string(out, loop->has_calls ? "; callees not counted" : "");
    print_string(out, loop->may_block ? "; may block on a channel" : "");
    print_string(out, loop->has_side_entry ? "; also entered in the middle" : "");
    print_string(out, loop->hint_varies ? "; its hint depends on the way in" : "");
    if (loop->has_other_paths && !listing->options->loop_charts)
        print_string(out, "; there are others (--loops)");
    print_string(out, "\n");
}

static void put_transfers(const Listing *listing, const LoopTiming *loop)
{
    if (!loop->transfers.count && !loop->transfers.uncounted)
        return;
    Arena arena = {0};
    print_format(listing->out, DETAIL_INDENT "transfers: %s\n",
                 describe_loop_transfers(&arena, &loop->transfers));
    arena_free(&arena);
}

static void put_path_cost(const Listing *listing, const char *which, bool is_certain, const PathCost *cost)
{
    print_format(listing->out, DETAIL_INDENT "%s path%s: ", which, is_certain ? "" : " found");
    put_cycles(listing->out, cost->cycles, 0);
    print_format(listing->out, " cycle%s, ", plural(cost->cycles));
    put_path(listing, &cost->path, UINT32_MAX);
    print_string(listing->out, "\n");
}

static void put_recurrence(const Listing *listing, const Bounds *bounds)
{
    print_string(listing->out, DETAIL_INDENT "longest recurrence");
    if (bounds->chain_iterations > 1)
        print_format(listing->out, ", over %u iterations", bounds->chain_iterations);
    for (uint32_t i = 0; i < bounds->chain_length; i++) {
        print_format(listing->out, "%s%s (", i ? " > " : ": ",
                     listed(listing, bounds->chain[i])->opcode->mnemonic);
        put_place(listing, bounds->chain[i]);
        print_string(listing->out, ")");
    }
    print_string(listing->out, "\n");
}

static void put_moved(Printer *out, const char *lead, double cycles)
{
    print_string(out, lead);
    if (cycles > 0)
        put_cycles(out, cycles, 0);
    else
        print_string(out, "no steady state");
}

static void put_details(const Listing *listing, const LoopTiming *loop)
{
    if (loop->has_other_paths) {
        put_path_cost(listing, "cheapest", loop->all_paths_tried, &loop->cheapest);
        put_path_cost(listing, "dearest", loop->all_paths_tried, &loop->dearest);
    }
    put_moved(listing->out, DETAIL_INDENT "moved by one word: ", loop->moved_one_word);
    put_moved(listing->out, "; to the other half of its line: ", loop->moved_half_line);
    print_string(listing->out, "\n");
}

/* These rows begin with a space, so that no script takes them for the one pass's. */
static void put_schedule(const Listing *listing, const Schedule *schedule)
{
    Arena arena = {0};
    for (uint32_t i = 0; i < schedule->period * schedule->path.instruction_count; i++) {
        uint32_t index = schedule->instructions[i];
        const Slot *slot = &schedule->slots[i];
        print_string(listing->out, DETAIL_INDENT);
        put_chart(listing, listed(listing, index), slot, i ? slot - 1 : NULL);
        put_instruction(listing, index);
        print_string(listing->out, "\t# ");
        put_place(listing, index);
        if (slot->cycles[CAUSE_DEPENDENCY]) {
            print_string(listing->out, ", waits for ");
            print_text(listing->out,
                       program_register_name(&arena, listing->timing->program, index, slot->awaited));
            print_string(listing->out, " from ");
            put_place(listing, slot->producer);
        }
        print_string(listing->out, "\n");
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
    Printer *out = listing->out;
    put_cycles(out, loop->steady.cycles, 10);
    put_cycles(out, loop->bounds.cycles[BOUND_EVEN], 6);
    put_cycles(out, loop->bounds.cycles[BOUND_ODD], 6);
    put_cycles(out, loop->bounds.cycles[BOUND_RECURRENCE], 8);
    print_string(out, "  ");
    print_left(out, held_by, 10);
    print_number(out, loop->first_iteration, 7);
    if (loop->has_exit)
        print_number(out, loop->last_iteration, 6);
    else
        print_right(out, "none", 6);
    print_number(out, loop->trips, 8);
    print_string(out, " ");
    print_left(out, basis_name(loop->trips_basis), 9);
    put_loop_name(listing, loop);

    put_causes(listing->out, &loop->steady.causes);
    put_path_detail(listing, loop);
    put_transfers(listing, loop);
    if (loop->bounds.chain_length &&
        (listing->options->loop_charts || loop->bounds.binding == BOUND_RECURRENCE))
        put_recurrence(listing, &loop->bounds);
    if (listing->options->loop_charts) {
        put_details(listing, loop);
        put_schedule(listing, &loop->steady);
        print_string(listing->out, " \n");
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
            print_string(listing->out,
                         "    cycles  even   odd  recur.  bound by    first  last   trips          loop\n");
        }
        is_first = false;
        if (!loop->problem) {
            put_loop(listing, loop);
            continue;
        }
        print_format(listing->out, " not timed, as %s: ", loop->problem);
        put_loop_name(listing, loop);
    }
}

void list_stretch(const Listing *listing)
{
    const Schedule *stretch = listing->timing->stretch;
    if (!stretch)
        return;
    put_heading(listing, "Stretch, once, from an idle pipeline");
    put_cycles(listing->out, stretch->cycles, 10);
    print_format(listing->out, "  cycle%s for ", plural(stretch->cycles));
    put_path(listing, &stretch->path, UINT32_MAX);
    print_string(listing->out, "\n");
    put_causes(listing->out, &stretch->causes);
    put_schedule(listing, stretch);
}
