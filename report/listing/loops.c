/* The listing's table of loops, and the charts of a steady state or a stretch. */
#include "listing.h"

enum { TABLE_INDENT = 12, RUNS_IN_TABLE = 12 };

static void put_bare_place(Listing *listing, uint32_t index)
{
    const Instruction *instruction = &listing->timing->program->instructions.items[index];
    if (instruction->line)
        put_number(listing, instruction->line, 0);
    else
        put_hex(listing, instruction->address);
}

static void put_path(Listing *listing, const Path *path, uint32_t limit)
{
    put_text(listing, listing->timing->program->instructions.items[path->runs[0].first].line ? "lines " : "");
    for (uint32_t r = 0; r < path->run_count && r < limit; r++) {
        put_text(listing, r ? ", " : "");
        put_bare_place(listing, path->runs[r].first);
        put_text(listing, "-");
        put_bare_place(listing, path->runs[r].last);
    }
    put_text(listing, path->run_count > limit ? ", ... (--loops gives all)" : "");
}

static void begin_detail(Listing *listing, const char *text)
{
    put_spaces(listing, TABLE_INDENT);
    put_text(listing, text);
}

static void put_loop_name(Listing *listing, const LoopTiming *loop)
{
    put_name(listing, loop->name);
    put_text(listing, " in ");
    put_name(listing, listing->timing->program->functions.items[loop->function].display_name);
    if (loop->depth > 1) {
        put_text(listing, ", inside ");
        put_name(listing, listing->timing->loops.items[loop->parent].name);
    }
    put_text(listing, "\n");
}

static void put_path_detail(Listing *listing, const LoopTiming *loop)
{
    begin_detail(listing, "path: ");
    put_path(listing, &loop->steady.path, listing->options->loop_charts ? UINT32_MAX : RUNS_IN_TABLE);
    put_text(listing, loop->has_inner_loops ? "; inner loops once each" : "");
    put_text(listing, loop->has_calls ? "; callees not counted" : "");
    put_text(listing, loop->may_block ? "; may block on a channel" : "");
    put_text(listing, loop->has_side_entry ? "; also entered in the middle" : "");
    put_text(listing, loop->hint_varies ? "; its hint depends on the way in" : "");
    put_text(listing,
             loop->has_other_paths && !listing->options->loop_charts ? "; there are others (--loops)" : "");
    put_text(listing, "\n");
}

static void put_path_cost(Listing *listing, const char *which, const PathCost *cost)
{
    begin_detail(listing, which);
    put_cycles(listing, cost->cycles, 0);
    put_text(listing, " cycles, ");
    put_path(listing, &cost->path, UINT32_MAX);
    put_text(listing, "\n");
}

static void put_recurrence(Listing *listing, const Bounds *bounds)
{
    begin_detail(listing, "longest recurrence");
    if (bounds->chain_iterations > 1) {
        put_text(listing, ", over ");
        put_number(listing, bounds->chain_iterations, 0);
        put_text(listing, " iterations");
    }
    for (uint32_t i = 0; i < bounds->chain_length; i++) {
        put_text(listing, i ? " > " : ": ");
        put_text(listing, listing->timing->program->instructions.items[bounds->chain[i]].opcode->mnemonic);
        put_text(listing, " (");
        put_place(listing, bounds->chain[i]);
        put_text(listing, ")");
    }
    put_text(listing, "\n");
}

static void put_moved(Listing *listing, const char *text, double cycles)
{
    put_text(listing, text);
    if (cycles > 0)
        put_cycles(listing, cycles, 0);
    else
        put_text(listing, "no steady state");
}

static void put_details(Listing *listing, const LoopTiming *loop)
{
    if (loop->has_other_paths) {
        put_path_cost(listing,
                      loop->all_paths_tried ? "cheapest path: " : "cheapest path found: ", &loop->cheapest);
        put_path_cost(listing,
                      loop->all_paths_tried ? "dearest path: " : "dearest path found: ", &loop->dearest);
    }
    put_spaces(listing, TABLE_INDENT);
    put_moved(listing, "moved by one word: ", loop->moved_one_word);
    put_moved(listing, "; to the other half of its line: ", loop->moved_half_line);
    put_text(listing, "\n");
}

static void put_schedule(Listing *listing, const Schedule *schedule, bool repeats)
{
    const Instruction *instructions = listing->timing->program->instructions.items;
    uint32_t count = schedule->period * schedule->path.instruction_count;
    /* These rows begin with a space, so that no script takes them for the one pass's. */
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *instruction = &instructions[schedule->instructions[i]];
        const Slot *slot = &schedule->slots[i];
        put_spaces(listing, TABLE_INDENT);
        put_chart(listing, instruction, slot, i ? slot - 1 : NULL);
        put_instruction(listing, schedule->instructions[i]);
        put_text(listing, "\t# ");
        put_place(listing, schedule->instructions[i]);
        if (slot->cycles[CAUSE_DEPENDENCY]) {
            put_text(listing, ", waits for $");
            put_number(listing, slot->awaited, 0);
            put_text(listing, " from ");
            put_place(listing, slot->producer);
        }
        put_text(listing, "\n");
        if (opcode_is_branch(instruction->opcode) || instruction_may_block(instruction)) {
            put_spaces(listing, TABLE_INDENT);
            put_annotation(listing, instruction, slot);
        }
    }
    put_text(listing, repeats ? " \n" : "");
}

static void put_loop(Listing *listing, const LoopTiming *loop)
{
    static const char *const binding[BOUND_COUNT] = {"  even pipe ", "  odd pipe  ", "  recurrence"};
    static const char *const bases[] = {"", " derived  ", " given    ", " assumed  "};
    put_cycles(listing, loop->steady.cycles, 10);
    for (unsigned kind = 0; kind < BOUND_COUNT; kind++)
        put_cycles(listing, loop->bounds.cycles[kind], kind == BOUND_RECURRENCE ? 8 : 6);
    put_text(listing, binding[loop->bounds.binding]);
    put_number(listing, loop->first_iteration, 7);
    if (loop->has_exit)
        put_number(listing, loop->last_iteration, 6);
    else
        put_text(listing, "  none");
    put_number(listing, loop->trips, 8);
    put_text(listing, bases[loop->trips_basis]);
    put_loop_name(listing, loop);

    begin_detail(listing, "= ");
    put_causes(listing, &loop->steady.causes);
    put_path_detail(listing, loop);
    if (loop->bounds.chain_length &&
        (listing->options->loop_charts || loop->bounds.binding == BOUND_RECURRENCE))
        put_recurrence(listing, &loop->bounds);
    if (listing->options->loop_charts) {
        put_details(listing, loop);
        put_schedule(listing, &loop->steady, true);
    }
}

void list_loops(Listing *listing)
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
            put_text(listing,
                     "    cycles  even   odd  recur.  bound by    first  last   trips          loop\n");
        }
        is_first = false;
        if (!loop->problem) {
            put_loop(listing, loop);
            continue;
        }
        put_text(listing, " not timed, as ");
        put_text(listing, loop->problem);
        put_text(listing, ": ");
        put_loop_name(listing, loop);
    }
}

void list_stretch(Listing *listing)
{
    const Schedule *stretch = listing->timing->stretch;
    if (!stretch)
        return;
    put_heading(listing, "Stretch, once, from an idle pipeline");
    put_cycles(listing, stretch->cycles, 10);
    put_text(listing, "  cycles for ");
    put_path(listing, &stretch->path, UINT32_MAX);
    put_text(listing, "\n");
    begin_detail(listing, "= ");
    put_causes(listing, &stretch->causes);
    put_schedule(listing, stretch, false);
}
