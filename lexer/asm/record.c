/* Lists the statements that are read, for a reader of the program that rewrites its text. */
#include "lexer/asm/assembler.h"

static bool is_among(const Directive *directive, const Directive *group)
{
    while (group->name && group != directive)
        group++;
    return group->name;
}

static StatementKind kind_of(const CurrentStatement *statement)
{
    const Directive *directive = statement->directive;
    if (!directive)
        return statement->opcode ? STATEMENT_INSTRUCTION : STATEMENT_DIRECTIVE;
    if (strcmp(directive->name, ".macro") == 0)
        return STATEMENT_DEFINITION;
    bool is_control = directive->run == macro_call || strcmp(directive->name, ".include") == 0 ||
                      is_among(directive, macro_directives) || is_among(directive, condition_directives);
    return is_control ? STATEMENT_CONTROL : STATEMENT_DIRECTIVE;
}

/* Until the layout is done, its section and address are a fragment and an offset. */
void record_statement(Assembler *as, Span text, bool is_label)
{
    Program *program = &as->image.program;
    if (!as->options->keep_statements || !asm_may_store(as, sizeof(Statement)))
        return;
    Site site = as->statement.site;
    Place place = emit_place(as);
    bool is_as_written = !site.origin && !program->is_preprocessed;
    VECTOR_PUSH(program->statements,
                (Statement){site.at, (uint32_t)span_length(span_trim(text)),
                            is_as_written ? (uint32_t)(site.at - program->text) : NO_INDEX,
                            (int32_t)place.fragment, place.offset,
                            is_label ? STATEMENT_LABEL : (uint8_t)kind_of(&as->statement)});
}

void record_addresses(Assembler *as)
{
    for (uint32_t i = 0; i < as->image.program.statements.count; i++) {
        Statement *statement = &as->image.program.statements.items[i];
        const Fragment *fragment = &as->layout.fragments.items[statement->section];
        statement->section = fragment->section == NO_INDEX ? SECTION_CONSTANT : (int32_t)fragment->section;
        statement->address += fragment->address;
    }
}
