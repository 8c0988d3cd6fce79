/* The page's data: the JSON report's keys, and what there is much of as rows without keys. */
#include "data.h"

#include <stdlib.h>

#include "chart.h"
#include "flame.h"
#include "report/common/excerpt.h"
#include "report/common/places.h"
#include "report/common/totals.h"
#include "report/json/json.h"

/* As model.js has them. */
enum { ROW_MAY_BLOCK = 1, ROW_NOP = 2, ROW_BRANCH = 4 };
enum { STEP_PAIRED = 1, STEP_TAKEN = 2 };

static void write_cause(Json *json, Cause cause, double cycles)
{
    if (cycles == 0)
        return;
    json_integer(json, NULL, cause);
    json_number(json, NULL, cycles);
}

static void write_breakdown(Json *json, const Breakdown *breakdown)
{
    json_number(json, NULL, breakdown->made_wait);
    json_number(json, NULL, breakdown->taken);
    json_number(json, NULL, breakdown->missed);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        write_cause(json, cause, breakdown->causes[cause]);
}

static void write_step(Json *json, Arena *arena, const Program *program, const ChartStep *step)
{
    const Slot *slot = step->slot;
    bool is_paired = slot->pairing == PAIRING_FIRST || slot->pairing == PAIRING_SECOND;
    json_array(json, NULL);
    json_integer(json, NULL, step->instruction);
    json_integer(json, NULL, step->start);
    json_integer(json, NULL, slot->issue);
    json_integer(json, NULL, step->end);
    json_integer(json, NULL, (is_paired ? STEP_PAIRED : 0) | (slot->taken ? STEP_TAKEN : 0));
    json_integer(json, NULL, step->is_critical ? (int64_t)step->chain_cycles : -1);
    json_integer(json, NULL, (int32_t)step->producer);
    json_integer(json, NULL, (int32_t)slot->hint);
    json_string(json, NULL,
                slot->awaited == NO_REGISTER
                    ? ""
                    : program_register_name(arena, program, step->instruction, slot->awaited));
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        write_cause(json, cause, slot->cycles[cause]);
    write_cause(json, slot->blocked_by, (double)slot->blocked);
    json_end_array(json);
}

