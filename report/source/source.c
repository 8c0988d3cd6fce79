/* --format=source: the C source with its costs in the margin and, if asked, its instructions beneath. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "margin.h"
#include "report/common/caveats.h"
#include "report/common/excerpt.h"
#include "report/common/phrases.h"
#include "report/common/places.h"
#include "report/common/table.h"
#include "report/common/totals.h"

enum { HOT_PERCENT = 10, STATEMENT_WIDTH = 28 };

typedef struct {
    Printer *out;
    const Timing *timing;
    const ReportOptions *options;
    Margin margin;
    /* With instructions: each one's successor on its source line, or NO_INDEX. */
    uint32_t *next_on_line;
} Annotator;

static uint32_t *link_by_line(const Timing *timing)
{
    const Program *program = timing->program;
    uint32_t *next = alloc_zeroed(program->instructions.count, sizeof *next);
    uint32_t *last = alloc_zeroed(timing->lines.count, sizeof *last);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        if (!is_selected(timing, i))
            continue;
        uint32_t line = timing->line_of[i];
        if (i != timing->lines.items[line].first_instruction)
            next[last[line]] = i;
        next[last[line] = i] = NO_INDEX;
    }
    free(last);
    return next;
}

static const char *describe_stalls(Arena *arena, const Program *program, uint32_t id, const Slot *slot)
{
    const char *text = "";
    for (Cause cause = (Cause)FIRST_WAIT; cause < CAUSE_COUNT; cause++) {
        if (!slot->cycles[cause])
            continue;
        text =
            arena_printf(arena, "%s%s%s %u", text, *text ? ", " : "", cause_name(cause), slot->cycles[cause]);
        if (cause == CAUSE_DEPENDENCY && slot->producer != NO_INDEX)
            text = arena_printf(arena, "%s on %s from %s at %s", text,
                                program_register_name(arena, program, id, slot->awaited),
                                program->instructions.items[slot->producer].opcode->mnemonic,
                                place_of_instruction(arena, program, slot->producer));
    }
    return text;
}

static void print_instruction(const Annotator *annotator, Arena *arena, uint32_t id)
{
    Printer *out = annotator->out;
    const Timing *timing = annotator->timing;
    const Program *program = timing->program;
    const Slot *slot = &timing->slots[id];
    const char *statement = instruction_statement(arena, program, id);
    const char *stalls = timing->run ? describe_runs(arena, program, timing->run, id)
                                     : describe_stalls(arena, program, id, slot);
    size_t width = text_width(statement);

    /* These figures stay out of the margin, whose columns add up to the total. */
    print_color(out, "2");
    margin_print(annotator->out, &annotator->margin, NULL, "");
    print_format(out, "     %2s  %05x  ", timing->run ? "" : figure(slot_cycles(slot)).text,
                 program->instructions.items[id].address);
    print_text(out, statement);
    if (*stalls)
        print_format(out, "%*s  # ", width < STATEMENT_WIDTH ? (int)(STATEMENT_WIDTH - width) : 0, "");
    print_text(out, stalls);
    print_color(out, "0");
    print_string(out, "\n");
}

static void print_instructions(const Annotator *annotator, const LineCost *cost)
{
    Arena arena = {0};
    uint32_t id = cost->first_instruction;
    for (uint64_t i = 0; i < cost->instructions && id != NO_INDEX; i++, id = annotator->next_on_line[id])
        print_instruction(annotator, &arena, id);
    arena_free(&arena);
}

static void print_source_line(const Annotator *annotator, SourceLine line)
{
    Printer *out = annotator->out;
    const LineCost *cost = line.cost;
    Figure number = line.number ? figure(line.number) : (Figure){""};
    const Timing *timing = annotator->timing;
    double cycles = cost && !timing->machine.classic
                        ? timing_profile(timing)->lines[cost - timing->lines.items].cycles
                        : 0;
    bool is_hot = cost && cycles > 0 && 100 * cycles >= HOT_PERCENT * timing_profile(timing)->selected.cycles;
    if (is_hot)
        print_color(out, "1;31");
    margin_print(annotator->out, &annotator->margin, cost, number.text);
    if (is_hot)
        print_color(out, "0");
    print_string(out, line.length ? " " : "");
    print_text_bytes(out, line.text, line.length);
    Arena arena = {0};
    const char *inlining = cost ? inlining_of_line(&arena, timing->program, cost) : "";
    print_text(out, *inlining ? arena_printf(&arena, "    [%s]", inlining) : "");
    arena_free(&arena);
    print_string(out, "\n");
    if (cost && annotator->next_on_line)
        print_instructions(annotator, cost);
}

static void print_titles(const Annotator *annotator, const char *heading)
{
    print_heading(annotator->out, heading);
    margin_print_titles(annotator->out, &annotator->margin);
}

static void print_excerpt(const Annotator *annotator, Excerpt *excerpt)
{
    const char *heading = annotator->timing->program->source_files.items[excerpt->file];
    if (excerpt->problem)
        heading = arena_printf(&excerpt->arena, "%s (%s)", heading, excerpt->problem);
    else if (strcmp(heading, excerpt->path) != 0)
        heading = arena_printf(&excerpt->arena, "%s (read from %s)", heading, excerpt->path);
    print_titles(annotator, heading);
    uint32_t previous = 0;
    for (uint32_t i = 0; i < excerpt->lines.count; previous = excerpt->lines.items[i++].number) {
        if (excerpt->path && excerpt->lines.items[i].number != previous + 1) {
            margin_print(annotator->out, &annotator->margin, NULL, "...");
            print_string(annotator->out, "\n");
        }
        print_source_line(annotator, excerpt->lines.items[i]);
    }
}

static void print_input(const Annotator *annotator)
{
    const Timing *timing = annotator->timing;
    Excerpt excerpt;
    for (uint32_t position = 0; excerpt_next(&excerpt, timing, annotator->options, &position);) {
        print_excerpt(annotator, &excerpt);
        excerpt_free(&excerpt);
    }
    for (uint32_t i = 0; !timing->lines_are_labels && i < timing->lines.count; i++)
        if (!timing->lines.items[i].source.line) {
            print_titles(annotator, "Instructions without a source line");
            print_source_line(annotator, (SourceLine){0, "", 0, &timing->lines.items[i]});
        }
    if (timing->lines_are_labels && timing->lines.count)
        print_titles(annotator, "By label, since there is no line information (-g gives source lines)");
    for (uint32_t i = 0; timing->lines_are_labels && i < timing->lines.count; i++) {
        const LineCost *cost = &timing->lines.items[i];
        uint32_t line = timing->program->instructions.items[cost->first_instruction].line;
        print_source_line(annotator, (SourceLine){line, cost->label, strlen(cost->label), cost});
    }
}

void report_source(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    for (const Timing *timing = timings; timing != timings + count; timing++) {
        Annotator annotator = {out, timing, options,
                               .next_on_line = options->with_instructions ? link_by_line(timing) : NULL};
        margin_plan(&annotator.margin, timing);
        if (options->trace)
            report_trace(out, timing, options);
        print_totals(out, timing);
        print_input(&annotator);
        print_string(out, "\n");
        free(annotator.next_on_line);
        arena_free(&annotator.margin.arena);
    }
    print_string(
        out, count && timings->run
                 ? "The cycles are those of the run; a dot under Runs marks a line that never ran.\n"
                 : "Cycles and stalls are for one pass. Waited: the stalls in which the line waited for an "
                   "operand.\n");
    print_string(
        out,
        "Made wait: the cycles that instructions waited for the line's results; start with those lines.\n");
    print_caveats(out, "", timings, count, options->all_caveats);
}
