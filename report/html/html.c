/* --format=html: one page that holds its style, its script and the result. report/html/types.d.ts describes
 * the data; instructions and schedules are rows without keys, which keeps a large page small. */
#include "report/common/excerpt.h"
#include "report/json/json.h"

/* clang-format off */
static const unsigned char head[] = {
#include "report/html/head.html.inc"
};
static const unsigned char style[] = {
#include "report/html/theme.css.inc"
#include "report/html/overview.css.inc"
#include "report/html/code.css.inc"
};
static const unsigned char body[] = {
#include "report/html/body.html.inc"
};
static const unsigned char script[] = {
#include "report/html/dom.js.inc"
#include "report/html/model.js.inc"
#include "report/html/widgets.js.inc"
#include "report/html/flame.js.inc"
#include "report/html/overview.js.inc"
#include "report/html/timeline.js.inc"
#include "report/html/panes.js.inc"
#include "report/html/inspector.js.inc"
#include "report/html/code.js.inc"
#include "report/html/app.js.inc"
};
/* clang-format on */

static void write_step(Json *json, uint32_t instruction, const Slot *slot)
{
    json_array(json, NULL);
    json_integer(json, NULL, instruction);
    json_integer(json, NULL, slot->issue);
    json_integer(json, NULL, slot->pairing == PAIRING_FIRST || slot->pairing == PAIRING_SECOND);
    json_integer(json, NULL, slot->taken);
    json_integer(json, NULL, slot->awaited == NO_REGISTER ? -1 : slot->awaited);
    json_integer(json, NULL, (int32_t)slot->producer);
    json_integer(json, NULL, (int32_t)slot->hint);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (slot->cycles[cause]) {
            json_integer(json, NULL, cause);
            json_integer(json, NULL, slot->cycles[cause]);
        }
    json_end_array(json);
}

static void write_schedule(Json *json, const char *key, const Schedule *schedule)
{
    json_array(json, key);
    for (size_t i = 0; schedule && i < (size_t)schedule->period * schedule->path.instruction_count; i++)
        write_step(json, schedule->instructions[i], &schedule->slots[i]);
    json_end_array(json);
}

static void write_instruction(Json *json, const Timing *timing, int32_t section, uint32_t id)
{
    const Program *program = timing->program;
    const Instruction *instruction = &program->instructions.items[id];
    json_array(json, NULL);
    json_instruction_text(json, NULL, program, section, instruction);
    json_integer(json, NULL, instruction->address);
    json_integer(json, NULL, instruction->line);
    SourcePlace source = instruction_user_frame(program, instruction).source;
    json_integer(json, NULL, source.line ? source.file : 0);
    json_integer(json, NULL, source.line);
    json_integer(json, NULL, opcode_pipe(instruction->opcode));
    json_integer(json, NULL, instruction->opcode->latency[timing->machine.march]);
    json_integer(json, NULL, instruction_may_block(instruction));
    json_number(json, NULL, timing->machine.classic ? 0 : timing->estimate.instructions[id].cycles);
    json_end_array(json);
}

static void write_pass_step(Json *json, const Timing *timing, int32_t section, uint32_t id)
{
    (void)section;
    write_step(json, id, &timing->slots[id]);
}

/* The labels that a branch names; a compiler's many others would be noise. */
static void write_target(Json *json, const Timing *timing, int32_t section, uint32_t id)
{
    const Program *program = timing->program;
    const Instruction *branch = &program->instructions.items[id];
    if (!opcode_is_branch(branch->opcode) || branch->immediate.section != section)
        return;
    uint32_t address = (uint32_t)branch->immediate.value, symbol = branch->immediate.symbol;
    const Function *function = &program->functions.items[program_function_of(program, id)];
    uint32_t target = program_instruction_at(program, function, address);
    const Symbol *label = symbol != NO_INDEX && program->symbols.items[symbol].address == address
                              ? &program->symbols.items[symbol]
                              : program_label_at(program, section, address);
    if (target == NO_INDEX || !label)
        return;
    json_array(json, NULL);
    json_integer(json, NULL, target);
    json_string(json, NULL, label->name);
    json_end_array(json);
}

typedef void RowWriter(Json *json, const Timing *timing, int32_t section, uint32_t instruction);

static void write_rows(Json *json, const char *key, const Timing *timing, RowWriter *write_row)
{
    json_array(json, key);
    for (uint32_t f = 0; f < timing->program->functions.count; f++) {
        const Function *function = &timing->program->functions.items[f];
        for (uint32_t i = 0; timing->functions[f].selected && i < function->count; i++)
            write_row(json, timing, function->section, function->first + i);
    }
    json_end_array(json);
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

static void write_input(Json *json, const Timing *timing, const ReportOptions *options)
{
    const Program *program = timing->program;
    json_object(json, NULL);
    json_input_members(json, timing, false);
    write_rows(json, "instructions", timing, write_instruction);
    write_rows(json, "pass", timing, write_pass_step);
    write_rows(json, "targets", timing, write_target);
    json_array(json, "schedules");
    for (uint32_t i = 0; i < timing->loops.count; i++) {
        const LoopTiming *loop = &timing->loops.items[i];
        write_schedule(json, NULL,
                       timing->functions[loop->function].selected && !loop->problem ? &loop->steady : NULL);
    }
    json_end_array(json);
    write_schedule(json, "stretch_schedule", timing->stretch);
    write_sources(json, timing, options);
    /* Assembly without line information is its own source. */
    if (program->text && timing->lines_are_labels)
        json_bytes(json, "text", program->text, program->text_size);
    json_end_object(json);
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
    json_object(json, "lower");
    for (unsigned flag = 1; flag < 1U << LOWER_FLAG_COUNT; flag <<= 1)
        json_string(json, lower_key(flag), lower_name(flag));
    json_end_object(json);
}

static void write_data(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Json json;
    json_start(&json, out, true);
    json_object(&json, NULL);
    json_run_members(&json, timings, count);
    write_words(&json);
    json_array(&json, "inputs");
    for (size_t i = 0; i < count; i++)
        write_input(&json, &timings[i], options);
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json);
}

void report_html(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    fwrite(head, 1, sizeof head, out);
    fputs("<style>\n", out);
    fwrite(style, 1, sizeof style, out);
    fputs("</style>\n", out);
    fwrite(body, 1, sizeof body, out);
    fputs("<script type=\"application/json\" id=\"data\">", out);
    write_data(out, timings, count, options);
    fputs("</script>\n<script type=\"module\">\n", out);
    fwrite(script, 1, sizeof script, out);
    fputs("</script>\n</body>\n</html>\n", out);
}
