/* Totals the instructions by source line or, in a program without any, by label. */
#include "sums.h"

#include <stdlib.h>

#include "named_place.h"

/* Instructions in a row that have the same source line. */
typedef struct {
    SourcePlace source;
    uint32_t first, end;
} LineRun;

static uint64_t line_key(SourcePlace source)
{
    return source.line ? (uint64_t)source.file << 32 | source.line : UINT64_MAX;
}

static int compare_runs(const void *left, const void *right)
{
    const LineRun *a = left, *b = right;
    int order = ORDER(line_key(a->source), line_key(b->source));
    return order ? order : ORDER(a->first, b->first);
}

static void group_by_line(const Timing *timing, bool by_user_line, LineCosts *lines, uint32_t *group_of)
{
    const Program *program = timing->program;
    VECTOR(LineRun) runs = {0};
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        uint32_t end = timing->functions[f].selected ? function->first + function->count : 0;
        uint64_t key = 0; /* no line's */
        for (uint32_t i = function->first; i < end; i++) {
            const Instruction *instruction = &program->instructions.items[i];
            SourcePlace source =
                by_user_line ? instruction_user_frame(program, instruction).source : instruction->source;
            if (key != line_key(source))
                VECTOR_PUSH(runs, (LineRun){source, i, i});
            key = line_key(source);
            runs.items[runs.count - 1].end++;
        }
    }
    sort_items(runs.items, runs.count, sizeof(LineRun), compare_runs);
    for (uint32_t r = 0; r < runs.count && runs.items[0].source.line; r++) {
        const LineRun *run = &runs.items[r];
        if (!r || line_key(run[-1].source) != line_key(run->source))
            VECTOR_PUSH(
                *lines,
                (LineCost){.source = run->source, .first_instruction = run->first, .inlined = NO_INDEX});
        for (uint32_t i = run->first; i < run->end; i++)
            group_of[i] = lines->count - 1;
    }
    free(runs.items);
}

static void group_by_label(Timing *timing, const Function *function, LineCosts *lines, uint32_t *group_of)
{
    const Program *program = timing->program;
    uint32_t next = program_first_label(program, function->section, function->address + 1);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const char *name = i == function->first ? function->display_name : NULL;
        for (; next < program->labels.count; next++) {
            const Symbol *label = &program->symbols.items[program->labels.items[next]];
            if (label->section != function->section ||
                label->address > program->instructions.items[i].address)
                break;
            if (!name && label->address == program->instructions.items[i].address &&
                !symbol_is_debugging(label))
                name = label->name;
        }
        /* Many labels may be called 1, so such a row is named by its place. */
        if (name && *name >= '0' && *name <= '9')
            name = place_name(&timing->arena, program, i);
        if (name)
            VECTOR_PUSH(*lines, (LineCost){.label = name, .first_instruction = i, .inlined = NO_INDEX});
        group_of[i] = lines->count - 1;
    }
}

static void note_inlining(const Timing *timing, LineCost *cost, uint32_t index)
{
    const Program *program = timing->program;
    const Instruction *instructions = program->instructions.items;
    if (cost->inlined != NO_INDEX) {
        const InlinedCall *old = instruction_user_frame(program, &instructions[cost->inlined]).outer;
        const InlinedCall *new = instruction_user_frame(program, &instructions[index]).outer;
        cost->is_inlined_twice |= old && new &&line_key(old->source) != line_key(new->source);
    }
    if (cost->inlined == NO_INDEX ||
        slot_cycles(&timing->slots[index]) > slot_cycles(&timing->slots[cost->inlined]))
        cost->inlined = index;
}

static void add_function(const Timing *timing, const Function *function, const uint32_t *group_of,
                         LineCost *groups)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Slot *slot = &timing->slots[i];
        LineCost *cost = &groups[group_of[i]];
        if (timing->program->instructions.items[i].inlined_at)
            note_inlining(timing, cost, i);
        unsigned cycles = slot_cycles(slot), stalls = slot_stall_cycles(slot),
                 waited = slot->cycles[CAUSE_DEPENDENCY];
        cost->instructions++;
        cost->cycles += cycles;
        cost->stall_cycles += stalls;
        cost->waited += waited;
        if (waited)
            groups[group_of[slot->producer]].made_wait += waited;
    }
}

static uint32_t *sum_groups(Timing *timing, bool by_user_line, LineCosts *lines)
{
    const Program *program = timing->program;
    uint32_t *group_of = ARENA_NEW(&timing->arena, uint32_t, program->instructions.count);
    group_by_line(timing, by_user_line, lines, group_of);
    timing->lines_are_labels = !lines->count;
    for (uint32_t f = 0; f < program->functions.count && timing->lines_are_labels; f++)
        if (timing->functions[f].selected)
            group_by_label(timing, &program->functions.items[f], lines, group_of);
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (timing->functions[f].selected)
            add_function(timing, &program->functions.items[f], group_of, lines->items);
    return group_of;
}

/* Without inlined calls the user's lines are those that the compiler named, and the two lists are one. */
void sum_lines(Timing *timing)
{
    timing->compiled_line_of = timing->line_of = sum_groups(timing, false, &timing->compiled_lines);
    bool has_inlining = false;
    for (uint32_t l = 0; l < timing->compiled_lines.count; l++)
        has_inlining |= timing->compiled_lines.items[l].inlined != NO_INDEX;
    if (has_inlining)
        timing->line_of = sum_groups(timing, true, &timing->lines);
    else
        timing->lines = timing->compiled_lines;
}
