/* Lists the statements that are read, with their operands and the symbols that those name. */
#include "lexer/asm/record/record.h"

#include <stdlib.h>

#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"

static void classify(Statement *statement, const CurrentStatement *current)
{
    DirectiveKind kind = current->directive ? current->directive->kind
                         : current->opcode  ? DIRECTIVE_OTHER
                                            : DIRECTIVE_ASSIGNMENT;
    /* `.file "name"` only names the source. */
    if (kind == DIRECTIVE_FILE_NUMBER && current->operand_count < 2)
        kind = DIRECTIVE_ANNOTATION;
    statement->directive = (uint8_t)kind;
    statement->kind = current->opcode             ? STATEMENT_INSTRUCTION
                      : kind == DIRECTIVE_MACRO   ? STATEMENT_DEFINITION
                      : kind >= DIRECTIVE_CONTROL ? STATEMENT_CONTROL
                                                  : STATEMENT_DIRECTIVE;
}

static uint32_t head_length(const Statement *statement, const CurrentStatement *current)
{
    if (statement->directive != DIRECTIVE_LOC)
        return (uint32_t)span_length(current->name);
    for (uint32_t i = 0; i < current->operand_count; i++)
        if (current->operands[i].form == FORM_KEYWORD && span_spells(current->operands[i].text, "view"))
            return (uint32_t)(current->operands[i].text.start - current->name.start);
    return statement->length;
}

/* In `.set x,1` and `.size x,4`, the first operand only says which symbol is meant. */
static void take_symbol(Assembler *as, Statement *statement)
{
    const CurrentStatement *current = &as->statement;
    Span text = {statement->text, statement->text + statement->length}, name = span_take_name(&text);
    if (current->directive && statement->operand_count) {
        name = current->operands[0].text;
        statement->first_operand++;
        statement->operand_count--;
    }
    statement->symbol = span_copy(asm_arena(as), name);
    if (span_spells(name, "."))
        statement->directive = DIRECTIVE_ORG;
}

void record_statement(Assembler *as, Span text, bool is_label)
{
    Program *program = &as->image.program;
    if (!as->options->keep_statements || !asm_may_store(as, sizeof(Statement)))
        return;
    Site site = as->statement.site;
    Place place = emit_place(as);
    bool is_as_written = !site.origin && !program->is_preprocessed;
    /* Until record_finish, the section and the address are a fragment and an offset in it. */
    Statement statement = {.text = site.at,
                           .length = (uint32_t)span_length(span_trim(text)),
                           .offset = is_as_written ? (uint32_t)(site.at - program->text) : NO_INDEX,
                           .line = source_input_line(as, site),
                           .section = (int32_t)place.fragment,
                           .address = place.offset,
                           .first_operand = as->record->next_operand,
                           .operand_count = program->written_operands.count - as->record->next_operand,
                           .kind = STATEMENT_LABEL};
    as->record->next_operand = program->written_operands.count;
    if (!is_label) {
        classify(&statement, &as->statement);
        statement.head_length = head_length(&statement, &as->statement);
    }
    if (statement.directive == DIRECTIVE_ASSIGNMENT || statement.directive == DIRECTIVE_SIZE)
        take_symbol(as, &statement);
    VECTOR_PUSH(program->statements, statement);
}

void record_mention(Assembler *as, const char *name, Expr value)
{
    if (!as->options->keep_statements || !asm_may_store(as, sizeof(Mention) + sizeof(Expr)))
        return;
    VECTOR_PUSH(as->image.program.mentions, (Mention){.name = name});
    VECTOR_PUSH(as->record->mention_values, value);
}

void record_operand(Assembler *as, Expr value, Span text)
{
    Program *program = &as->image.program;
    WrittenOperand operand = {.first_mention = as->record->next_mention,
                              .mention_count = program->mentions.count - as->record->next_mention};
    const Directive *directive = as->statement.directive;
    bool is_plain_number = !operand.mention_count && directive &&
                           (directive->syntax == SYNTAX_DATA || directive->syntax == SYNTAX_WORDS);
    if (!as->options->keep_statements || is_plain_number || !asm_may_store(as, sizeof operand + sizeof value))
        return;
    if (as->statement.opcode) {
        operand.start = (uint32_t)(text.start - as->statement.name.start);
        operand.length = (uint32_t)span_length(text);
    }
    as->record->next_mention = program->mentions.count;
    VECTOR_PUSH(program->written_operands, operand);
    VECTOR_PUSH(as->record->operand_values, value);
}

static Statement *latest_statement(Assembler *as)
{
    Program *program = &as->image.program;
    return program->statements.count ? &program->statements.items[program->statements.count - 1] : NULL;
}

void record_late_operand(Assembler *as, Expr value)
{
    record_operand(as, value, (Span){0});
    as->record->next_operand = as->image.program.written_operands.count;
    Statement *statement = latest_statement(as);
    if (statement)
        statement->operand_count = as->record->next_operand - statement->first_operand;
}

void record_macro_count(Assembler *as)
{
    Statement *statement = latest_statement(as);
    if (statement)
        statement->reads_macro_count = true;
}

static Immediate final_value(Assembler *as, Expr expr)
{
    Value value = expr.kind <= EXPR_NODE ? expr_value(as, expr) : (Value){0};
    if (value.kind != VALUE_ADDRESS)
        return (Immediate){(int32_t)value.number, SECTION_CONSTANT, NO_INDEX};
    return (Immediate){(int32_t)value.number, (int32_t)value.base,
                       expr.kind == EXPR_SYMBOL ? as->symbols->all.items[expr.index].exported : NO_INDEX};
}

void record_finish(Assembler *as)
{
    Program *program = &as->image.program;
    for (uint32_t i = 0; i < program->statements.count; i++) {
        Statement *statement = &program->statements.items[i];
        const Fragment *fragment = &as->layout->fragments.items[statement->section];
        statement->section = fragment->section == NO_INDEX ? SECTION_CONSTANT : (int32_t)fragment->section;
        statement->address += fragment->address;
    }
    for (uint32_t i = 0; i < program->mentions.count; i++)
        program->mentions.items[i].value = final_value(as, as->record->mention_values.items[i]);
    for (uint32_t i = 0; i < program->written_operands.count; i++)
        program->written_operands.items[i].value = final_value(as, as->record->operand_values.items[i]);
    find_surroundings(program);
}

void record_free(Record *record)
{
    free(record->mention_values.items);
    free(record->operand_values.items);
}
