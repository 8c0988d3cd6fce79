/* What a run adds to the JSON report. docs/json.md describes every key. */
#include "json.h"

static const char *const end_keys[] = {
    [END_RETURNED] = "returned",
    [END_EXITED] = "exited",
    [END_STOPPED] = "stopped",
    [END_HALTED] = "halted",
    [END_INVALID_INSTRUCTION] = "invalid_instruction",
    [END_UNDEFINED_SYMBOL] = "undefined_symbol",
    [END_STACK_OVERFLOW] = "stack_overflow",
    [END_DMA_ERROR] = "dma_error",
    [END_DEADLOCK] = "deadlock",
    [END_LIMIT] = "limit",
    [END_INTERRUPTED] = "interrupted",
};

static const char *const finding_keys[] = {
    [FINDING_MISSING_WAIT] = "missing_wait", [FINDING_DMA_ALIGNMENT] = "dma_alignment",
    [FINDING_DMA_SIZE] = "dma_size",         [FINDING_DMA_COMMAND] = "dma_command",
    [FINDING_DMA_ADDRESS] = "dma_address",
};

static void write_quadword(Json *json, const char *key, const uint32_t words[4])
{
    char digits[33];
    snprintf(digits, sizeof digits, "%08x%08x%08x%08x", words[0], words[1], words[2], words[3]);
    json_string(json, key, digits);
}

static void write_backtrace(Json *json, const Program *program, const Backtrace *backtrace)
{
    json_array(json, "backtrace");
    for (uint32_t i = 0; i < backtrace->count; i++) {
        json_object(json, NULL);
        json_instruction(json, program, backtrace->instructions[i]);
        json_end_object(json);
    }
    json_end_array(json);
    json_nonzero(json, "frames_omitted", backtrace->omitted);
}

