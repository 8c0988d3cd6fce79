/* Macros and repetitions: collects their bodies, and starts their expansions. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/macros/conditions.h"
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <stdlib.h>

static void macro_free(Macro *macro)
{
    free(macro->parameters.items);
    name_index_free(&macro->parameters_by_name);
    *macro = (Macro){0};
}

static Span keep_text(Arena *arena, Span text)
{
    const char *copy = span_copy(arena, text);
    return (Span){copy, copy + span_length(text)};
}

static OpenBody *open_body(Assembler *as, BodyKind kind)
{
    OpenBody *open = &as->macros->open;
    Site site = as->statement.site;
    open->kind = kind;
    open->depth = 1;
    open->site = site;
    open->is_void = as->statement.has_failed;
    open->text.count = 0;
    open->macro =
        (Macro){as->statement.directive->name,
                .body = {.file = as->sources->origins.items[site.origin].file, .first_line = site.line}};
    return open;
}

static void start_expansion(Assembler *as, const Macro *macro, OriginKind kind, Span text, uint64_t count)
{
    const MacroBody *body = &macro->body;
    if (as->statement.has_failed)
        return;
    source_push(as,
                (Origin){keep_text(asm_arena(as), text), body->file, macro->name, as->statement.site,
                         .first_line = body->first_line, .period = body->line_count, .kind = kind},
                count);
}

static void repeat_with(Assembler *as, Macro *macro, Span value)
{
    macro->parameters.items[0].value = value;
    macro_substitute(as, macro);
}

static void repeat_for_arguments(Assembler *as, Macro *macro, Span values)
{
    TextBuffer *value = &as->macros->arguments;
    do {
        value->count = 0;
        macro_take_argument(as, &values, value);
        repeat_with(as, macro, buffer_span(value));
        span_take(&values, ',');
    } while (!span_is_empty(values) && !as->statement.has_failed);
}

/* .irpc. As in GNU as, blanks count only between quotes, and a quote is dropped only at either end. */
static void repeat_for_characters(Assembler *as, Macro *macro, Span values)
{
    if (span_is_empty(values))
        repeat_with(as, macro, values);
    bool is_quoted = span_peek(values) == '"';
    for (values.start += is_quoted; !span_is_empty(values) && !as->statement.has_failed;) {
        Span character = {values.start, values.start + 1};
        values.start++;
        is_quoted ^= *character.start == '"';
        if (*character.start != '"' || !span_is_empty(values))
            repeat_with(as, macro, character);
        if (!is_quoted)
            span_skip_blanks(&values);
    }
}

static void close_body(Assembler *as)
{
    Macros *macros = as->macros;
    OpenBody *open = &macros->open;
    Macro *macro = &open->macro;
    VECTOR_PUSH(open->text, '\n');
    macro->body.line_count++;
    macro->body.text = buffer_span(&open->text);
    as->statement.site = open->site;
    as->statement.has_failed = open->is_void;
    macros->expansion.count = 0;
    if (open->is_void) {
        /* The opening directive had an error, so the body is dropped. */
    } else if (open->kind == BODY_MACRO) {
        asm_may_store(as, sizeof *macro + open->text.count);
        macro->body.text = keep_text(&as->scratch, macro->body.text);
        *names_enter(&macros->by_name, &as->scratch, span_of(macro->name)) = macros->all.count;
        VECTOR_PUSH(macros->all, *macro);
        *macro = (Macro){0};
    } else if (open->kind == BODY_REPT) {
        start_expansion(as, macro, ORIGIN_REPEAT, macro->body.text, open->count);
    } else {
        (open->kind == BODY_IRP ? repeat_for_arguments : repeat_for_characters)(as, macro, open->values);
        start_expansion(as, macro, ORIGIN_REPEAT, buffer_span(&macros->expansion), 1);
    }
    macro_free(macro);
}

/* Takes the labels from the front of a statement. */
static void skip_labels(Span *statement)
{
    for (;;) {
        span_skip_blanks(statement);
        Span rest = *statement;
        while (char_is_in_name(span_peek(rest)))
            rest.start++;
        if (!span_take(&rest, ':'))
            return;
        *statement = rest;
    }
}

/* Bodies nest: 1 if the statement opens another of this kind, -1 if it ends one, and otherwise 0. */
static int change_of_depth(Assembler *as, BodyKind kind, Span statement)
{
    const Directive *directive = find_directive(as, span_take_name(&statement));
    if (!directive)
        return 0;
    if (kind == BODY_MACRO)
        return (directive->kind == DIRECTIVE_MACRO) - !strcmp(directive->name, ".endm");
    return (directive->kind == DIRECTIVE_REPETITION) - !strcmp(directive->name, ".endr");
}

void body_add(Assembler *as, Span statement)
{
    OpenBody *open = &as->macros->open;
    MacroBody *body = &open->macro.body;
    statement = span_trim(statement);
    if (span_is_empty(statement))
        return;
    source_begin_statement(as, statement.start);
    Span unlabelled = statement;
    skip_labels(&unlabelled);
    open->depth += (uint32_t)change_of_depth(as, open->kind, unlabelled);
    if (!open->depth)
        statement.end = unlabelled.start;

    uint32_t line = as->statement.site.line, length_before = open->text.count;
    if (body->first_line + body->line_count >= line)
        VECTOR_PUSH(open->text, ';');
    for (; body->first_line + body->line_count < line; body->line_count++)
        VECTOR_PUSH(open->text, '\n');
    text_squeeze(&open->text, statement);
    if (asm_may_expand(as, open->text.count - length_before) && !open->depth)
        close_body(as);
}

