/* Defines symbols and labels, and the directives that describe them. */
#include "lexer/asm/assembler.h"

/* A symbol also takes up entries in the table of names, and later one in the program. */
enum { SYMBOL_MEMORY = sizeof(AsmSymbol) + 4 * sizeof(NameEntry) + sizeof(Symbol) };

static Span unquoted(Span name)
{
    return *name.start == '"' ? (Span){name.start + 1, name.end - 1} : name;
}

static uint32_t add_symbol(Assembler *as, const char *name, const char *at)
{
    asm_may_store(as, SYMBOL_MEMORY);
    VECTOR_PUSH(as->symbols.all, (AsmSymbol){name, .value.kind = EXPR_ABSENT, .site = source_site(as, at),
                                             .alias_of = NO_INDEX, .exported = NO_INDEX});
    return as->symbols.all.count - 1;
}

static NameEntry *enter(Assembler *as, Span name)
{
    /* Past a limit, the rest of the statement must not take more memory. */
    NameEntry *entry =
        names_enter(&as->symbols.by_name, asm_arena(as), as->is_refused ? span_of("") : unquoted(name));
    if (entry->index == NO_INDEX)
        entry->index = add_symbol(as, entry->name, name.start);
    return entry;
}

uint32_t symbol_named(Assembler *as, Span name)
{
    return enter(as, name)->index;
}

const AsmSymbol *symbol_defined(Assembler *as, Span name)
{
    uint32_t index = names_lookup(&as->symbols.by_name, unquoted(name));
    return index != NO_INDEX && as->symbols.all.items[index].binding ? &as->symbols.all.items[index] : NULL;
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
    NameEntry *entry = enter(as, name);
    AsmSymbol old = as->symbols.all.items[entry->index];
    if (!may_define(&old, binding, value)) {
        if (old.site.at && !old.is_section)
            asm_error(as, name.start, "'%.*s' is already defined, on line %u", QUOTED(name),
                      source_input_line(as, old.site));
        asm_error(as, name.start, "'%.*s' is already defined", QUOTED(name));
        return NO_INDEX;
    }
    if (old.binding == BOUND_VARIABLE && old.references) {
        as->symbols.all.items[entry->index].is_superseded = true;
        entry->index = add_symbol(as, old.name, name.start);
        old.references = 0;
        as->symbols.all.items[entry->index] = old;
    }
    AsmSymbol *symbol = &as->symbols.all.items[entry->index];
    symbol->binding = (uint8_t)binding;
    symbol->value = value;
    symbol->site = source_site(as, name.start);
    symbol->alias_of = NO_INDEX;
    symbol->common_alignment = 0;
    return entry->index;
}

static void note_label(Assembler *as, Span name)
{
    record_statement(as, name, true);
    as->layout.subsections.items[as->layout.choice.current].is_after_label = true;
}

void symbol_define_label(Assembler *as, Span name)
{
    note_label(as, name);
    symbol_define(as, name, BOUND_LABEL, emit_location(as));
    as->symbols.dollar_scope += !symbol_name_is_temporary(name);
    as->statement.label = name;
}

/* The entry for a numeric label: 'b' for the last of its number, 'f' for the next, '$' for this scope's. */
static NameEntry *numeric_entry(Assembler *as, Span digits, char which)
{
    while (span_length(digits) > 1 && *digits.start == '0')
        digits.start++;
    as->string.count = 0;
    buffer_append(&as->string, digits);
    VECTOR_PUSH(as->string, which);
    if (which == '$')
        buffer_append_number(&as->string, as->symbols.dollar_scope);
    return names_enter(&as->symbols.numeric, &as->scratch, buffer_span(&as->string));
}

/* The label that the next definition will give its place. */
static NameEntry *coming_label(Assembler *as, Span digits, char which)
{
    NameEntry *entry = numeric_entry(as, digits, which);
    if (entry->index == NO_INDEX && !as->is_refused) {
        const char *name = arena_string(asm_arena(as), digits.start, span_length(digits) + (which == '$'));
        entry->index = add_symbol(as, name, digits.start);
        as->symbols.all.items[entry->index].is_numeric = true;
    }
    return entry;
}

