/* Copies a body with its parameters' values in their places. */
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"

#include <stdio.h>
typedef struct {
    Assembler *as;
    const Macro *macro;
    Span rest;
    TextBuffer *out;
    NameIndex locals; /* under .altmacro: the number in the label that each LOCAL name stands for */
} Substitution;

static bool append_value(Substitution *state, Span name)
{
    uint32_t index = names_lookup(&state->macro->parameters_by_name, name);
    if (index != NO_INDEX) {
        const Parameter *parameter = &state->macro->parameters.items[index];
        buffer_append(state->out, span_is_empty(parameter->value) ? parameter->fallback : parameter->value);
        return true;
    }
    index = names_lookup(&state->locals, name);
    if (index == NO_INDEX)
        return false;
    char label[sizeof ".LLffffffff"];
    snprintf(label, sizeof label, ".LL%04x", index);
    buffer_append(state->out, span_of(label));
    return true;
}

/* Replaces the name that comes next, and the `sigil` before it; anything but a parameter stays as it is. */
static void replace_name(Substitution *state, const char *sigil)
{
    Span name = span_take_name(&state->rest);
    bool may_end_in_ampersand = *sigil == '&' || state->as->macros->is_alternate;
    state->rest.start += may_end_in_ampersand && span_peek(state->rest) == '&';
    if (!append_value(state, name))
        buffer_append(state->out, (Span){sigil, *sigil == '&' ? state->rest.start : name.end});
}

static void replace_escape(Substitution *state)
{
    Span *rest = &state->rest;
    const char *backslash = rest->start++;
    char c = span_peek(*rest);
    if (c != '(' && c != '@' && c != '&') {
        replace_name(state, backslash);
        return;
    }
    rest->start++;
    if (c == '@') {
        record_macro_count(state->as);
        buffer_append_number(state->out, state->as->macros->call_count);
    } else if (c == '&') {
        buffer_append(state->out, (Span){backslash, rest->start});
    } else {
        buffer_append(state->out, span_take_until(rest, ')'));
        if (span_is_empty(*rest))
            asm_error(state->as, NULL, "a '\\(' in the body has no ')'");
        else
            rest->start++;
    }
}

static void declare_locals(Substitution *state)
{
    Assembler *as = state->as;
    enum { SIZE_OF_ENTRY = 80 };
    state->rest.start += strlen("local ");
    for (Span name; name = span_take_name(&state->rest), !span_is_empty(name); span_take(&state->rest, ','))
        if (asm_may_store(as, SIZE_OF_ENTRY + span_length(name)))
            *names_enter(&state->locals, &as->scratch, name) = ++as->macros->local_count;
}

static void copy_plain(Substitution *state)
{
    const char *start = state->rest.start++;
    while (!state->as->macros->is_alternate && !span_is_empty(state->rest) && *state->rest.start != '\\' &&
           *state->rest.start != '&')
        state->rest.start++;
    buffer_append(state->out, (Span){start, state->rest.start});
}

void macro_substitute(Assembler *as, const Macro *macro)
{
    Substitution state = {as, macro, macro->body.text, .out = &as->macros->expansion};
    bool is_quoted = false;
    /* The expansion is charged when it is read. This covers a long body that expands to little. */
    asm_may_expand(as, span_length(macro->body.text) / 4);
    while (!span_is_empty(state.rest) && !as->statement.has_failed) {
        const char *at = state.rest.start;
        if (*at == '\\') {
            replace_escape(&state);
        } else if (*at == '&') {
            state.rest.start++;
            replace_name(&state, at);
        } else if (!as->macros->is_alternate || !char_starts_name(*at)) {
            is_quoted ^= *at == '"';
            copy_plain(&state);
        } else if (!is_quoted && span_starts_with(state.rest, "local ")) {
            declare_locals(&state);
        } else {
            replace_name(&state, at);
        }
        if (state.out->count > MAX_EXPANSION)
            asm_may_expand(as, state.out->count);
    }
    name_index_free(&state.locals);
}
