/* Totals the instructions by source line or, in a program without any, by label. */
#include "sums.h"

#include <stdlib.h>

#include "named_place.h"

/* Instructions in a row that have the same source line. */
typedef struct {
    uint64_t key;
    uint32_t first, end;
} LineRun;

static uint64_t line_key(SourcePlace source)
{
    return source.line ? (uint64_t)source.file << 32 | source.line : UINT64_MAX;
}

static int compare_runs(const void *left, const void *right)
{
    const LineRun *a = left, *b = right;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->first, b->first);
}

static void group_by_line(Timing *timing, uint32_t *group_of)
{
    const Program *program = timing->program;
    VECTOR(LineRun) runs = {0};
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = function->first;
             timing->functions[f].selected && i < function->first + function->count; i++) {
            uint64_t key = line_key(program->instructions.items[i].source);
            if (i == function->first || runs.items[runs.count - 1].key != key)
                VECTOR_PUSH(runs, (LineRun){key, i, i});
            runs.items[runs.count - 1].end++;
        }
    }
    sort_items(runs.items, runs.count, sizeof(LineRun), compare_runs);
    for (uint32_t r = 0; r < runs.count && runs.items[0].key != UINT64_MAX; r++) {
        const LineRun *run = &runs.items[r];
        if (!r || run[-1].key != run->key)
            VECTOR_PUSH(timing->lines, (LineCost){.source = program->instructions.items[run->first].source,
                                                  .first_instruction = run->first});
        for (uint32_t i = run->first; i < run->end; i++)
            group_of[i] = timing->lines.count - 1;
    }
    free(runs.items);
}

static void group_by_label(Timing *timing, const Function *function, uint32_t *group_of)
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
            VECTOR_PUSH(timing->lines, (LineCost){.label = name, .first_instruction = i});
        group_of[i] = timing->lines.count - 1;
    }
}

static void add_function(const Timing *timing, const Function *function, const uint32_t *group_of,
                         LineCost *groups)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Slot *slot = &timing->slots[i];
        LineCost *cost = &groups[group_of[i]];
        cost->instructions++;
        cost->cycles += slot_cycles(slot);
        cost->stall_cycles += slot_stall_cycles(slot);
        cost->waited += slot->cycles[CAUSE_DEPENDENCY];
        if (slot->cycles[CAUSE_DEPENDENCY])
            groups[group_of[slot->producer]].made_wait += slot->cycles[CAUSE_DEPENDENCY];
    }
}

void sum_lines(Timing *timing)
{
    const Program *program = timing->program;
    timing->line_of = ARENA_NEW(&timing->arena, uint32_t, program->instructions.count);
    group_by_line(timing, timing->line_of);
    timing->lines_are_labels = !timing->lines.count;
    for (uint32_t f = 0; f < program->functions.count && timing->lines_are_labels; f++)
        if (timing->functions[f].selected)
            group_by_label(timing, &program->functions.items[f], timing->line_of);
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (timing->functions[f].selected)
            add_function(timing, &program->functions.items[f], timing->line_of, timing->lines.items);
}
