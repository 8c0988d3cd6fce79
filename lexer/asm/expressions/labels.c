/* Labels, numeric labels and assignments. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"

static void note_label(Assembler *as, Span name)
{
    record_statement(as, name, true);
    as->layout->subsections.items[as->layout->choice.current].is_after_label = true;
}

void symbol_define_label(Assembler *as, Span name)
{
    note_label(as, name);
    symbol_define(as, name, BOUND_LABEL, emit_location(as));
    as->symbols->dollar_scope += !symbol_name_is_temporary(name);
    as->statement.label = name;
}

/* The table entry for `1b` (the latest label 1), `1f` (the next one) or `1$` (the one in this scope). */
static uint32_t *numeric_entry(Assembler *as, Span digits, char which)
{
    while (span_length(digits) > 1 && *digits.start == '0')
        digits.start++;
    as->string.count = 0;
    buffer_append(&as->string, digits);
    VECTOR_PUSH(as->string, which);
    if (which == '$')
        buffer_append_number(&as->string, as->symbols->dollar_scope);
    return names_enter(&as->symbols->numeric, &as->scratch, buffer_span(&as->string));
}

/* The entry for a label that may not be defined yet; a forward reference creates its symbol. */
static uint32_t *coming_label(Assembler *as, Span digits, char which)
{
    uint32_t *entry = numeric_entry(as, digits, which);
    if (*entry == NO_INDEX && !as->is_refused) {
        const char *name = arena_string(asm_arena(as), digits.start, span_length(digits) + (which == '$'));
        *entry = symbol_add(as, name, digits.start);
        as->symbols->all.items[*entry].is_numeric = true;
    }
    return entry;
}

void symbol_define_numeric(Assembler *as, Span label)
{
    bool has_dollar = label.end[-1] == '$';
    Span digits = {label.start, label.end - has_dollar};
    note_label(as, label);
    uint32_t *entry = coming_label(as, digits, has_dollar ? '$' : 'f');
    uint32_t index = *entry;
    AsmSymbol *symbol = &as->symbols->all.items[index];
    if (symbol->binding) {
        asm_error(as, label.start, "'%.*s' is already defined", QUOTED(label));
        return;
    }
    symbol->binding = BOUND_LABEL;
    symbol->value = emit_location(as);
    symbol->site = as->statement.site;
    if (!has_dollar) {
        *entry = NO_INDEX;
        *numeric_entry(as, digits, 'b') = index;
    }
}

Expr symbol_refer_numeric(Assembler *as, Span reference)
{
    Span digits = {reference.start, reference.end - 1};
    char which = *digits.end;
    if (as->statement.has_failed)
        return expr_constant(0);
    uint32_t index = *(which == 'b' ? numeric_entry : coming_label)(as, digits, which);
    if (index != NO_INDEX)
        return expr_symbol(as, index);
    asm_error(as, reference.start, "no label '%.*s:' comes before this", QUOTED(digits));
    return expr_constant(0);
}

void symbol_assign(Assembler *as, Span name, Binding binding, Expr value)
{
    if (value.kind >= EXPR_BIG)
        asm_error(as, name.start, "'%.*s' needs a value of at most 64 bits", QUOTED(name));
    if (as->statement.has_failed)
        return;
    if (span_spells(name, ".")) {
        emit_org(as, value, 0);
        return;
    }
    uint32_t index = symbol_define(as, name, binding, expr_to_definition(as, value));
    if (index != NO_INDEX && value.kind == EXPR_SYMBOL)
        as->symbols->all.items[index].alias_of = value.index;
}
