/* Copies the text, except for the statements that hold a rewritten function. Those are written one by one,
 * with macros, repetitions and conditions expanded. */
#include "optimize/emit/program.h"

#include <stdlib.h>
#include <string.h>

#include "optimize/emit/function.h"
#include "portable.h"

/* A statement of the file itself, with all that it expands to. */
typedef struct {
    uint32_t first, end; /* statements */
    /* How many ranges that are written anew start here, less those that ended just before. */
    int32_t opened;
} WrittenStatement;

typedef struct {
    const Statement *statements;
    VECTOR(WrittenStatement) written; /* with an empty one at the end */
    uint32_t *written_of;             /* by statement */
    uint32_t *function_at;            /* by statement: the planned function that starts there, or NO_INDEX */
    uint32_t last_macro_count;        /* the last statement that uses \@, or 0 */
} TextOutline;

static TextOutline outline_of(Arena *arena, const StatementIndex *index)
{
    TextOutline outline = {.statements = index->statements,
                           .written_of = ARENA_NEW(arena, uint32_t, index->count),
                           .function_at = ARENA_NEW(arena, uint32_t, index->count)};
    for (uint32_t i = 0; i < index->count; i++) {
        if (!i || index->statements[i].offset != NO_INDEX)
            VECTOR_PUSH(outline.written, (WrittenStatement){.first = i});
        outline.written.items[outline.written.count - 1].end = i + 1;
        outline.written_of[i] = outline.written.count - 1;
        outline.function_at[i] = NO_INDEX;
        if (index->statements[i].reads_macro_count)
            outline.last_macro_count = i;
    }
    VECTOR_PUSH(outline.written, (WrittenStatement){index->count, index->count, 0});
    return outline;
}

static DirectiveKind directive_at(const TextOutline *outline, uint32_t written)
{
    return outline->statements[outline->written.items[written].first].directive;
}

static int nesting_of(DirectiveKind directive)
{
    return (directive == DIRECTIVE_IF) - (directive == DIRECTIVE_ENDIF);
}

/* Marks a function's statements to be written anew. If they hold part of a condition, all of it is marked. */
static void mark_function(TextOutline *outline, StatementRange range)
{
    uint32_t first = outline->written_of[range.first], last = outline->written_of[range.last], end = first;
    int depth = 0, lowest = 0;
    for (; end + 1 < outline->written.count && (end <= last || depth > lowest); end++) {
        depth += nesting_of(directive_at(outline, end));
        lowest = MINIMUM(lowest, depth - (directive_at(outline, end) == DIRECTIVE_ELSE));
    }
    while (lowest < 0 && first)
        lowest += nesting_of(directive_at(outline, --first));
    outline->written.items[first].opened++;
    outline->written.items[end].opened--;
}

/* \@ counts the macro calls so far. Calls that were written out are made up for by calls of an empty macro.
 */
static void keep_macro_count(Emitter *emitter, uint32_t first, uint32_t end)
{
    uint32_t calls = 0;
    for (uint32_t i = first; i < end; i++)
        calls += emitter->index->statements[i].directive == DIRECTIVE_MACRO_CALL;
    if (calls)
        fprintf(
            emitter->out,
            "\t.macro counted_call; .endm; .rept %u; counted_call; .endr; .purgem counted_call # keeps \\@%s",
            calls, emitter->newline);
}

static void emit_expanded(Emitter *emitter, const TextOutline *outline, Plan *const *plans, uint32_t first,
                          uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        uint32_t function = outline->function_at[i];
        if (function == NO_INDEX) {
            emit_statement(emitter, i);
        } else {
            emit_function(emitter, plans[function], emitter->index->ranges[function]);
            i = emitter->index->ranges[function].last;
        }
    }
    if (outline->last_macro_count >= end)
        keep_macro_count(emitter, first, end);
}

/* Gives how far the text is copied. */
static uint32_t mend_nop(Emitter *emitter, const Statement *statement, uint32_t copied)
{
    uint32_t dollar = missing_dollar(emitter->program, statement);
    if (dollar == NO_INDEX || statement->offset == NO_INDEX || statement->offset < copied)
        return copied;
    emit_copy(emitter, copied, statement->offset + dollar);
    fputc('$', emitter->out);
    return statement->offset + dollar;
}

static void emit_text(Emitter *emitter, const TextOutline *outline, Plan *const *plans)
{
    const WrittenStatement *written = outline->written.items;
    uint32_t copied = 0;
    for (uint32_t i = 0; i < outline->written.count; i++) {
        int32_t open = written[i].opened;
        uint32_t first = written[i].first;
        if (open <= 0) {
            if (first < written[i].end)
                copied = mend_nop(emitter, &outline->statements[first], copied);
            continue;
        }
        const Surroundings *around = &outline->statements[first].around;
        emit_copy(emitter, copied, around->indent);
        if (!around->starts_line)
            fputs(emitter->newline, emitter->out);
        emitter->has_lead_out[first] = true;
        while (open += written[i + 1].opened)
            i++;
        emit_expanded(emitter, outline, plans, first, written[i].end);
        copied = outline->statements[written[i].first].around.end;
    }
    emit_copy(emitter, copied, (uint32_t)emitter->program->text_size);
}

/* Any byte that could end the comment, or open another for the C preprocessor, is written as \xNN. */
static void emit_heading(Emitter *emitter, const char *heading)
{
    fputs("# ", emitter->out);
    for (const char *at = heading; *at; at++) {
        bool opens_comment = *at == '/' && (at[1] == '*' || at[1] == '/');
        if (*at >= ' ' && *at <= '~' && !strchr("\\\"'", *at) && !opens_comment)
            fputc(*at, emitter->out);
        else
            fprintf(emitter->out, "\\x%02x", (unsigned char)*at);
    }
    fputs(emitter->newline, emitter->out);
}

static uint32_t first_free_label(const Program *program)
{
    size_t length = strlen(OPTIMIZER_LABEL);
    unsigned long next = 1;
    for (uint32_t i = 0; i < program->symbols.count; i++)
        if (!strncmp(program->symbols.items[i].name, OPTIMIZER_LABEL, length))
            next = MAXIMUM(next, strtoul(program->symbols.items[i].name + length, NULL, 10) + 1);
    return (uint32_t)next;
}

char *emit_program(const StatementIndex *index, Plan *const *plans, Spacing spacing, const char *heading,
                   size_t *size)
{
    const Program *program = index->program;
    Arena arena = {0};
    TextOutline outline = outline_of(&arena, index);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        if (plans[f]) {
            mark_function(&outline, index->ranges[f]);
            outline.function_at[index->ranges[f].first] = f;
        }
    }
    char *text = NULL;
    const char *line_end = strchr(program->text, '\n');
    bool has_crlf = line_end && line_end > program->text && line_end[-1] == '\r';
    Emitter emitter = {.out = memory_stream_open(&text, size),
                       .program = program,
                       .index = index,
                       .newline = has_crlf ? "\r\n" : "\n",
                       .spacing = spacing,
                       .next_label = first_free_label(program),
                       .sections = ARENA_NEW(&arena, EmittedSection, program->sections.count),
                       .has_lead_out = ARENA_NEW(&arena, bool, index->count)};
    if (spacing != SPACING_DRAFT)
        emit_heading(&emitter, heading);
    emit_text(&emitter, &outline, plans);
    if (fclose(emitter.out) || emitter.has_failed) {
        free(text);
        text = NULL;
    }
    free((void *)emitter.changing.items);
    free(outline.written.items);
    arena_free(&arena);
    return text;
}