void symbol_define_numeric(Assembler *as, Span label)
{
    bool has_dollar = label.end[-1] == '$';
    Span digits = {label.start, label.end - has_dollar};
    note_label(as, label);
    NameEntry *entry = coming_label(as, digits, has_dollar ? '$' : 'f');
    uint32_t index = entry->index;
    AsmSymbol *symbol = &as->symbols.all.items[index];
    if (symbol->binding) {
        asm_error(as, label.start, "'%.*s' is already defined", QUOTED(label));
        return;
    }
    symbol->binding = BOUND_LABEL;
    symbol->value = emit_location(as);
    symbol->site = as->statement.site;
    if (!has_dollar) {
        entry->index = NO_INDEX;
        numeric_entry(as, digits, 'b')->index = index;
    }
}

Expr symbol_refer_numeric(Assembler *as, Span reference)
{
    Span digits = {reference.start, reference.end - 1};
    char which = *digits.end;
    if (as->statement.has_failed)
        return expr_constant(0);
    uint32_t index = (which == 'b' ? numeric_entry : coming_label)(as, digits, which)->index;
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
        as->symbols.all.items[index].alias_of = value.index;
}

static void run_set(Assembler *as, int binding)
{
    Span name;
    if (operand_name(as, 0, &name))
        symbol_assign(as, name, (Binding)binding, as->statement.operands[1].value);
}

/* The second symbol becomes weak if the file reaches it only through such aliases. */
static void run_weakref(Assembler *as, int binding)
{
    run_set(as, binding);
    Expr target = as->statement.operands[1].value;
    if (target.kind == EXPR_SYMBOL)
        as->symbols.all.items[target.index].weak_references++;
}

typedef enum { SCOPE_UNCHANGED, SCOPE_GLOBAL, SCOPE_WEAK, SCOPE_LOCAL } Scope;

static AsmSymbol *take_symbol(Assembler *as, Span *text)
{
    Span name;
    if (!text_take_symbol(as, text, &name))
        return NULL;
    uint32_t index = symbol_named(as, name);
    return &as->symbols.all.items[index];
}

static void run_scope(Assembler *as, int scope)
{
    Span text = as->statement.text;
    do {
        AsmSymbol *symbol = take_symbol(as, &text);
        if (!symbol)
            return;
        if (scope != SCOPE_UNCHANGED) {
            symbol->is_global = scope != SCOPE_LOCAL;
            symbol->is_weak = scope == SCOPE_WEAK || (symbol->is_weak && symbol->is_global);
            symbol->is_local = scope == SCOPE_LOCAL;
        }
    } while (span_take(&text, ',') && !span_is_empty(text));
    text_expect_end(as, text);
}

static void run_type(Assembler *as, int unused)
{
    static const struct {
        const char *spellings[3];
        SymbolType type;
    } types[] = {
        {{"function", "STT_FUNC", "2"}, SYMBOL_FUNCTION},
        {{"gnu_indirect_function", "STT_GNU_IFUNC", "10"}, SYMBOL_FUNCTION},
        {{"object", "STT_OBJECT", "1"}, SYMBOL_OBJECT},
        {{"tls_object", "STT_TLS", "6"}, SYMBOL_OBJECT},
        {{"common", "STT_COMMON", "5"}, SYMBOL_OBJECT},
        {{"gnu_unique_object", "STT_OBJECT", "1"}, SYMBOL_OBJECT},
        {{"notype", "STT_NOTYPE", "0"}, SYMBOL_PLAIN},
    };
    (void)unused;
    Span text = as->statement.text;
    AsmSymbol *symbol = take_symbol(as, &text);
    if (!symbol)
        return;
    span_take(&text, ',');
    if (!span_take(&text, '@') && !span_take(&text, '%') && span_take(&text, '"'))
        text = span_take_until(&text, '"');
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (size_t j = 0; j < COUNT_OF(types[i].spellings); j++) {
            if (span_spells(text, types[i].spellings[j])) {
                symbol->type = (uint8_t)types[i].type;
                return;
            }
        }
    }
    asm_error(as, text.start, "expected a symbol type such as @function or @object");
}

static void run_size(Assembler *as, int unused)
{
    (void)unused;
    Span name;
    const Operand *size = &as->statement.operands[1];
    if (operand_name(as, 0, &name))
        emit_fixup(as, (Fixup){size->value, source_site(as, size->text.start), emit_place(as),
                               symbol_named(as, name), .kind = FIXUP_SIZE});
}

