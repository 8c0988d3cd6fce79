/* The .if family. */
#include "lexer/asm/macros/conditions.h"
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

static IfBlock *innermost(const Assembler *as)
{
    return as->conditions->open.count ? &as->conditions->open.items[as->conditions->open.count - 1] : NULL;
}

bool condition_is_skipping(const Assembler *as)
{
    return as->conditions->open.count && innermost(as)->is_skipping;
}

/* Takes or skips a branch. If its test had an error, all branches are skipped. */
static void decide(Assembler *as, IfBlock *condition, bool is_true)
{
    condition->is_skipping = condition->is_settled || as->statement.has_failed || !is_true;
    condition->is_settled |= as->statement.has_failed || is_true;
}

static void open_condition(Assembler *as, bool is_true)
{
    asm_may_store(as, sizeof(IfBlock));
    VECTOR_PUSH(as->conditions->open, (IfBlock){.site = as->statement.site});
    decide(as, innermost(as), is_true);
}

static bool compares_to_zero(Assembler *as, int comparison)
{
    int64_t number;
    return operand_number(as, 0, 0, &number) && number_apply((Operator)comparison, number, 0);
}

static void run_if(Assembler *as, int comparison)
{
    open_condition(as, compares_to_zero(as, comparison));
}

static void run_ifdef(Assembler *as, int wanted)
{
    Span text = as->statement.text, name;
    open_condition(as, text_take_symbol(as, &text, &name) && text_expect_end(as, text) &&
                           (symbol_defined(as, name) != NULL) == wanted);
}

static void run_ifb(Assembler *as, int wanted)
{
    open_condition(as, span_is_empty(as->statement.text) == wanted);
}

static void run_ifc(Assembler *as, int wanted)
{
    Span text = squeezed_arguments(as);
    Span first = span_trim(span_take_until(&text, ','));
    if (!span_take(&text, ','))
        asm_error(as, as->statement.text.end, "expected a comma and a second text");
    open_condition(as, span_equal(first, text) == wanted);
}

static bool are_equal_strings(Assembler *as, Span text)
{
    if (!text_take_string(as, &text))
        return false;
    const char *first = arena_string(&as->scratch, as->string.items, as->string.count);
    if (!span_take(&text, ','))
        asm_error(as, text.start, "expected a comma and a second string");
    return text_take_string(as, &text) && text_expect_end(as, text) && strcmp(first, as->string.items) == 0;
}

static void run_ifeqs(Assembler *as, int wanted)
{
    open_condition(as, are_equal_strings(as, as->statement.text) == wanted);
}

/* The condition that a further branch belongs to; null after an error. */
static IfBlock *continued_condition(Assembler *as)
{
    IfBlock *condition = innermost(as);
    if (condition && !condition->has_else)
        return condition;
    asm_error(as, NULL, "'%s' %s", as->statement.directive->name,
              condition ? "after '.else'" : "without '.if'");
    return NULL;
}

static void run_elseif(Assembler *as, int comparison)
{
    IfBlock *condition = continued_condition(as);
    if (condition)
        decide(as, condition, !condition->is_settled && compares_to_zero(as, comparison));
}

static void run_else(Assembler *as, int unused)
{
    (void)unused;
    IfBlock *condition = continued_condition(as);
    if (!condition)
        return;
    decide(as, condition, true);
    condition->has_else = true;
}

static void run_endif(Assembler *as, int unused)
{
    (void)unused;
    if (as->conditions->open.count)
        as->conditions->open.count--;
    else
        asm_error(as, NULL, "'.endif' without '.if'");
}

bool condition_skips(Assembler *as, Span statement)
{
    span_skip_blanks(&statement);
    const Directive *directive = find_directive(as, span_take_name(&statement));
    if (!directive || span_take(&statement, ':') || span_take(&statement, '='))
        return true;
    if (directive->kind == DIRECTIVE_IF) {
        as->conditions->skipped_depth++;
        return true;
    }
    if (directive->kind != DIRECTIVE_ELSE && directive->kind != DIRECTIVE_ENDIF)
        return true;
    if (as->conditions->skipped_depth) {
        as->conditions->skipped_depth -= directive->kind == DIRECTIVE_ENDIF;
        return true;
    }
    return directive->run == run_elseif && innermost(as)->is_settled && !innermost(as)->has_else;
}

void conditions_close(Assembler *as, uint32_t count, const char *ending)
{
    if (as->conditions->open.count <= count)
        return;
    if (ending)
        asm_refuse(as, innermost(as)->site, "the %s ends with no '.endif' for this", ending);
    as->conditions->open.count = count;
}

const Directive condition_directives[] = {
    {".endif", run_endif, 0, SYNTAX_BLOCK, 0, 0, DIRECTIVE_ENDIF},
    {".else", run_else, 0, SYNTAX_BLOCK, 0, 0, DIRECTIVE_ELSE},
    {".if", run_if, OPERATOR_UNEQUAL, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".elseif", run_elseif, OPERATOR_UNEQUAL, SYNTAX_BLOCK, 1, 1, DIRECTIVE_ELSE},
    {".ifne", run_if, OPERATOR_UNEQUAL, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".ifeq", run_if, OPERATOR_EQUAL, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".iflt", run_if, OPERATOR_LESS, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".ifle", run_if, OPERATOR_AT_MOST, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".ifgt", run_if, OPERATOR_GREATER, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".ifge", run_if, OPERATOR_AT_LEAST, SYNTAX_BLOCK, 1, 1, DIRECTIVE_IF},
    {".ifdef", run_ifdef, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifndef .ifnotdef", run_ifdef, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifb", run_ifb, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifnb", run_ifb, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifc", run_ifc, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifnc", run_ifc, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifeqs", run_ifeqs, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".ifnes", run_ifeqs, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_IF},
    {".elsec", run_else, 0, SYNTAX_BLOCK, 0, 0, DIRECTIVE_ELSE},
    {".endc", run_endif, 0, SYNTAX_BLOCK, 0, 0, DIRECTIVE_ENDIF},
    {0},
};
