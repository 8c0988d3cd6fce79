/* --format=json: the inputs, and their functions, instructions and lines. docs/json.md describes every key.
 */
#include "json.h"

#include <string.h>

#include "report.h"

enum { JSON_SCHEMA = 1 };

static void write_totals(Json *json, const Totals *totals)
{
    json_integer(json, "cycles", (int64_t)totals->cycles);
    json_integer(json, "stall_cycles", (int64_t)totals->stall_cycles);
    json_integer(json, "instruction_count", (int64_t)totals->instructions);
    json_number(json, "cycles_per_instruction", totals->cycles_per_instruction);
    json_number(json, "dual_issue_rate", totals->dual_issue_rate);
    json_causes_by_unit(json, &totals->causes);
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

static void write_instruction(Json *json, const Timing *timing, uint32_t id)
{
    const Instruction *instruction = &timing->program->instructions.items[id];
    const Opcode *opcode = instruction->opcode;
    json_object(json, NULL);
    json_integer(json, "id", id);
    json_place(json, timing->program, id);
    json_string(json, "mnemonic", opcode->mnemonic);
    json_instruction_text(json, "text", timing->program, id);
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
        json_loop(json, timing, result->first_loop + i, with_instructions);
    json_end_array(json);
    if (with_instructions) {
        json_array(json, "instructions");
        for (uint32_t i = 0; i < function->count; i++)
            write_instruction(json, timing, function->first + i);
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
        json_advice(json, program, &timing->advice.items[i]);
    json_end_array(json);
    if (timing->stretch) {
        json_object(json, "stretch");
        json_number(json, "cycles", timing->stretch->cycles);
        json_schedule(json, program, timing->stretch, with_instructions);
        json_end_object(json);
    }
    json_array(json, "functions");
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected)
            write_function(json, timing, i, with_instructions);
    json_end_array(json);
}

void json_start_report(Json *json, Printer *out, bool in_script, const Timing *timings, size_t count)
{
    json_start(json, out, in_script);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "version", VERSION);
    json_string(json, "march", count ? march_name(timings[0].machine.march) : NULL);
    json_bool(json, "classic", count && timings[0].machine.classic);
}

void report_json(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    (void)options;
    Json json;
    json_start_report(&json, out, false, timings, count);
    json_array(&json, "inputs");
    for (size_t i = 0; i < count; i++) {
        json_object(&json, NULL);
        json_input_members(&json, &timings[i], true);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_finish(&json);
}
