/* --format=json: the whole result. docs/json.md describes every key. */
#include "json.h"

#include <string.h>

#include "dma.h"
#include "members.h"
#include "report.h"
#include "run.h"

static void write_causes(Json *json, const Causes *causes)
{
    json_causes(json, causes->cycles);
    json_object(json, "dependency_by_unit");
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        json_nonzero(json, unit_name(unit), causes->dependency_by_unit[unit]);
    json_end_object(json);
}

static void write_totals(Json *json, const Totals *totals)
{
    json_integer(json, "cycles", (int64_t)totals->cycles);
    json_integer(json, "stall_cycles", (int64_t)totals->stall_cycles);
    json_integer(json, "instruction_count", (int64_t)totals->instructions);
    json_number(json, "cycles_per_instruction", totals->cycles_per_instruction);
    json_number(json, "dual_issue_rate", totals->dual_issue_rate);
    write_causes(json, &totals->causes);
}

static void write_lower(Json *json, unsigned flags)
{
    json_array(json, "lower");
    for (unsigned bit = 0; bit < LOWER_FLAG_COUNT; bit++)
        if (flags >> bit & 1)
            json_string(json, NULL, lower_key(1U << bit));
    json_end_array(json);
}

static void write_registers(Json *json, const char *key, const uint8_t *registers, size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++)
        if (registers[i] != NO_REGISTER && !memchr(registers, registers[i], i))
            json_integer(json, NULL, registers[i]);
    json_end_array(json);
}

void json_instruction_text(Json *json, const char *key, const Program *program, int32_t section,
                           const Instruction *instruction)
{
    char text[DISASSEMBLY_SIZE];
    if (instruction->text)
        json_bytes(json, key, instruction->text, instruction->text_length);
    else
        json_bytes(json, key, text, program_disassemble(program, section, instruction, text));
}

static void write_instruction(Json *json, const Timing *timing, int32_t section, uint32_t id)
{
    const Instruction *instruction = &timing->program->instructions.items[id];
    const Opcode *opcode = instruction->opcode;
    json_object(json, NULL);
    json_integer(json, "id", id);
    json_place(json, timing->program, id);
    json_string(json, "mnemonic", opcode->mnemonic);
    json_instruction_text(json, "text", timing->program, section, instruction);
    json_integer(json, "pipe", opcode_pipe(opcode));
    json_string(json, "unit", unit_name(opcode->unit));
    json_integer(json, "latency", opcode->latency[timing->machine.march]);
    write_registers(json, "reads", instruction->reads, COUNT_OF(instruction->reads));
    write_registers(json, "writes", &instruction->writes, 1);
    json_slot(json, instruction, &timing->slots[id]);
    if (instruction->flags & INSTRUCTION_PADDING)
        json_bool(json, "padding", true);
    if (instruction_may_block(instruction))
        json_bool(json, "may_block", true);
    if (!timing->machine.classic) {
        json_index(json, "loop", timing->loop_of[id]);
        json_number(json, "estimated_cycles", timing->estimate.instructions[id].cycles);
    }
    json_run_of_instruction(json, timing, id);
    json_end_object(json);
}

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

static void write_schedule(Json *json, const Program *program, const Schedule *schedule,
                           bool with_instructions)
{
    write_causes(json, &schedule->causes);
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

static void write_loop(Json *json, const Timing *timing, uint32_t id, bool with_instructions)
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
        json_loop_transfers(json, &loop->transfers);
        write_schedule(json, timing->program, &loop->steady, with_instructions);
    }
    json_end_object(json);
}

static void write_call(Json *json, const Timing *timing, const Call *call)
{
    json_object(json, NULL);
    json_integer(json, "instruction", call->instruction);
    json_place(json, timing->program, call->instruction);
    json_index(json, "loop", timing->loop_of[call->instruction]);
    json_string(json, "name", call->name);
    json_index(json, "callee", call->callee);
    json_bool(json, "recursive", call->is_recursive);
    json_number(json, "count", call->count);
    json_number(json, "total_count", call->total_count);
    json_number(json, "total_cycles", call->total_cycles);
    json_end_object(json);
}

