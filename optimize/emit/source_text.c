/* Ties statements to instructions, and finds the comments between statements. */
#include "optimize/emit/source_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static bool is_word_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$' || (unsigned char)c > 127;
}

Slice next_word(Slice *text)
{
    const char *at = text->at, *end = at + text->length;
    while (at < end && !is_word_part(*at))
        at++;
    const char *start = at;
    while (at < end && is_word_part(*at))
        at++;
    *text = (Slice){at, (size_t)(end - at)};
    return (Slice){start, (size_t)(at - start)};
}

bool slice_is(Slice slice, const char *text)
{
    return slice.length == strlen(text) && !memcmp(slice.at, text, slice.length);
}

bool statement_is(const Statement *statement, const char *names)
{
    Slice text = text_of(statement), word = next_word(&text);
    while (*names && statement->kind != STATEMENT_LABEL) {
        size_t length = strcspn(names, " *");
        if ((names[length] == '*' ? word.length >= length : word.length == length) &&
            !strncasecmp(word.at, names, length))
            return true;
        names += length + strspn(names + length, " *");
    }
    return false;
}

Slice statement_assigns(const Statement *statement)
{
    Slice text = text_of(statement), word = next_word(&text);
    if (statement->kind != STATEMENT_DIRECTIVE)
        return (Slice){0};
    if (statement_is(statement, ".set .equ .equiv .eqv"))
        return next_word(&text);
    return text.length && text.at[strspn(text.at, " \t")] == '=' ? word : (Slice){0};
}

static uint32_t *new_indexes(uint32_t count)
{
    return memset(alloc_resize(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static void note_instruction(Script *script, uint32_t index, uint32_t loc)
{
    const Program *program = script->program;
    const Statement *statement = &script->statements[index];
    uint32_t function = program_function_at(program, statement->section, statement->address);
    uint32_t instruction =
        function == NO_INDEX
            ? NO_INDEX
            : program_instruction_at(program, &program->functions.items[function], statement->address);
    if (instruction == NO_INDEX)
        return;
    script->statement_of[instruction] = index;
    script->loc_of[instruction] = loc;
    script->extents[function] = (Extent){MINIMUM(script->extents[function].first, index), index};
}

void script_build(Script *script, const Program *program)
{
    uint32_t count = program->statements.count;
    *script = (Script){program,
                       program->statements.items,
                       count,
                       new_indexes(program->instructions.count),
                       new_indexes(program->instructions.count),
                       alloc_zeroed(program->functions.count, sizeof(Extent)),
                       new_indexes(count),
                       new_indexes(count)};
    for (uint32_t f = 0; f < program->functions.count; f++)
        script->extents[f] = (Extent){NO_INDEX, NO_INDEX};
    for (uint32_t i = 0, loc = NO_INDEX, written = NO_INDEX; i < count; i++) {
        if (script->statements[i].kind == STATEMENT_INSTRUCTION)
            note_instruction(script, i, loc);
        else if (statement_is(&script->statements[i], ".loc"))
            loc = i;
        script->last_written[i] = written;
        written = script->statements[i].offset == NO_INDEX ? written : i;
    }
    for (uint32_t i = count, written = count; i--;) {
        script->next_written[i] = written;
        written = script->statements[i].offset == NO_INDEX ? written : i;
    }
}

void script_free(Script *script)
{
    free(script->statement_of);
    free(script->loc_of);
    free(script->extents);
    free(script->next_written);
    free(script->last_written);
}

/* What follows it is a body or skipped text, rather than comments. */
static bool opens_text(const Statement *statement)
{
    return statement->kind == STATEMENT_DEFINITION ||
           (statement->kind == STATEMENT_CONTROL && statement_is(statement, ".if* .else* " REPETITIONS));
}

Slice script_indent(const Script *script, uint32_t statement)
{
    uint32_t offset = script->statements[statement].offset;
    Slice usual = {"\t", script->statements[statement].kind != STATEMENT_LABEL};
    if (offset == NO_INDEX)
        return usual;
    const char *text = script->program->text, *at = text + offset;
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == text || at[-1] == '\n' ? (Slice){at, (size_t)(text + offset - at)} : usual;
}

/* The start of a written statement's line if it comes first there; else its own start. */
static size_t start_of(const Script *script, uint32_t statement)
{
    if (statement == script->count)
        return script->program->text_size;
    size_t offset = script->statements[statement].offset;
    Slice indent = script_indent(script, statement);
    return indent.at + indent.length == script->program->text + offset ? offset - indent.length : offset;
}

/* The first line end from `at` that is not within a block comment; or `end`. */
static size_t line_end(const char *text, size_t at, size_t end)
{
    for (bool in_block = false, in_line = false; at < end && (in_block || text[at] != '\n'); at++) {
        in_line |= !in_block && (text[at] == '#' || !strncmp(text + at, "//", 2));
        if (!in_line && !strncmp(text + at, in_block ? "*/" : "/*", 2)) {
            in_block = !in_block;
            at++;
        }
    }
    return MINIMUM(at, end);
}

size_t script_end(const Script *script, uint32_t statement)
{
    const Statement *written = &script->statements[statement];
    size_t next = start_of(script, script->next_written[statement]);
    if (opens_text(written))
        return next;
    size_t end = line_end(script->program->text, written->offset + written->length, next);
    return end + (end < next);
}

Slice script_trail(const Script *script, uint32_t statement)
{
    const Statement *written = &script->statements[statement];
    if (written->offset == NO_INDEX || opens_text(written))
        return (Slice){"", 0};
    const char *at = script->program->text + written->offset + written->length;
    const char *end = script->program->text + script_end(script, statement);
    if (written->kind == STATEMENT_LABEL)
        at += strspn(at, " \t") + 1;
    while (end > at &&
           (isspace((unsigned char)end[-1]) || (end[-1] == ';' && at + strspn(at, " \t;") >= end)))
        end--;
    return (Slice){at, end > at ? (size_t)(end - at) : 0};
}

Slice script_lead(const Script *script, uint32_t statement)
{
    uint32_t before = script->last_written[statement];
    if (script->statements[statement].offset == NO_INDEX)
        return (Slice){"", 0};
    size_t from = before == NO_INDEX ? 0 : script_end(script, before);
    return (Slice){script->program->text + from, start_of(script, statement) - from};
}
