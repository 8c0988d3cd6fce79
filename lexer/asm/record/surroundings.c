/* Divides the text between two statements: the rest of the first one's line belongs to it, and any further
 * lines lead up to the second. */
#include "lexer/asm/record/record.h"

#include <ctype.h>
#include <string.h>

/* What follows such a statement is a body or skipped text, rather than comments. */
static bool opens_text(const Statement *statement)
{
    return statement->kind == STATEMENT_DEFINITION || statement->directive == DIRECTIVE_IF ||
           statement->directive == DIRECTIVE_ELSE || statement->directive == DIRECTIVE_REPETITION;
}

static void find_indent(const char *text, Statement *statement)
{
    uint32_t at = statement->offset;
    while (at && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    statement->around.starts_line = !at || text[at - 1] == '\n';
    statement->around.indent = statement->around.starts_line ? at : statement->offset;
}

/* The offset after the first line end that is not within a block comment; at most `end`. */
static uint32_t after_line(const char *text, uint32_t at, uint32_t end)
{
    for (bool in_block = false, in_line = false; at < end && (in_block || text[at] != '\n'); at++) {
        in_line |= !in_block && (text[at] == '#' || !strncmp(text + at, "//", 2));
        if (!in_line && !strncmp(text + at, in_block ? "*/" : "/*", 2)) {
            in_block = !in_block;
            at++;
        }
    }
    return MINIMUM(at + 1, end);
}

/* `next` is where the next statement's indentation starts. */
static void find_end(const char *text, Statement *statement, uint32_t next)
{
    Surroundings *around = &statement->around;
    uint32_t at = statement->offset + statement->length;
    around->end = opens_text(statement) ? next : after_line(text, at, next);
    if (statement->kind == STATEMENT_LABEL)
        at += (uint32_t)strspn(text + at, " \t") + 1;
    uint32_t end = opens_text(statement) ? at : MAXIMUM(around->end, at);
    while (end > at && isspace((unsigned char)text[end - 1]))
        end--;
    bool is_only_separators = at + strspn(text + at, " \t;") >= end;
    around->comment = at;
    around->comment_end = is_only_separators ? at : end;
}

void find_surroundings(Program *program)
{
    Statement *previous = NULL;
    for (uint32_t i = 0; i < program->statements.count; i++) {
        Statement *statement = &program->statements.items[i];
        if (statement->offset == NO_INDEX)
            continue;
        find_indent(program->text, statement);
        if (previous) {
            find_end(program->text, previous, statement->around.indent);
            statement->around.lead = previous->around.end;
        }
        previous = statement;
    }
    if (previous)
        find_end(program->text, previous, (uint32_t)program->text_size);
}