static void write_estimate(Json *json, const FunctionProfile *estimate)
{
    json_object(json, "estimate");
    json_number(json, "self", estimate->self);
    json_string(json, "self_basis", basis_name(estimate->self_basis));
    json_number(json, "inclusive", estimate->inclusive);
    json_string(json, "inclusive_basis", basis_name(estimate->inclusive_basis));
    json_number(json, "calls", estimate->calls);
    json_string(json, "calls_basis", basis_name(estimate->calls_basis));
    json_number(json, "total_self", estimate->total_self);
    json_number(json, "total_inclusive", estimate->total_inclusive);
    json_string(json, "total_basis", basis_name(estimate->total_basis));
    json_bool(json, "root", estimate->is_root);
    write_lower(json, estimate->lower);
    json_integer(json, "uncounted_instructions", estimate->uncounted);
    json_end_object(json);
}

static void write_function(Json *json, const Timing *timing, uint32_t id, bool with_instructions)
{
    const Program *program = timing->program;
    const Function *function = &program->functions.items[id];
    const FunctionTiming *result = &timing->functions[id];
    const FunctionProfile *estimate = &timing->estimate.functions[id];
    json_object(json, NULL);
    json_integer(json, "id", id);
    json_string(json, "name", function->name);
    json_string(json, "display_name", function->display_name);
    json_string(json, "section", program->sections.items[function->section].name);
    json_place(json, program, function->first);
    json_integer(json, "start", result->start);
    write_totals(json, &result->totals);
    json_string(json, "problem", result->problem);
    if (timing->machine.classic)
        json_null(json, "estimate");
    else
        write_estimate(json, estimate);
    json_run_of_function(json, timing, id);
    json_array(json, "calls");
    for (uint32_t i = 0; i < estimate->call_count; i++)
        write_call(json, timing, &timing->estimate.calls.items[estimate->first_call + i]);
    json_end_array(json);
    json_array(json, "loops");
    for (uint32_t i = 0; i < result->loop_count; i++)
        write_loop(json, timing, result->first_loop + i, with_instructions);
    json_end_array(json);
    if (with_instructions) {
        json_array(json, "instructions");
        for (uint32_t i = 0; i < function->count; i++)
            write_instruction(json, timing, function->section, function->first + i);
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_line_costs(Json *json, const char *key, const Timing *timing, bool has_any)
{
    const LineCosts *lines = &timing->compiled_lines;
    const CostSum *estimates = timing->estimate.compiled_lines;
    json_array(json, key);
    for (uint32_t i = 0; has_any && i < lines->count; i++) {
        const LineCost *cost = &lines->items[i];
        json_object(json, NULL);
        if (cost->label)
            json_string(json, "label", cost->label);
        else
            json_file_and_line(json, timing->program, cost->source);
        json_integer(json, "cycles", (int64_t)cost->cycles);
        json_integer(json, "stall_cycles", (int64_t)cost->stall_cycles);
        json_integer(json, "instruction_count", (int64_t)cost->instructions);
        json_integer(json, "first_instruction", cost->first_instruction);
        json_integer(json, "waited", (int64_t)cost->waited);
        json_integer(json, "made_wait", (int64_t)cost->made_wait);
        if (!timing->machine.classic)
            json_number(json, "estimated_cycles", estimates[i].cycles);
        json_run_of_line(json, timing, i);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_cure(Json *json, const Cure *cure)
{
    json_object(json, NULL);
    json_string(json, "kind", cure_key(cure->kind));
    json_string(json, "text", cure->text);
    json_bool(json, "is_of_source", cure->kind > CURE_OPTIMIZE);
    json_number(json, "gain", cure->gain);
    json_string(json, "per", cure->is_per_call ? "call" : "iteration");
    json_number(json, "estimated_gain", cure->estimated_gain);
    json_array(json, "edits");
    for (const CureEdit *edit = cure->edits; edit && edit < cure->edits + cure->edit_count; edit++) {
        json_object(json, NULL);
        json_integer(json, "instruction", edit->first);
        json_integer(json, "count", edit->count);
        json_array(json, "code");
        for (const CureLine *line = edit->lines; line < edit->lines + edit->line_count; line++) {
            if (line->text)
                json_string(json, NULL, line->text);
            else
                json_integer(json, NULL, line->instruction);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_advice(Json *json, const Program *program, const Advice *advice)
{
    json_object(json, NULL);
    json_string(json, "kind", advice_key(advice->kind));
    json_string(json, "function", program->functions.items[advice->function].name);
    json_integer(json, "instruction", advice->instruction);
    json_place(json, program, advice->instruction);
    json_index(json, "related", advice->related);
    json_number(json, "cycles", advice->cycles);
    json_number(json, "estimated_cycles", advice->estimated_cycles);
    json_string(json, "basis", basis_name(advice->basis));
    json_string(json, "problem", advice->problem);
    json_string(json, "cure", advice->cure);
    json_number(json, "gap_cycles", advice->gap_cycles);
    json_array(json, "cures");
    for (uint32_t i = 0; i < advice->cure_count; i++)
        write_cure(json, &advice->cures[i]);
    json_end_array(json);
    json_end_object(json);
}

static void write_input_estimate(Json *json, const Timing *timing)
{
    if (timing->machine.classic) {
        json_null(json, "estimate");
        return;
    }
    json_object(json, "estimate");
    json_number(json, "cycles", timing->estimate.selected.cycles);
    json_string(json, "basis", basis_name(timing->estimate.basis));
    write_lower(json, timing->estimate.lower);
    json_integer(json, "default_trips", (int64_t)timing->default_trips);
    json_end_object(json);
}

void json_caveats(Json *json, const Timing *timing)
{
    const Program *program = timing->program;
    json_bool(json, "complete", !program->skipped.count);
    json_array(json, "skipped");
    for (uint32_t i = 0; i < program->skipped.count; i++) {
        json_object(json, NULL);
        json_string(json, "name", program->skipped.items[i].name);
        json_string(json, "reason", program->skipped.items[i].reason);
        json_end_object(json);
    }
    json_end_array(json);
    json_strings(json, "notes", program->notes.items, program->notes.count);
    json_strings(json, "assumptions", timing->assumptions.items, timing->assumptions.count);
    json_strings(json, "not_counted", timing->not_counted.items, timing->not_counted.count);
}

void json_input_members(Json *json, const Timing *timing, bool with_instructions)
{
    const Program *program = timing->program;
    json_string(json, "path", program->path);
    json_bool(json, "linked", program->is_linked);
    write_totals(json, &timing->totals);
    write_input_estimate(json, timing);
    json_run_of_input(json, timing, with_instructions);
    json_caveats(json, timing);
    if (with_instructions) {
        write_line_costs(json, "source_lines", timing, !timing->lines_are_labels);
        write_line_costs(json, "labels", timing, timing->lines_are_labels);
    }
    json_array(json, "advice");
    for (uint32_t i = 0; i < timing->advice.count; i++)
        write_advice(json, program, &timing->advice.items[i]);
    json_end_array(json);
    if (timing->stretch) {
        json_object(json, "stretch");
        json_number(json, "cycles", timing->stretch->cycles);
        write_schedule(json, program, timing->stretch, with_instructions);
        json_end_object(json);
    }
    json_array(json, "functions");
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected)
            write_function(json, timing, i, with_instructions);
    json_end_array(json);
}

void json_run_members(Json *json, const Timing *timings, size_t count)
{
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "version", VERSION);
    json_string(json, "march", count ? march_name(timings[0].machine.march) : NULL);
    json_bool(json, "classic", count && timings[0].machine.classic);
}

void report_json(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    (void)options;
    Json json;
    json_start(&json, out, false);
    json_object(&json, NULL);
    json_run_members(&json, timings, count);
    json_array(&json, "inputs");
    for (size_t i = 0; i < count; i++) {
        json_object(&json, NULL);
        json_input_members(&json, &timings[i], true);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json);
}