/* Frees the chart. */
static void write_chart(Json *json, const char *key, const Program *program, Chart chart)
{
    Arena arena = {0};
    json_object(json, key);
    json_array(json, "steps");
    for (uint32_t i = 0; i < chart.steps.count; i++)
        write_step(json, &arena, program, &chart.steps.items[i]);
    json_end_array(json);
    json_array(json, "lines");
    for (uint32_t i = 0; i < chart.lines.count; i++) {
        json_array(json, NULL);
        json_integer(json, NULL, chart.lines.items[i].line);
        json_number(json, NULL, chart.lines.items[i].cycles);
        json_number(json, NULL, chart.lines.items[i].waited);
        json_number(json, NULL, chart.lines.items[i].made_wait);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
    arena_free(&arena);
    chart_free(&chart);
}

static void write_instruction(Json *json, const Timing *timing, const LineTable *table, uint32_t id)
{
    const Instruction *instruction = &timing->program->instructions.items[id];
    const Opcode *opcode = instruction->opcode;
    const Profile *profile = timing_profile(timing);
    json_array(json, NULL);
    json_instruction_text(json, NULL, timing->program, id);
    json_integer(json, NULL, instruction->address);
    json_integer(json, NULL, table->line_of[id]);
    json_integer(json, NULL, timing->machine.classic ? -1 : (int32_t)timing->loop_of[id]);
    json_integer(json, NULL, opcode_pipe(opcode));
    json_integer(json, NULL, opcode->latency[timing->machine.march]);
    json_integer(json, NULL,
                 (instruction_may_block(instruction) ? ROW_MAY_BLOCK : 0) |
                     (opcode_is_nop(opcode) ? ROW_NOP : 0) | (opcode_is_branch(opcode) ? ROW_BRANCH : 0));
    if (profile->breakdowns) {
        json_number(json, NULL, profile->instructions[id].cycles);
        json_number(json, NULL, profile->instructions[id].count);
        write_breakdown(json, &profile->breakdowns[id]);
    }
    json_end_array(json);
}

/* The labels that a branch names; a compiler's many others would be noise. */
static void write_target(Json *json, const Program *program, uint32_t id)
{
    const Instruction *branch = &program->instructions.items[id];
    if (!opcode_is_branch(branch->opcode))
        return;
    uint32_t address = (uint32_t)branch->immediate.value, symbol = branch->immediate.symbol;
    const Function *function = function_holding(program, id);
    uint32_t target = program_instruction_at(program, function, address);
    const Symbol *label = symbol != NO_INDEX && program->symbols.items[symbol].address == address
                              ? &program->symbols.items[symbol]
                              : program_label_at(program, function->section, address);
    if (branch->immediate.section != function->section || target == NO_INDEX || !label)
        return;
    json_array(json, NULL);
    json_integer(json, NULL, target);
    json_string(json, NULL, label->name);
    json_end_array(json);
}

/* The calls that the user's own line was inlined through. */
static void write_inlined(Json *json, const Program *program, uint32_t id)
{
    const InlinedCall *call = instruction_user_frame(program, &program->instructions.items[id]).outer;
    if (!call)
        return;
    Arena arena = {0};
    json_array(json, NULL);
    json_integer(json, NULL, id);
    for (; call; call = call->outer)
        if (call->source.line)
            json_string(json, NULL,
                        arena_printf(&arena, "%s:%u", program->source_files.items[call->source.file],
                                     call->source.line));
    json_end_array(json);
    arena_free(&arena);
}

/* The one pass has a step for each instruction that is shown. */
static void write_instructions(Json *json, const Timing *timing, const LineTable *table, const Chart *pass)
{
    json_array(json, "instructions");
    for (uint32_t i = 0; i < pass->steps.count; i++)
        write_instruction(json, timing, table, pass->steps.items[i].instruction);
    json_end_array(json);
    json_array(json, "targets");
    for (uint32_t i = 0; i < pass->steps.count; i++)
        write_target(json, timing->program, pass->steps.items[i].instruction);
    json_end_array(json);
    json_array(json, "inlined");
    for (uint32_t i = 0; i < pass->steps.count; i++)
        write_inlined(json, timing->program, pass->steps.items[i].instruction);
    json_end_array(json);
}

/* The lines that have instructions, which are those of the one pass. */
static void write_lines(Json *json, const Timing *timing, const LineTable *table, const Chart *pass)
{
    Arena arena = {0};
    json_array(json, "lines");
    for (uint32_t i = 0; i < pass->lines.count; i++) {
        uint32_t line = pass->lines.items[i].line;
        const LineCost *cost = table->is_of_input ? NULL : &timing->lines.items[line];
        CostSum sum = table->costs ? table->costs[line] : (CostSum){.cycles = pass->lines.items[i].cycles};
        json_array(json, NULL);
        json_integer(json, NULL, line);
        json_string(json, NULL, cost && cost->label ? cost->label : "");
        json_string(json, NULL, cost ? inlining_of_line(&arena, timing->program, cost) : "");
        json_number(json, NULL, sum.callee_cycles);
        json_number(json, NULL, sum.cycles);
        json_number(json, NULL, sum.most_runs);
        if (table->breakdowns)
            write_breakdown(json, &table->breakdowns[line]);
        json_end_array(json);
    }
    json_end_array(json);
    arena_free(&arena);
}

static void write_sources(Json *json, const Timing *timing, const ReportOptions *options)
{
    json_array(json, "sources");
    Excerpt excerpt;
    for (uint32_t position = 0; excerpt_next(&excerpt, timing, options, &position); excerpt_free(&excerpt)) {
        json_object(json, NULL);
        json_integer(json, "file", excerpt.file);
        json_string(json, "name", timing->program->source_files.items[excerpt.file]);
        json_string(json, "problem", excerpt.problem);
        json_array(json, "lines");
        for (uint32_t i = 0; i < excerpt.lines.count; i++) {
            const SourceLine *line = &excerpt.lines.items[i];
            json_array(json, NULL);
            json_integer(json, NULL, line->number);
            json_bytes(json, NULL, line->text, line->length);
            json_integer(json, NULL, line->cost ? line->cost - timing->lines.items : -1);
            json_end_array(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_flame(Json *json, const Timing *timing)
{
    FlameTree tree = flame_tree_build(timing);
    json_array(json, "flame");
    for (uint32_t i = 0; i < tree.count; i++) {
        const FlameFrame *frame = &tree.items[i];
        json_array(json, NULL);
        json_integer(json, NULL, (int32_t)frame->parent);
        json_integer(json, NULL, (int32_t)frame->function);
        json_integer(json, NULL, (int32_t)frame->loop);
        json_number(json, NULL, frame->cycles);
        json_number(json, NULL, frame->self);
        json_integer(json, NULL, frame->is_folded);
        json_string(json, NULL, basis_name(frame->basis));
        json_integer(json, NULL, frame->lower);
        json_end_array(json);
    }
    json_end_array(json);
    free(tree.items);
}

/* Functions and loops that --function leaves out may still be callers of those that it selects. */
static void write_names(Json *json, const Timing *timing)
{
    json_array(json, "function_names");
    for (uint32_t f = 0; f < timing->program->functions.count; f++)
        json_string(json, NULL, timing->program->functions.items[f].display_name);
    json_end_array(json);
    json_array(json, "loop_names");
    for (uint32_t l = 0; l < timing->loops.count; l++)
        json_string(json, NULL, timing->loops.items[l].name);
    json_end_array(json);
}

static void write_input(Json *json, const Timing *timing, const ReportOptions *options)
{
    const Program *program = timing->program;
    LineTable table;
    line_table_build(&table, timing);
    json_object(json, NULL);
    json_input_members(json, timing, false);
    write_names(json, timing);
    json_string(json, "basis_subject", basis_subject(timing));
    Chart pass = chart_of_one_pass(timing, &table);
    write_instructions(json, timing, &table, &pass);
    write_lines(json, timing, &table, &pass);
    write_chart(json, "pass", program, pass);
    json_array(json, "loop_charts");
    for (uint32_t i = 0; i < timing->loops.count; i++)
        write_chart(json, NULL, program, chart_of_loop(timing, &table, &timing->loops.items[i]));
    json_end_array(json);
    write_chart(json, "stretch_chart", program, chart_of_stretch(timing, &table));
    write_chart(json, "trace_chart", program, chart_of_trace(timing, &table));
    write_flame(json, timing);
    write_sources(json, timing, options);
    if (table.is_of_input)
        json_bytes(json, "text", program->text, program->text_size);
    json_end_object(json);
    line_table_free(&table);
}

static void write_words(Json *json)
{
    json_array(json, "causes");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        json_object(json, NULL);
        json_string(json, "key", cause_key(cause));
        json_string(json, "name", cause_name(cause));
        json_string(json, "when",
                    (int)cause < FIRST_WAIT   ? "issue"
                    : cause_is_penalty(cause) ? "after"
                                              : "before");
        json_end_object(json);
    }
    json_end_array(json);
    json_array(json, "lower");
    for (unsigned flag = 1; flag < 1U << LOWER_FLAG_COUNT; flag <<= 1) {
        json_object(json, NULL);
        json_string(json, "key", lower_key(flag));
        json_string(json, "name", lower_name(flag));
        json_end_object(json);
    }
    json_end_array(json);
}

void write_page_data(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Json json;
    json_start_report(&json, out, true, timings, count);
    write_words(&json);
    json_array(&json, "inputs");
    for (size_t i = 0; i < count; i++)
        write_input(&json, &timings[i], options);
    json_end_array(&json);
    json_finish(&json);
}
