/* The emitter keeps labels and directives in their block while the instructions move around them. That is
 * right only for the kinds that are listed here. */
#include "optimize/legality/rules.h"

static bool may_stand_among_code(const Statement *statement)
{
    if (statement->kind != STATEMENT_DIRECTIVE)
        return true;
    switch (statement->directive) {
    case DIRECTIVE_ALIGNMENT:
    case DIRECTIVE_SECTION:
    case DIRECTIVE_ASSIGNMENT:
    case DIRECTIVE_SIZE:
    case DIRECTIVE_LOC:
    case DIRECTIVE_FILE_NUMBER:
    case DIRECTIVE_ANNOTATION:
        return true;
    default:
        return false;
    }
}

static bool is_global_entry(const Program *program, const Statement *statement)
{
    const Symbol *label = program_label_at(program, statement->section, statement->address);
    return label && label->is_global;
}

/* `expected` is where the statement should lie, or NO_INDEX after an alignment. */
static const char *fault_of(const Program *program, uint32_t function, const Statement *statement,
                            uint32_t expected)
{
    bool is_here = statement->section == program->functions.items[function].section;
    if (statement->kind == STATEMENT_INSTRUCTION &&
        (!is_here || program_function_at(program, statement->section, statement->address) != function))
        return "other code lies within its text";
    if (!is_here)
        return NULL;
    if (statement->directive == DIRECTIVE_DATA || (expected != NO_INDEX && statement->address != expected))
        return "data lies between its instructions";
    if (expected == NO_INDEX && is_global_entry(program, statement))
        return "a global label in it must keep its alignment";
    return may_stand_among_code(statement) ? NULL : "it holds a directive that must stay at its address";
}

void check_function_text(ObstacleSearch *search, const StatementIndex *index, uint32_t function)
{
    const Program *program = index->program;
    const Function *code = &program->functions.items[function];
    StatementRange range = index->ranges[function];
    if (range.first == NO_INDEX || index->statement_of[code->first] != range.first) {
        search->line = range.first == NO_INDEX ? program->instructions.items[code->first].line
                                               : index->statements[range.first].line;
        pin_function(search, function,
                     "it starts with padding or data, or a part of it is written out of line");
        return;
    }
    uint32_t expected = code->address;
    for (const Statement *at = &index->statements[range.first]; at <= &index->statements[range.last]; at++) {
        if (at->directive == DIRECTIVE_DATA && at->section == code->section &&
            is_in_jump_table(search, (Immediate){(int32_t)at->address - 4, at->section, NO_INDEX})) {
            expected = at->address;
            continue;
        }
        const char *fault = fault_of(program, function, at, expected);
        if (fault) {
            search->line = at->line;
            pin_function(search, function, fault);
            return;
        }
        if (at->section == code->section)
            expected = at->directive == DIRECTIVE_ALIGNMENT
                           ? NO_INDEX
                           : at->address + (at->kind == STATEMENT_INSTRUCTION ? 4 : 0);
    }
}
