/* The directives that give a message or end the assembly. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <inttypes.h>

static void run_message(Assembler *as, int severity)
{
    Span text = as->statement.text;
    bool has_text = !span_is_empty(text);
    if (has_text && !(text_take_string(as, &text) && text_expect_end(as, text)))
        return;
    const char *message = has_text ? as->string.items : as->statement.directive->name;
    if (severity == SEVERITY_ERROR)
        asm_error(as, NULL, "%s%s", message, has_text ? "" : " was reached");
    else
        asm_warning(as, as->statement.site, "%s%s", message, has_text ? "" : " was reached");
}

static void run_fail(Assembler *as, int first_warning)
{
    int64_t number;
    if (!operand_number(as, 0, 0, &number))
        return;
    if (number < first_warning)
        asm_error(as, NULL, ".fail %" PRId64 " was reached", number);
    else
        asm_warning(as, as->statement.site, ".fail %" PRId64 " was reached", number);
}

static void run_end(Assembler *as, int is_abort)
{
    if (is_abort)
        asm_refuse(as, as->statement.site, ".abort was reached");
    as->is_stopped = true;
}

const Directive diagnostic_directives[] = {
    {".error .err", run_message, SEVERITY_ERROR, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".warning", run_message, SEVERITY_WARNING, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".fail", run_fail, 500, SYNTAX_LIST, 0, 1, DIRECTIVE_OTHER},
    {".end", run_end, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".abort", run_end, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {0},
};
