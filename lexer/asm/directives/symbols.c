/* The directives that define symbols or give them a scope, a type or a size. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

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
    if (target.kind == EXPR_SYMBOL) {
        as->symbols->all.items[target.index].references--;
        as->symbols->all.items[target.index].is_weakly_named = true;
    }
}

typedef enum { SCOPE_UNCHANGED, SCOPE_GLOBAL, SCOPE_WEAK, SCOPE_LOCAL } Scope;

static AsmSymbol *take_symbol(Assembler *as, Span *text)
{
    Span name;
    if (!text_take_symbol(as, text, &name))
        return NULL;
    uint32_t index = symbol_named(as, name);
    return &as->symbols->all.items[index];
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
        as->symbols->all.items[index].type = SYMBOL_OBJECT;
        as->symbols->all.items[index].size = (uint32_t)size;
    }
}

/* Without an alignment it gets the least power of 2 that holds it, up to 16. The first size given stays. */
static void define_common(Assembler *as, Span name, uint32_t size, uint32_t alignment)
{
    uint32_t index = symbol_define(as, name, BOUND_COMMON, (Expr){.kind = EXPR_ABSENT});
    if (index == NO_INDEX)
        return;
    AsmSymbol *symbol = &as->symbols->all.items[index];
    symbol->type = SYMBOL_OBJECT;
    if (!symbol->size)
        symbol->size = size;
    symbol->value.number = alignment ? alignment : 1;
    while (!alignment && symbol->value.number < MINIMUM(symbol->size, 16))
        symbol->value.number *= 2;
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
    else if (scope != SCOPE_LOCAL && !as->symbols->all.items[index].is_local)
        define_common(as, name, (uint32_t)size, (uint32_t)alignment);
    else if (alignment < 0 || alignment > MAX_SECTION_SIZE || (alignment & (alignment - 1)))
        asm_error(as, as->statement.operands[2].text.start, "the alignment must be a power of 2, up to %d",
                  MAX_SECTION_SIZE);
    else
        reserve_zeros(as, name, size, alignment);
}

/* On the SPU, .bss is .lcomm with an alignment. Without operands it chooses the section. */
static void run_bss(Assembler *as, int scope)
{
    if (as->statement.operand_count)
        run_common(as, scope);
    else
        as->layout->choice.previous = section_visit(as, BSS_SECTION, 0);
}

const Directive symbol_directives[] = {
    {".set .equ .def", run_set, BOUND_VARIABLE, SYNTAX_LIST, 2, 2, DIRECTIVE_ASSIGNMENT},
    {".equiv", run_set, BOUND_FIXED, SYNTAX_LIST, 2, 2, DIRECTIVE_ASSIGNMENT},
    {".weakref", run_weakref, BOUND_FIXED, SYNTAX_LIST, 2, 2, DIRECTIVE_ASSIGNMENT},
    {".eqv", run_set, BOUND_FORMULA, SYNTAX_FORMULA, 2, 2, DIRECTIVE_ASSIGNMENT},
    {".global .globl", run_scope, SCOPE_GLOBAL, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".xdef", run_scope, SCOPE_GLOBAL, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".weak", run_scope, SCOPE_WEAK, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".local", run_scope, SCOPE_LOCAL, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".hidden .internal .protected", run_scope, SCOPE_UNCHANGED, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".type", run_type, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".size", run_size, 0, SYNTAX_LIST, 2, 2, DIRECTIVE_SIZE},
    {".comm", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3, DIRECTIVE_ANNOTATION},
    {".common .xcom .tls_common", run_common, SCOPE_GLOBAL, SYNTAX_LIST, 2, 3, DIRECTIVE_OTHER},
    {".lcomm", run_common, SCOPE_LOCAL, SYNTAX_LIST, 2, 3, DIRECTIVE_ANNOTATION},
    {".bss", run_bss, SCOPE_LOCAL, SYNTAX_LIST, 0, 3, DIRECTIVE_SECTION},
    {0},
};
