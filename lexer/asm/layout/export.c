/* Copies the assembler's symbols into the program, once their addresses are final. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/output.h"
#include "lexer/asm/messages.h"

uint32_t export_symbol(Assembler *as, uint32_t index, int32_t section, int64_t address)
{
    AsmSymbol *symbol = &as->symbols->all.items[index];
    Program *program = &as->image.program;
    if (symbol->exported != NO_INDEX)
        return symbol->exported;
    const AsmSymbol *model =
        symbol->alias_of == NO_INDEX ? symbol : &as->symbols->all.items[symbol->alias_of];
    bool is_temporary =
        symbol->is_numeric || (!symbol->is_global && symbol_name_is_temporary(span_of(symbol->name)));
    bool is_only_weakly_named =
        !symbol->binding && !symbol->is_global && symbol->is_weakly_named && !symbol->references;
    VECTOR_PUSH(
        program->symbols,
        (Symbol){.name = symbol->name,
                 .section = section,
                 .address = (uint32_t)address,
                 .size = symbol->size ? symbol->size : model->size,
                 .line = section < 0 ? 0 : source_input_line(as, symbol->site),
                 .common_alignment = symbol->binding == BOUND_COMMON ? (uint32_t)symbol->value.number : 0,
                 .type = symbol->type ? symbol->type : model->type,
                 .is_global = symbol->is_global || section == SECTION_EXTERNAL,
                 .is_weak = symbol->is_weak || is_only_weakly_named,
                 .is_temporary = is_temporary,
                 .is_assigned = symbol->binding > BOUND_LABEL});
    return symbol->exported = program->symbols.count - 1;
}

static void check_and_export(Assembler *as, uint32_t index)
{
    const AsmSymbol *symbol = &as->symbols->all.items[index];
    if (symbol->is_numeric && !symbol->binding)
        asm_error_at(as, symbol->site, "no label '%.60s:' comes after this", symbol->name);
    if (symbol->binding == BOUND_COMMON)
        export_symbol(as, index, SECTION_EXTERNAL, 0);
    if (symbol->binding < BOUND_LABEL || symbol->is_superseded || symbol->is_section)
        return;
    Value value = expr_value(as, symbol->value);
    if (value.kind == VALUE_ADDRESS) {
        if (symbol->is_global || !(as->layout->sections.items[value.base].flags & SECTION_IS_DEBUG))
            export_symbol(as, index, (int32_t)value.base, value.number);
    } else if (value.kind == VALUE_CONSTANT && symbol->is_global) {
        export_symbol(as, index, SECTION_CONSTANT, value.number);
    } else if (value.kind >= VALUE_DISTANCE &&
               (symbol->binding != BOUND_FORMULA || value.kind == VALUE_CIRCULAR)) {
        value_report(as, symbol->site, symbol->value, value);
    }
}

void export_symbols(Assembler *as)
{
    VECTOR_RESERVE(as->image.program.symbols, as->symbols->all.count);
    for (uint32_t i = 0; i < as->symbols->all.count && !as->is_refused; i++)
        check_and_export(as, i);
}