static void write_end(Json *json, const Execution *execution)
{
    json_string(json, "function",
                execution->entry == NO_INDEX ? NULL
                                             : execution->program.functions.items[execution->entry].name);
    json_string(json, "end", end_keys[execution->end]);
    json_string(json, "message", execution->message);
    if (execution->end == END_EXITED)
        json_integer(json, "status", execution->status);
    else
        json_null(json, "status");
    if (execution->end == END_STOPPED)
        json_integer(json, "stop_code", execution->status);
    write_quadword(json, "result", execution->result);
    write_backtrace(json, &execution->program, &execution->backtrace);
    json_array(json, "registers");
    for (uint32_t i = 0; i < execution->registers.count; i++) {
        json_object(json, NULL);
        json_integer(json, "register", execution->registers.items[i].number);
        write_quadword(json, "value", execution->registers.items[i].words);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_findings(Json *json, const Execution *execution)
{
    json_array(json, "findings");
    for (uint32_t i = 0; i < execution->findings.count; i++) {
        const Finding *finding = &execution->findings.items[i];
        json_object(json, NULL);
        json_string(json, "kind", finding_keys[finding->kind]);
        json_instruction(json, &execution->program, finding->backtrace.instructions[0]);
        json_string(json, "message", finding->message);
        write_backtrace(json, &execution->program, &finding->backtrace);
        if (finding->other != NO_INDEX) {
            json_object(json, "other");
            json_instruction(json, &execution->program, finding->other);
            json_end_object(json);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_output(Json *json, const Execution *execution)
{
    json_bytes(json, "output", execution->output.items, execution->output.count);
    json_integer(json, "output_lost", (int64_t)execution->output_lost);
    json_array(json, "mail");
    for (uint32_t i = 0; i < execution->mail.count; i++)
        json_integer(json, NULL, execution->mail.items[i]);
    json_end_array(json);
}

static void write_stacks(Json *json, const Profile *run)
{
    json_array(json, "stacks");
    for (uint32_t i = 0; i < run->contexts.count; i++) {
        const CallContext *context = &run->contexts.items[i];
        json_object(json, NULL);
        json_index(json, "parent", context->parent);
        json_integer(json, "function", context->function);
        json_number(json, "calls", context->calls);
        json_number(json, "self", context->self);
        json_number(json, "inclusive", context->inclusive);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_trace(Json *json, const Execution *execution)
{
    json_array(json, "trace");
    for (uint32_t i = 0; i < execution->trace.count; i++) {
        const TraceStep *step = &execution->trace.items[i];
        json_object(json, NULL);
        json_integer(json, "instruction", step->instruction);
        json_slot(json, &execution->program.instructions.items[step->instruction], &step->slot);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_run_of_input(Json *json, const Timing *timing, bool with_instructions)
{
    const Execution *execution = timing->execution;
    if (!execution)
        return;
    json_object(json, "run");
    write_end(json, execution);
    json_integer(json, "instructions", (int64_t)execution->instructions);
    json_integer(json, "cycles", (int64_t)execution->cycles);
    json_object(json, "causes");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        json_integer(json, cause_key(cause), (int64_t)execution->causes[cause]);
    json_end_object(json);
    json_number(json, "selected_cycles", timing->run->selected.cycles);
    json_integer(json, "whole_instructions", (int64_t)execution->whole_instructions);
    json_integer(json, "whole_cycles", (int64_t)execution->whole_cycles);
    json_integer(json, "stretch_passes", (int64_t)execution->stretch_passes);
    write_findings(json, execution);
    json_transfers(json, execution);
    write_output(json, execution);
    json_strings(json, "notes", execution->notes.items, execution->notes.count);
    if (with_instructions)
        write_stacks(json, timing->run);
    if (with_instructions && execution->trace.count)
        write_trace(json, execution);
    if (execution->trace.count)
        json_bool(json, "trace_cut", execution->is_trace_cut);
    json_end_object(json);
}

static void write_callee(Json *json, const Timing *timing, const Call *call)
{
    json_object(json, NULL);
    json_integer(json, "instruction", call->instruction);
    json_place(json, timing->program, call->instruction);
    json_string(json, "name", call->name);
    json_index(json, "callee", call->callee);
    json_bool(json, "recursive", call->is_recursive);
    json_number(json, "count", call->total_count);
    json_number(json, "cycles", call->total_cycles);
    json_end_object(json);
}

void json_run_of_function(Json *json, const Timing *timing, uint32_t index)
{
    const Profile *run = timing->run;
    if (!run)
        return;
    const FunctionProfile *function = &run->functions[index];
    json_object(json, "run");
    json_number(json, "calls", function->calls);
    json_number(json, "self", function->total_self);
    json_number(json, "inclusive", function->total_inclusive);
    json_number(json, "instructions", function->instructions);
    json_causes(json, run->function_breakdowns[index].causes);
    json_array(json, "callees");
    for (uint32_t i = 0; i < function->call_count; i++)
        write_callee(json, timing, &run->calls.items[function->first_call + i]);
    json_end_array(json);
    json_end_object(json);
}

static void write_cost_members(Json *json, const CostSum *cost, const Breakdown *breakdown)
{
    json_number(json, "cycles", cost->cycles);
    json_number(json, "instructions", cost->instructions);
    json_number(json, "callee_cycles", cost->callee_cycles);
    json_number(json, "made_wait", breakdown->made_wait);
    json_causes(json, breakdown->causes);
}

void json_run_of_loop(Json *json, const Timing *timing, uint32_t index)
{
    if (!timing->run)
        return;
    const LoopProfile *loop = &timing->run->loops[index];
    json_object(json, "run");
    json_number(json, "entries", loop->entries);
    json_number(json, "iterations", loop->iterations);
    json_number(json, "trips", loop->trips);
    json_number(json, "cycles_per_iteration", loop->per_iteration);
    write_cost_members(json, &loop->cost, &loop->breakdown);
    json_end_object(json);
}

void json_run_of_line(Json *json, const Timing *timing, uint32_t index)
{
    if (!timing->run)
        return;
    const Profile *run = timing->run;
    const CostSum *cost = &run->compiled_lines[index];
    json_object(json, "run");
    json_number(json, "count", cost->most_runs);
    write_cost_members(json, cost, &run->compiled_line_breakdowns[index]);
    json_end_object(json);
}

void json_run_of_instruction(Json *json, const Timing *timing, uint32_t index)
{
    const Profile *run = timing->run;
    if (!run)
        return;
    json_object(json, "run");
    json_number(json, "count", run->instructions[index].count);
    json_number(json, "cycles", run->instructions[index].cycles);
    json_number(json, "taken", run->breakdowns[index].taken);
    json_number(json, "missed", run->breakdowns[index].missed);
    json_causes(json, run->breakdowns[index].causes);
    json_end_object(json);
}