static void name_macro(Assembler *as, Macro *macro, Span name)
{
    Span lower = lower_case(as, name);
    macro->name = keep_text(&as->scratch, lower).start;
    lower = span_of(macro->name);
    const Directive *directive = find_directive(as, span_spells(lower, "nop") ? span_of(".nop") : lower);
    if (span_is_empty(name))
        asm_error(as, as->statement.text.start, "expected the name of a macro");
    else if (names_lookup(&as->macros->by_name, lower) != NO_INDEX)
        asm_error(as, as->statement.text.start, "macro '%.*s' is already defined", QUOTED(name));
    else if (directive)
        asm_warning(as, as->statement.site,
                    "GNU as takes '%.*s' for the directive '%s', and never calls this macro", QUOTED(name),
                    directive->name);
}

/* `.macro NAME PARAMETERS`, or `NAME: .macro PARAMETERS`, where they may stand in parentheses. */
static void run_macro(Assembler *as, int unused)
{
    (void)unused;
    OpenBody *open = open_body(as, BODY_MACRO);
    Span text = keep_text(&as->scratch, squeezed_arguments(as)), name = as->statement.label;
    if (name.start) {
        uint32_t label = symbol_named(as, name);
        as->symbols->all.items[label].value = expr_constant(0);
        if (span_take(&text, '('))
            text = span_take_until(&text, ')');
    } else {
        name = span_take_name(&text);
        span_take(&text, ',');
    }
    name_macro(as, &open->macro, name);
    open->is_void = !macro_read_parameters(as, &open->macro, text);
}

static void run_rept(Assembler *as, int unused)
{
    (void)unused;
    int64_t count;
    if (operand_number(as, 0, 0, &count) && count < 0)
        asm_error(as, as->statement.operands[0].text.start, "the count is negative");
    open_body(as, BODY_REPT)->count = (uint64_t)count;
}

static void run_irp(Assembler *as, int kind)
{
    Span text = squeezed_arguments(as), name = span_take_name(&text);
    if (span_is_empty(name))
        asm_error(as, as->statement.text.start, "expected the name of a parameter");
    span_take(&text, ',');
    OpenBody *open = open_body(as, (BodyKind)kind);
    open->values = text;
    macro_add_parameter(as, &open->macro, (Parameter){.name = name});
}

void macro_call(Assembler *as, int unused)
{
    (void)unused;
    Macros *macros = as->macros;
    Macro *macro = &macros->all.items[as->statement.macro];
    if (!macro_bind_arguments(as, macro, squeezed_arguments(as)))
        return;
    macros->expansion.count = 0;
    macro_substitute(as, macro);
    macros->call_count++;
    start_expansion(as, macro, ORIGIN_MACRO, buffer_span(&macros->expansion), 1);
}

/* As in GNU as, within a repetition .exitm leaves only the repetition. */
static void run_exitm(Assembler *as, int unused)
{
    (void)unused;
    if (!as->sources->macro_depth) {
        asm_warning(as, as->statement.site, "there is no macro to leave; GNU as ignores this");
        return;
    }
    Frame *frame = source_innermost(as->sources);
    conditions_close(as, frame->conditions, NULL);
    frame->is_exited = true;
}

static void run_purgem(Assembler *as, int unused)
{
    (void)unused;
    Span text = as->statement.text, name;
    while (!span_is_empty(text) && text_take_symbol(as, &text, &name)) {
        uint32_t *entry = names_enter(&as->macros->by_name, &as->scratch, lower_case(as, name));
        if (*entry == NO_INDEX)
            asm_warning(as, source_site(as, name.start), "there is no macro '%.*s'", QUOTED(name));
        else
            macro_free(&as->macros->all.items[*entry]);
        *entry = NO_INDEX;
        span_take(&text, ',');
    }
}

static void run_stray_end(Assembler *as, int kind)
{
    asm_warning(as, as->statement.site, "there is no %s to end; GNU as ignores this",
                kind == BODY_MACRO ? "macro" : "repetition");
}

static void run_altmacro(Assembler *as, int is_alternate)
{
    as->macros->is_alternate = is_alternate;
}

void macros_free(Macros *macros)
{
    for (uint32_t i = 0; i < macros->all.count; i++)
        macro_free(&macros->all.items[i]);
    macro_free(&macros->open.macro);
    free(macros->all.items);
    name_index_free(&macros->by_name);
    free(macros->open.text.items);
    free(macros->call.items);
    free(macros->arguments.items);
    free(macros->expansion.items);
}

const Directive macro_directives[] = {
    {".macro", run_macro, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_MACRO},
    {".endm", run_stray_end, BODY_MACRO, SYNTAX_TEXT, 0, 0, DIRECTIVE_CONTROL},
    {".exitm .mexit", run_exitm, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_CONTROL},
    {".purgem", run_purgem, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_MACRO_SETTING},
    {".altmacro", run_altmacro, true, SYNTAX_LIST, 0, 0, DIRECTIVE_MACRO_SETTING},
    {".noaltmacro", run_altmacro, false, SYNTAX_LIST, 0, 0, DIRECTIVE_MACRO_SETTING},
    {".rept .rep", run_rept, 0, SYNTAX_BLOCK, 0, 1, DIRECTIVE_REPETITION},
    {".irp .irep", run_irp, BODY_IRP, SYNTAX_TEXT, 0, 0, DIRECTIVE_REPETITION},
    {".irpc .irepc", run_irp, BODY_IRPC, SYNTAX_TEXT, 0, 0, DIRECTIVE_REPETITION},
    {".endr", run_stray_end, BODY_REPT, SYNTAX_TEXT, 0, 0, DIRECTIVE_CONTROL},
    {0},
};