/* The symbol goes after all else in .bss, as it does in GNU as. */
static void reserve_zeros(Assembler *as, Span name, int64_t size, int64_t alignment)
{
    uint32_t subsection = section_visit(as, BSS_SECTION, 1);
    emit_alignment(as, (uint32_t)alignment, (Pattern){0}, 0);
    uint32_t index = symbol_define(as, name, BOUND_LABEL, emit_location(as));
    emit_pattern(as, (Pattern){0, 1}, (uint64_t)size);
    section_select(as, subsection);
    if (index != NO_INDEX) {
        as->symbols.all.items[index].type = SYMBOL_OBJECT;
        as->symbols.all.items[index].size = (uint32_t)size;
    }
}

/* Without an alignment it gets the least power of 2 that holds it, up to 16. The first size given stays. */
static void define_common(Assembler *as, Span name, uint32_t size, uint32_t alignment)
{
    uint32_t index = symbol_define(as, name, BOUND_COMMON, (Expr){.kind = EXPR_ABSENT});
    if (index == NO_INDEX)
        return;
    AsmSymbol *symbol = &as->symbols.all.items[index];
    symbol->type = SYMBOL_OBJECT;
    if (!symbol->size)
        symbol->size = size;
    symbol->common_alignment = alignment ? alignment : 1;
    while (!alignment && symbol->common_alignment < MINIMUM(symbol->size, 16))
        symbol->common_alignment *= 2;
}

static void run_common(Assembler *as, int scope)
{
    Span name;
    int64_t size, alignment;
    if (!operand_name(as, 0, &name) || !operand_number(as, 1, 0, &size))
        return;
    int64_t natural = scope != SCOPE_LOCAL ? 0 : size < 2 ? 1 : size < 4 ? 2 : size < 8 ? 4 : 8;
    if (!operand_number(as, 2, natural, &alignment))
        return;
    uint32_t index = symbol_named(as, name);
    if (size < 0)
        asm_warning(as, as->statement.site, "the size is negative; GNU as ignores this");
    else if (scope != SCOPE_LOCAL && !as->symbols.all.items[index].is_local)
        define_common(as, name, (uint32_t)size, (uint32_t)alignment);
    else if (alignment < 0 || alignment > MAX_SECTION_SIZE || (alignment & (alignment - 1)))
        asm_error(as, as->statement.operands[2].text.start, "the alignment must be a power of 2, up to %d",
                  MAX_SECTION_SIZE);
    else
        reserve_zeros(as, name, size, alignment);
}

/* On the SPU this is .lcomm with an alignment. Alone, it has the meaning that it has elsewhere. */
static void run_bss(Assembler *as, int scope)
{
    if (as->statement.operand_count)
        run_common(as, scope);
    else
        as->layout.choice.previous = section_visit(as, BSS_SECTION, 0);
}

const Directive symbol_directives[] = {
    {".set", run_set, BOUND_VARIABLE, SYNTAX_LIST, 2, 2},
    {".equ", run_set, BOUND_VARIABLE, SYNTAX_LIST, 2, 2},
    {".def", run_set, BOUND_VARIABLE, SYNTAX_LIST, 2, 2},
    {".equiv", run_set, BOUND_FIXED, SYNTAX_LIST, 2, 2},
    {".weakref", run_weakref, BOUND_FIXED, SYNTAX_LIST, 2, 2},
    {".eqv", run_set, BOUND_FORMULA, SYNTAX_FORMULA, 2, 2},
    {".global", run_scope, SCOPE_GLOBAL, SYNTAX_TEXT, 0, 0},
    {".globl", run_scope, SCOPE_GLOBAL, SYNTAX_TEXT, 0, 0},
    {".xdef", run_scope, SCOPE_GLOBAL, SYNTAX_TEXT, 0, 0},
    {".weak", run_scope, SCOPE_WEAK, SYNTAX_TEXT, 0, 0},
    {".local", run_scope, SCOPE_LOCAL, SYNTAX_TEXT, 0, 0},
    {".hidden", run_scope, SCOPE_UNCHANGED, SYNTAX_TEXT, 0, 0},
    {".internal", run_scope, SCOPE_UNCHANGED, SYNTAX_TEXT, 0, 0},
    {".protected", run_scope, SCOPE_UNCHANGED, SYNTAX_TEXT, 0, 0},
    {".type", run_type, 0, SYNTAX_TEXT, 0, 0},
    {".size", run_size, 0, SYNTAX_LIST, 2, 2},
    {".comm", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3},
    {".common", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3},
    {".xcom", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3},
    {".tls_common", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3},
    {".lcomm", run_common, SCOPE_LOCAL, SYNTAX_LIST, 2, 3},
    {".bss", run_bss, SCOPE_LOCAL, SYNTAX_LIST, 0, 3},
    {0},
};
