/* Splits a macro's parameters and arguments. The text has been squeezed, so any space separates. */
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"

Span squeezed_arguments(Assembler *as)
{
    TextBuffer *call = &as->macros->call;
    call->count = 0;
    text_squeeze(call, (Span){as->statement.name.start, as->statement.text.end});
    Span text = buffer_span(call);
    span_take_name(&text);
    return span_trim(text);
}

/* "text", in which "" is a quote; a backslash and what follows it are left as they are. */
static void take_quoted(const Assembler *as, Span *text, TextBuffer *value)
{
    for (text->start++; !span_is_empty(*text);) {
        char c = *text->start++;
        bool has_next = !span_is_empty(*text);
        if (c == '"' && span_peek(*text) != '"')
            return;
        if (c == '\\' && has_next)
            VECTOR_PUSH(*value, c);
        if (has_next && (c == '"' || c == '\\' || (c == '!' && as->macros->is_alternate)))
            c = *text->start++;
        VECTOR_PUSH(*value, c);
    }
}

/* <text>, in which '!' takes the meaning from the next character. */
static void take_bracketed(Span *text, TextBuffer *value)
{
    text->start++;
    for (uint32_t depth = 1; !span_is_empty(*text);) {
        char c = *text->start++;
        depth += (uint32_t)((c == '<') - (c == '>'));
        if (!depth)
            return;
        if (c == '!' && !span_is_empty(*text))
            c = *text->start++;
        VECTOR_PUSH(*value, c);
    }
}

/* Up to a comma, or a space that is not in brackets; under .altmacro, also up to a '<'. */
static Span take_bare(Span *text, bool stops_at_bracket)
{
    const char *start = text->start;
    for (uint32_t depth = 0; !span_is_empty(*text); text->start++) {
        char c = *text->start;
        if (c == ',' || (c == ' ' && !depth) || (c == '<' && stops_at_bracket))
            break;
        depth += c == '(' || c == '[';
        depth -= depth && (c == ')' || c == ']');
        if (c == '"') {
            text->start++;
            if (span_take_until(text, '"').end == text->end)
                break;
        }
    }
    return (Span){start, text->start};
}

void macro_take_argument(Assembler *as, Span *text, TextBuffer *value)
{
    bool is_alternate = as->macros->is_alternate;
    span_skip_blanks(text);
    char first = span_peek(*text);
    int64_t number;
    if (first == '%' && is_alternate) {
        text->start++;
        if (as->parse_number(as, take_bare(text, false), &number))
            buffer_append_number(value, number);
    } else if (first == '"' || (first == '<' && is_alternate)) {
        Span quote = span_of(first == '"' && is_alternate ? "\"" : "");
        buffer_append(value, quote);
        for (char c; (c = span_peek(*text)) == '"' || (c == '<' && is_alternate);)
            c == '"' ? take_quoted(as, text, value) : take_bracketed(text, value);
        buffer_append(value, quote);
    } else {
        buffer_append(value, take_bare(text, is_alternate));
    }
}

/* The value of the next argument, kept until the assembler is done. */
static Span take_value(Assembler *as, Span *text)
{
    char first = span_peek(*text);
    if (first != '"' && !as->macros->is_alternate)
        return take_bare(text, false);
    TextBuffer *value = &as->macros->arguments;
    value->count = 0;
    macro_take_argument(as, text, value);
    asm_may_store(as, value->count + sizeof(max_align_t));
    const char *copy = arena_string(&as->scratch, value->items, value->count);
    return (Span){copy, copy + value->count};
}

void macro_add_parameter(Assembler *as, Macro *macro, Parameter parameter)
{
    asm_may_store(as, 8 * sizeof parameter);
    uint32_t *entry = names_enter(&macro->parameters_by_name, &as->scratch, parameter.name);
    if (*entry != NO_INDEX)
        asm_error(as, NULL, "there are two parameters named '%.*s'", QUOTED(parameter.name));
    *entry = macro->parameters.count;
    VECTOR_PUSH(macro->parameters, parameter);
}

bool macro_read_parameters(Assembler *as, Macro *macro, Span text)
{
    for (bool is_last = false; !span_is_empty(text) && !as->statement.has_failed; span_take(&text, ',')) {
        Parameter parameter = {.name = span_take_name(&text)};
        if (is_last)
            asm_error(as, NULL, "a ':vararg' parameter must be the last");
        if (span_is_empty(parameter.name))
            asm_error(as, NULL, "expected the name of a parameter, found '%.*s'", QUOTED(text));
        if (span_take(&text, ':')) {
            Span qualifier = span_take_name(&text);
            parameter.is_required = span_equal(qualifier, span_of("req"));
            is_last = parameter.is_vararg = span_equal(qualifier, span_of("vararg"));
            if (!parameter.is_required && !parameter.is_vararg)
                asm_error(as, NULL, "expected 'req' or 'vararg' after '%.*s:'", QUOTED(parameter.name));
        }
        if (span_take(&text, '='))
            parameter.fallback = take_value(as, &text);
        macro_add_parameter(as, macro, parameter);
    }
    return !as->statement.has_failed;
}

/* Whether an '=' comes before anything that ends a name. */
static bool is_keyword_argument(const Assembler *as, Span text)
{
    while (!span_is_empty(text) && !strchr(" ,\";()=", *text.start))
        text.start++;
    return span_peek(text) == '=' && !as->macros->is_alternate;
}

/* The parameter that a keyword argument names; null after an error. */
static Parameter *take_keyword(Assembler *as, Macro *macro, Span *text)
{
    Span argument = *text, name = span_take_name(text);
    uint32_t index = names_lookup(&macro->parameters_by_name, name);
    if (!span_take(text, '='))
        asm_error(as, NULL, "an argument with '=' in it needs quotes: '%.*s'", QUOTED(argument));
    else if (index == NO_INDEX)
        asm_error(as, NULL, "macro '%.60s' has no parameter '%.*s'", macro->name, QUOTED(name));
    return as->statement.has_failed ? NULL : &macro->parameters.items[index];
}

bool macro_bind_arguments(Assembler *as, Macro *macro, Span text)
{
    uint32_t count = macro->parameters.count, position = 0;
    bool has_keyword = false;
    asm_may_expand(as, count);
    for (uint32_t i = 0; i < count; i++)
        macro->parameters.items[i].value = (Span){0};
    for (; !span_is_empty(text) && !as->statement.has_failed; span_take(&text, ',')) {
        if (is_keyword_argument(as, text)) {
            has_keyword = true;
            Parameter *parameter = take_keyword(as, macro, &text);
            if (parameter)
                parameter->value = take_value(as, &text);
        } else if (has_keyword) {
            asm_error(as, NULL, "an argument without a keyword cannot follow one with a keyword");
        } else if (position == count) {
            asm_error(as, NULL, "too many arguments for macro '%.60s', which takes %u", macro->name, count);
        } else {
            Parameter *parameter = &macro->parameters.items[position++];
            parameter->value = parameter->is_vararg ? span_take_line(&text) : take_value(as, &text);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const Parameter *parameter = &macro->parameters.items[i];
        if (parameter->is_required && span_is_empty(parameter->value))
            asm_error(as, NULL, "macro '%.60s' needs a value for '%.*s'", macro->name,
                      QUOTED(parameter->name));
    }
    return !as->statement.has_failed;
}
