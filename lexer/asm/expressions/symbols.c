/* The symbol table. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/messages.h"

#include <stdlib.h>

/* A symbol also takes about 80 bytes in the table of names, and later a Symbol in the program. */
enum { SYMBOL_MEMORY = sizeof(AsmSymbol) + 80 + sizeof(Symbol) };

static Span unquoted(Span name)
{
    return *name.start == '"' ? (Span){name.start + 1, name.end - 1} : name;
}

uint32_t symbol_add(Assembler *as, const char *name, const char *at)
{
    asm_may_store(as, SYMBOL_MEMORY);
    VECTOR_PUSH(as->symbols->all, (AsmSymbol){name, .value.kind = EXPR_ABSENT, .site = source_site(as, at),
                                              .alias_of = NO_INDEX, .exported = NO_INDEX});
    return as->symbols->all.count - 1;
}

uint32_t symbol_named(Assembler *as, Span name)
{
    /* Past a limit, the rest of the statement must not take more memory. */
    Span key = as->is_refused ? span_of("") : unquoted(name);
    uint32_t index = names_lookup(&as->symbols->by_name, key);
    if (index == NO_INDEX) {
        const char *copy = span_copy(asm_arena(as), key);
        index = symbol_add(as, copy, name.start);
        name_index_add(&as->symbols->by_name, &as->symbols->name_entries, copy, index);
    }
    return index;
}

const AsmSymbol *symbol_defined(Assembler *as, Span name)
{
    uint32_t index = names_lookup(&as->symbols->by_name, unquoted(name));
    return index != NO_INDEX && as->symbols->all.items[index].binding ? &as->symbols->all.items[index] : NULL;
}

bool symbol_name_is_temporary(Span name)
{
    return span_length(name) >= 2 && name.start[0] == '.' && (name.start[1] == 'L' || name.start[1] == '.');
}

static bool may_define(const AsmSymbol *symbol, Binding binding, Expr value)
{
    if (symbol->binding == BOUND_VARIABLE)
        return binding <= BOUND_VARIABLE;
    if (symbol->binding == BOUND_COMMON)
        return binding <= BOUND_LABEL;
    bool is_same_label = binding == BOUND_LABEL && symbol->binding == BOUND_LABEL &&
                         symbol->value.index == value.index && symbol->value.number == value.number;
    return symbol->binding == BOUND_NOT || is_same_label;
}

uint32_t symbol_define(Assembler *as, Span name, Binding binding, Expr value)
{
    uint32_t index = symbol_named(as, name);
    AsmSymbol old = as->symbols->all.items[index];
    if (!may_define(&old, binding, value)) {
        if (old.site.at && !old.is_section)
            asm_error(as, name.start, "'%.*s' is already defined, on line %u", QUOTED(name),
                      source_input_line(as, old.site));
        asm_error(as, name.start, "'%.*s' is already defined", QUOTED(name));
        return NO_INDEX;
    }
    /* Expressions that were read before keep the old value, so the new one gets a symbol of its own. */
    if (old.binding == BOUND_VARIABLE && (old.references || old.is_weakly_named)) {
        as->symbols->all.items[index].is_superseded = true;
        index = symbol_add(as, old.name, name.start);
        *names_enter(&as->symbols->by_name, &as->symbols->name_entries, span_of(old.name)) = index;
        old.references = 0;
        old.is_weakly_named = false;
        as->symbols->all.items[index] = old;
    }
    AsmSymbol *symbol = &as->symbols->all.items[index];
    symbol->binding = (uint8_t)binding;
    symbol->value = value;
    symbol->site = source_site(as, name.start);
    symbol->alias_of = NO_INDEX;
    return index;
}

void symbols_forget_names(Symbols *symbols)
{
    name_index_free(&symbols->by_name);
    arena_free(&symbols->name_entries);
}

void symbols_free(Symbols *symbols)
{
    symbols_forget_names(symbols);
    name_index_free(&symbols->numeric);
    free(symbols->all.items);
    free(symbols->nodes.items);
    free(symbols->pending.items);
}
