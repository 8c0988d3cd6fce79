/* Copies statements and their comments. */
#include "optimize/emit/emitter.h"

#include <ctype.h>

uint32_t missing_dollar(const Program *program, const Statement *statement)
{
    if (statement->kind != STATEMENT_INSTRUCTION || statement->operand_count != 1)
        return NO_INDEX;
    uint32_t index = program_instruction_in(program, statement->section, statement->address);
    uint32_t start = program->written_operands.items[statement->first_operand].start;
    return index != NO_INDEX && instruction_is(&program->instructions.items[index], OP_NOP) &&
                   isdigit((unsigned char)statement->text[start])
               ? start
               : NO_INDEX;
}

void emit_copy(Emitter *emitter, uint32_t start, uint32_t end)
{
    fwrite(emitter->program->text + start, 1, end - start, emitter->out);
}

void emit_lead(Emitter *emitter, uint32_t statement)
{
    const Surroundings *around = &emitter->index->statements[statement].around;
    if (emitter->has_lead_out[statement] || around->lead == around->indent)
        return;
    emitter->has_lead_out[statement] = true;
    emit_copy(emitter, around->lead, around->indent);
    if (!around->starts_line)
        fputs(emitter->newline, emitter->out);
}

void emit_indent(Emitter *emitter, uint32_t statement)
{
    const Statement *written = &emitter->index->statements[statement];
    if (written->around.starts_line)
        emit_copy(emitter, written->around.indent, written->offset);
    else if (written->kind != STATEMENT_LABEL)
        fputc('\t', emitter->out);
}

void emit_line(Emitter *emitter, uint32_t statement, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_indent(emitter, statement);
    vfprintf(emitter->out, format, arguments);
    fputs(emitter->newline, emitter->out);
    va_end(arguments);
}

void emit_comment(Emitter *emitter, uint32_t statement)
{
    const Surroundings *around = &emitter->index->statements[statement].around;
    emit_copy(emitter, around->comment, around->comment_end);
}

void emit_statement(Emitter *emitter, uint32_t index)
{
    const Statement *statement = &emitter->index->statements[index];
    emit_lead(emitter, index);
    if (statement->kind == STATEMENT_CONTROL && statement->directive != DIRECTIVE_MACRO_SETTING)
        return;
    emit_indent(emitter, index);
    uint32_t dollar = missing_dollar(emitter->program, statement);
    if (dollar != NO_INDEX)
        fprintf(emitter->out, "%.*s$%.*s", (int)dollar, statement->text, (int)(statement->length - dollar),
                statement->text + dollar);
    else if (statement->kind != STATEMENT_DEFINITION)
        fwrite(statement->text, 1, statement->length, emitter->out);
    else if (statement->offset != NO_INDEX)
        emit_copy(emitter, statement->offset, statement->around.end);
    else
        emitter->has_failed = true; /* the body of a macro that an expansion defines is not kept */
    if (statement->kind == STATEMENT_LABEL)
        fputc(':', emitter->out);
    emit_comment(emitter, index);
    fputs(emitter->newline, emitter->out);
}
