/* Copies the text, except for the statements that hold a rewritten function. Those are written one by one,
 * with macros, repetitions and conditions expanded. */
#include "optimize/emit/emit.h"

#include <stdlib.h>

#include "code_addresses.h"

static const char label_prefix[] = OPTIMIZER_LABEL;

void emit_slice(Emitter *emitter, Slice slice)
{
    fwrite(slice.at, 1, slice.length, emitter->out);
}

void emit_lead(Emitter *emitter, uint32_t statement)
{
    Slice lead = script_lead(emitter->script, statement);
    if (emitter->has_lead_out[statement] || !lead.length)
        return;
    emitter->has_lead_out[statement] = true;
    emit_slice(emitter, lead);
    if (lead.at[lead.length - 1] != '\n')
        fputs(emitter->newline, emitter->out);
}

void emit_statement(Emitter *emitter, uint32_t index)
{
    const Script *script = emitter->script;
    const Statement *statement = &script->statements[index];
    emit_lead(emitter, index);
    if (statement->kind == STATEMENT_CONTROL && !statement_is(statement, ".purgem .altmacro .noaltmacro"))
        return;
    Slice text = text_of(statement);
    if (statement->kind == STATEMENT_DEFINITION && statement->offset == NO_INDEX)
        emitter->has_failed = true;
    else if (statement->kind == STATEMENT_DEFINITION)
        text =
            (Slice){script->program->text + statement->offset, script_end(script, index) - statement->offset};
    emit_slice(emitter, script_indent(script, index));
    emit_slice(emitter, text);
    fputs(statement->kind == STATEMENT_LABEL ? ":" : "", emitter->out);
    emit_slice(emitter, script_trail(script, index));
    fputs(emitter->newline, emitter->out);
}

/* +1 for a written .if, and -1 for its .endif. */
static int nesting_of(const Statement *statement)
{
    if (statement->kind != STATEMENT_CONTROL || statement->offset == NO_INDEX)
        return 0;
    return statement_is(statement, ".if*") - statement_is(statement, ".endif .endc");
}

/* Widens an extent to whole written statements, and to whole conditions where it has a part of one. */
static Extent widen(const Script *script, Extent extent)
{
    if (script->statements[extent.first].offset == NO_INDEX)
        extent.first = script->last_written[extent.first];
    int depth = 0, lowest = 0;
    uint32_t at = extent.first;
    for (; at < script->count && (at <= extent.last || depth > lowest); at = script->next_written[at]) {
        depth += nesting_of(&script->statements[at]);
        lowest = MINIMUM(lowest, depth - statement_is(&script->statements[at], ".else*"));
    }
    for (; lowest < 0 && extent.first; lowest += nesting_of(&script->statements[extent.first]))
        extent.first--;
    return (Extent){extent.first, at - 1};
}

static bool is_macro_call(const Statement *statement)
{
    return statement->kind == STATEMENT_CONTROL &&
           !statement_is(
               statement,
               ".if* .else* .endif .endc .include .exitm .mexit .purgem .altmacro .noaltmacro " REPETITIONS);
}

/* Later macros that make labels from \@ must count on from where they did. */
static void keep_macro_count(Emitter *emitter, Extent run, uint32_t last_made_label)
{
    uint32_t calls = 0;
    for (uint32_t i = run.first; i <= run.last; i++)
        calls += is_macro_call(&emitter->script->statements[i]);
    if (calls && last_made_label > run.last)
        fprintf(
            emitter->out,
            "\t.macro counted_call; .endm; .rept %u; counted_call; .endr; .purgem counted_call # keeps \\@%s",
            calls, emitter->newline);
}

static uint32_t first_free_label(const Program *program)
{
    unsigned long next = 1;
    for (uint32_t i = 0; i < program->symbols.count; i++)
        if (!strncmp(program->symbols.items[i].name, label_prefix, strlen(label_prefix)))
            next =
                MAXIMUM(next, strtoul(program->symbols.items[i].name + strlen(label_prefix), NULL, 10) + 1);
    return (uint32_t)next;
}

const char *emit_new_label(Emitter *emitter, Arena *arena)
{
    return arena_printf(arena, "%s%u", label_prefix, emitter->next_label++);
}

/* `owner` tells, by statement, the function whose plan starts there. */
static void emit_runs(Emitter *emitter, Plan *const *plans, const bool *is_redone, const uint32_t *owner)
{
    const Script *script = emitter->script;
    const char *text = script->program->text, *copied = text;
    uint32_t last_made_label = 0;
    for (uint32_t i = 0; i < script->count; i++)
        if (script->statements[i].kind == STATEMENT_LABEL && script->statements[i].offset == NO_INDEX)
            last_made_label = i;
    for (uint32_t i = 0; i < script->count; i++) {
        if (!is_redone[i])
            continue;
        Slice lead = script_lead(script, i);
        const char *end = lead.at + lead.length;
        emit_slice(emitter, (Slice){copied, (size_t)(end - copied)});
        if (end > text && end[-1] != '\n')
            fputs(emitter->newline, emitter->out);
        emitter->has_lead_out[i] = true;
        Extent run = {i, i};
        for (; i < script->count && is_redone[i]; run.last = i++) {
            if (owner[i] == NO_INDEX) {
                emit_statement(emitter, i);
                continue;
            }
            emit_function(emitter, plans[owner[i]], script->extents[owner[i]]);
            i = script->extents[owner[i]].last;
        }
        keep_macro_count(emitter, run, last_made_label);
        copied = text + script_end(script, script->statements[run.last].offset == NO_INDEX
                                               ? script->last_written[run.last]
                                               : run.last);
    }
    emit_slice(emitter, (Slice){copied, (size_t)(text + script->program->text_size - copied)});
}

static bool *sections_with_data(const Program *program)
{
    bool *has_data = alloc_zeroed(program->sections.count, sizeof *has_data);
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        has_data[label->section] |=
            label->address < program->sections.items[label->section].size &&
            instruction_holding(program, (Immediate){(int32_t)label->address, label->section, NO_INDEX}) ==
                NO_INDEX;
    }
    return has_data;
}

char *emit_program(const Script *script, Plan *const *plans, bool is_tight, size_t *size)
{
    const Program *program = script->program;
    bool *is_redone = alloc_zeroed(script->count, sizeof *is_redone);
    uint32_t *owner = memset(alloc_zeroed(script->count, sizeof *owner), 0xff, script->count * sizeof *owner);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        if (!plans[f])
            continue;
        Extent extent = widen(script, script->extents[f]);
        memset(is_redone + extent.first, true, extent.last + 1 - extent.first);
        owner[script->extents[f].first] = f;
    }
    char *text = NULL;
    const char *line_end = strchr(program->text, '\n');
    Emitter emitter = {.out = open_memstream(&text, size),
                       .script = script,
                       .newline =
                           line_end && line_end > program->text && line_end[-1] == '\r' ? "\r\n" : "\n",
                       .is_tight = is_tight,
                       .next_label = first_free_label(program),
                       .shifts = alloc_zeroed(program->sections.count, sizeof(uint32_t)),
                       .has_data = sections_with_data(program),
                       .has_lead_out = alloc_zeroed(script->count, sizeof(bool))};
    if (emitter.out)
        emit_runs(&emitter, plans, is_redone, owner);
    if (!emitter.out || fclose(emitter.out) || emitter.has_failed) {
        free(text);
        text = NULL;
    }
    free(emitter.shifts);
    free(emitter.has_data);
    free(emitter.has_lead_out);
    free(is_redone);
    free(owner);
    return text;
}
