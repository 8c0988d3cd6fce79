/* A loop in the JSON report: its paths, its bounds and its steady state. */
#include "json.h"

static void write_path(Json *json, const Program *program, const Path *path)
{
    json_array(json, "path");
    for (const PathRun *run = path->runs; run != path->runs + path->run_count; run++) {
        json_object(json, NULL);
        json_integer(json, "first", run->first);
        json_integer(json, "last", run->last);
        json_integer(json, "first_address", program->instructions.items[run->first].address);
        json_integer(json, "last_address", program->instructions.items[run->last].address);
        json_bool(json, "taken", run->taken);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_schedule(Json *json, const Program *program, const Schedule *schedule, bool with_instructions)
{
    json_causes_by_unit(json, &schedule->causes);
    json_integer(json, "instruction_count", schedule->path.instruction_count);
    write_path(json, program, &schedule->path);
    json_integer(json, "period", schedule->period);
    if (!with_instructions)
        return;
    json_array(json, "schedule");
    for (size_t i = 0; i < (size_t)schedule->period * schedule->path.instruction_count; i++) {
        json_object(json, NULL);
        json_integer(json, "instruction", schedule->instructions[i]);
        json_slot(json, &program->instructions.items[schedule->instructions[i]], &schedule->slots[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_bounds(Json *json, const LoopTiming *loop)
{
    const Bounds *bounds = &loop->bounds;
    json_object(json, "bounds");
    for (BoundKind kind = 0; kind < BOUND_COUNT; kind++)
        json_number(json, bound_name(kind), bounds->cycles[kind]);
    json_end_object(json);
    json_string(json, "binding", bound_name(bounds->binding));
    json_string(json, "held_by", loop_held_by(loop));
    json_array(json, "critical_chain");
    for (uint32_t i = 0; i < bounds->chain_length; i++)
        json_integer(json, NULL, bounds->chain[i]);
    json_end_array(json);
    json_integer(json, "chain_iterations", bounds->chain_iterations);
}

static void write_path_cost(Json *json, const char *key, const Program *program, const PathCost *cost)
{
    json_object(json, key);
    json_number(json, "cycles", cost->cycles);
    write_path(json, program, &cost->path);
    json_end_object(json);
}

static void write_transfers(Json *json, const LoopTransfers *transfers)
{
    if (!transfers->count && !transfers->uncounted)
        return;
    json_object(json, "transfers");
    json_integer(json, "count", transfers->count);
    json_integer(json, "bytes", (int64_t)transfers->bytes);
    json_number(json, "cycles", transfers->one_by_one);
    json_number(json, "overlapped_cycles", transfers->overlapped);
    json_integer(json, "uncounted", transfers->uncounted);
    json_end_object(json);
}

static void write_loop_cycles(Json *json, const Program *program, const LoopTiming *loop)
{
    json_number(json, "cycles_per_iteration", loop->steady.cycles);
    write_bounds(json, loop);
    json_integer(json, "first_iteration", loop->first_iteration);
    json_index(json, "last_iteration", loop->has_exit ? loop->last_iteration : NO_INDEX);
    json_number(json, "moved_one_word", loop->moved_one_word);
    json_number(json, "moved_half_line", loop->moved_half_line);
    if (loop->has_other_paths) {
        json_object(json, "other_paths");
        write_path_cost(json, "cheapest", program, &loop->cheapest);
        write_path_cost(json, "dearest", program, &loop->dearest);
        json_bool(json, "all_tried", loop->all_paths_tried);
        json_end_object(json);
    }
}

void json_loop(Json *json, const Timing *timing, uint32_t id, bool with_instructions)
{
    const LoopTiming *loop = &timing->loops.items[id];
    json_object(json, NULL);
    json_integer(json, "id", id);
    json_string(json, "name", loop->name);
    json_integer(json, "header", loop->header);
    json_place(json, timing->program, loop->header);
    json_index(json, "parent", loop->parent);
    json_integer(json, "depth", loop->depth);
    json_bool(json, "has_inner_loops", loop->has_inner_loops);
    json_integer(json, "unrolled", loop->unrolled);
    json_integer(json, "original_trips", (int64_t)loop->original_trips);
    json_index(json, "fallback", loop->fallback);
    json_bool(json, "is_fallback", loop->is_fallback);
    json_bool(json, "has_side_entry", loop->has_side_entry);
    json_bool(json, "has_calls", loop->has_calls);
    json_bool(json, "may_block", loop->may_block);
    json_bool(json, "hint_varies", loop->hint_varies);
    json_integer(json, "trips", (int64_t)loop->trips);
    json_number(json, "mean_trips", loop->passes);
    json_string(json, "trips_basis", basis_name(loop->trips_basis));
    json_number(json, "estimated_cycles", timing->estimate.loops[id].cost.cycles);
    json_string(json, "estimate_basis", basis_name(timing->estimate.loops[id].basis));
    json_run_of_loop(json, timing, id);
    json_string(json, "problem", loop->problem);
    if (loop->problem) {
        json_null(json, "cycles_per_iteration");
        json_null(json, "bounds");
        json_null(json, "causes");
    } else {
        write_loop_cycles(json, timing->program, loop);
        write_transfers(json, &loop->transfers);
        json_schedule(json, timing->program, &loop->steady, with_instructions);
    }
    json_end_object(json);
}
