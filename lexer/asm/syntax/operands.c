/* What a directive needs to read its operands. */
#include "lexer/asm/syntax/operands.h"
#include "lexer/asm/messages.h"

bool operand_number(Assembler *as, uint32_t index, int64_t fallback, int64_t *number)
{
    const Operand *operand = &as->statement.operands[index];
    *number = fallback;
    if (index >= as->statement.operand_count || span_is_empty(operand->text) ||
        expr_is_known(as, operand->value, number))
        return true;
    asm_error(as, operand->text.start, "'%.*s' must be a number that is known here", QUOTED(operand->text));
    return false;
}

bool text_take_symbol(Assembler *as, Span *text, Span *name)
{
    const char *start = text->start;
    as->string.count = 0;
    if (!span_take_string(text, &as->string))
        span_take_name(text);
    *name = (Span){start, text->start};
    span_skip_blanks(text);
    if (span_is_empty(*name))
        asm_error(as, start, "expected the name of a symbol");
    return !as->statement.has_failed;
}

bool operand_name(Assembler *as, uint32_t index, Span *name)
{
    Span text = as->statement.operands[index].text;
    return text_take_symbol(as, &text, name) && text_expect_end(as, text);
}

bool text_take_string(Assembler *as, Span *text)
{
    as->string.count = 0;
    span_skip_blanks(text);
    if (!span_take_string(text, &as->string)) {
        asm_error(as, text->start,
                  span_peek(*text) == '"' ? "the string does not end on this line" : "expected a \"string\"");
        return false;
    }
    VECTOR_PUSH(as->string, 0);
    as->string.count--;
    span_skip_blanks(text);
    return true;
}

bool text_expect_end(Assembler *as, Span text)
{
    text = span_trim(text);
    if (!span_is_empty(text))
        asm_error(as, text.start, "unexpected '%.*s'", QUOTED(text));
    return span_is_empty(text);
}

Span lower_case(Assembler *as, Span name)
{
    const char *at = name.start;
    while (at < name.end && *at == char_to_lower(*at))
        at++;
    if (at == name.end)
        return name;
    as->string.count = 0;
    for (at = name.start; at < name.end; at++)
        VECTOR_PUSH(as->string, char_to_lower(*at));
    return buffer_span(&as->string);
}

const Directive *find_directive(Assembler *as, Span name)
{
    uint32_t keyword = names_lookup(&as->keywords, lower_case(as, name));
    return keyword >= OPCODE_COUNT && keyword != NO_INDEX ? &as->directives.items[keyword - OPCODE_COUNT]
                                                          : NULL;
}
