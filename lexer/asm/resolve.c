/* With the addresses final: gives the program its symbols, and instructions and data the values that they
 * waited for. */
#include "lexer/asm/assembler.h"

#include <inttypes.h>

static uint32_t export_symbol(Assembler *as, uint32_t index, int32_t section, int64_t address)
{
    AsmSymbol *symbol = &as->symbols.all.items[index];
    Program *program = &as->image.program;
    if (symbol->exported != NO_INDEX)
        return symbol->exported;
    const AsmSymbol *model = symbol->alias_of == NO_INDEX ? symbol : &as->symbols.all.items[symbol->alias_of];
    bool is_temporary =
        symbol->is_numeric || (!symbol->is_global && symbol_name_is_temporary(span_of(symbol->name)));
    VECTOR_PUSH(program->symbols, (Symbol){.name = symbol->name,
                                           .section = section,
                                           .address = (uint32_t)address,
                                           .size = symbol->size ? symbol->size : model->size,
                                           .line = section < 0 ? 0 : source_input_line(as, symbol->site),
                                           .type = symbol->type ? symbol->type : model->type,
                                           .is_global = symbol->is_global || section == SECTION_EXTERNAL,
                                           .is_temporary = is_temporary,
                                           .is_assigned = symbol->binding > BOUND_LABEL});
    return symbol->exported = program->symbols.count - 1;
}

static void check_and_export(Assembler *as, uint32_t index)
{
    const AsmSymbol *symbol = &as->symbols.all.items[index];
    if (symbol->is_numeric && !symbol->binding)
        asm_error_at(as, symbol->site, "no label '%.60s:' comes after this", symbol->name);
    if (symbol->binding < BOUND_LABEL || symbol->is_superseded || symbol->is_section)
        return;
    Value value = expr_value(as, symbol->value);
    if (value.kind == VALUE_ADDRESS && !(as->layout.sections.items[value.base].flags & SECTION_IS_DEBUG))
        export_symbol(as, index, (int32_t)value.base, value.number);
    else if (value.kind >= VALUE_DISTANCE &&
             (symbol->binding != BOUND_FORMULA || value.kind == VALUE_CIRCULAR))
        value_report(as, symbol->site, symbol->value, value);
}

static uint32_t section_of(const Assembler *as, Place place)
{
    return as->layout.fragments.items[place.fragment].section;
}

/* The error of a numeric label that never comes has been reported. */
static bool is_missing_label(const Assembler *as, Value value)
{
    return value.kind == VALUE_EXTERNAL && as->symbols.all.items[value.base].is_numeric;
}

static bool resolve_size(Assembler *as, const Fixup *fixup, Value value)
{
    if (value.kind == VALUE_CONSTANT) {
        as->symbols.all.items[fixup->detail].size = (uint32_t)value.number;
        return true;
    }
    value_report(as, fixup->site, fixup->value, value);
    Expr start = as->symbols.all.items[fixup->detail].value;
    if (start.kind == EXPR_PLACE)
        VECTOR_PUSH(as->layout.faults, (Place){start.index, (uint32_t)start.number});
    return true;
}

static bool resolve_data(Assembler *as, const Fixup *fixup, Value value)
{
    uint32_t size = fixup->detail, section = section_of(as, fixup->place);
    bool can_be_linked = size == 4 || (size == 8 && value.kind != VALUE_DISTANCE);
    if (value.kind == VALUE_CONSTANT && size <= sizeof(uint64_t)) {
        char bytes[sizeof(uint64_t)];
        words_store(as, fixup->place, pattern_bytes((Pattern){(uint64_t)value.number, (uint8_t)size}, bytes));
    } else if (value.kind == VALUE_CONSTANT) {
        asm_error_at(as, fixup->site, "a value of %u bytes must be known where it stands", size);
        return false;
    } else if (!can_be_linked || value.kind >= VALUE_MIXED ||
               (value.kind == VALUE_DISTANCE && value.base != section)) {
        value_report(as, fixup->site, fixup->value, value);
        return false;
    } else if (size == 4 && value.kind == VALUE_ADDRESS &&
               (as->layout.sections.items[value.base].flags & SECTION_IS_CODE)) {
        VECTOR_PUSH(as->image.program.code_pointers,
                    (CodePointer){(int32_t)section, (int32_t)value.base,
                                  layout_address(&as->layout, fixup->place), (uint32_t)value.number});
    }
    return !is_missing_label(as, value);
}

static Immediate immediate_of(Assembler *as, const Fixup *fixup, Value value)
{
    Immediate immediate = {(int32_t)value.number, SECTION_CONSTANT, NO_INDEX};
    if (value.kind == VALUE_EXTERNAL) {
        immediate.section = SECTION_EXTERNAL;
        immediate.symbol = export_symbol(as, value.base, SECTION_EXTERNAL, 0);
    } else if (value.kind == VALUE_ADDRESS) {
        immediate.section = (int32_t)value.base;
        if (fixup->value.kind == EXPR_SYMBOL)
            immediate.symbol = as->symbols.all.items[fixup->value.index].exported;
    }
    return immediate;
}

/* GNU as leaves a call, and a branch to a function or a global, to the linker, which may add a stub. */
static bool is_left_to_linker(const Assembler *as, const Fixup *fixup, const Instruction *instruction)
{
    const AsmSymbol *symbol =
        fixup->value.kind == EXPR_SYMBOL ? &as->symbols.all.items[fixup->value.index] : NULL;
    return fixup->detail == OPERAND_REL18 &&
           ((instruction && instruction->opcode->kind == KIND_CALL) ||
            (symbol && (symbol->is_global || symbol->type == SYMBOL_FUNCTION)));
}

/* The number that goes into the operand's field, if it is known before linking. */
static bool field_value(const Assembler *as, const Fixup *fixup, Value value, int64_t *number)
{
    if (fixup->detail != OPERAND_REL18 && fixup->detail < OPERAND_BRINST) {
        *number = fixup->half ? operand_half(value.number, fixup->half) : value.number;
        return value.kind == VALUE_CONSTANT;
    }
    *number = number_apply(OPERATOR_SUBTRACT, value.number, layout_address(&as->layout, fixup->place));
    return value.kind == VALUE_ADDRESS && value.base == section_of(as, fixup->place);
}

static void report_range(Assembler *as, const Fixup *fixup, Value value, int64_t number)
{
    const OperandField *field = &operand_fields[fixup->detail];
    if (value.kind == VALUE_CONSTANT)
        asm_error_at(as, fixup->site, "%" PRId64 " is out of range (%" PRId32 " to %" PRId32 ")", number,
                     field->low, field->high);
    else
        asm_error_at(as, fixup->site,
                     "%s is %" PRId64 " bytes away, which is out of range (%" PRId32 " to %" PRId32 ")",
                     fixup->detail == OPERAND_REL18 ? "the target" : "the hinted branch", number, field->low,
                     field->high);
}

static bool resolve_operand(Assembler *as, const Fixup *fixup, Value value)
{
    OperandKind kind = fixup->detail;
    if (value.kind >= VALUE_DISTANCE || (kind == OPERAND_U14 && value.kind != VALUE_CONSTANT)) {
        value_report(as, fixup->site, fixup->value, value);
        return false;
    }
    Instruction *instruction = words_find(as, fixup->place);
    int64_t number;
    bool is_known = field_value(as, fixup, value, &number);
    if (is_known && !operand_fits(kind, number) && !is_left_to_linker(as, fixup, instruction)) {
        report_range(as, fixup, value, number);
        return false;
    }
    if (!instruction)
        return true;
    if (is_known)
        instruction->word = (instruction->word & ~operand_mask(kind)) | operand_encode(kind, (int32_t)number);
    if (kind >= OPERAND_BRINST) {
        instruction->hinted_branch = is_known ? (uint32_t)value.number : NO_INDEX;
    } else if (is_known && value.kind == VALUE_CONSTANT) {
        instruction->immediate.value = operand_decode(kind, instruction->word);
    } else {
        instruction->immediate = immediate_of(as, fixup, value);
        instruction->flags |= fixup->half == HALF_HIGH ? INSTRUCTION_HIGH_HALF
                              : fixup->half            ? INSTRUCTION_LOW_HALF
                                                       : 0;
    }
    return !is_missing_label(as, value);
}

static void resolve_fixups(Assembler *as, bool are_sizes)
{
    static bool (*const resolvers[])(Assembler *, const Fixup *, Value) = {
        [FIXUP_OPERAND] = resolve_operand, [FIXUP_DATA] = resolve_data, [FIXUP_SIZE] = resolve_size};
    for (uint32_t i = 0; i < as->layout.fixups.count && !as->is_refused; i++) {
        const Fixup *fixup = &as->layout.fixups.items[i];
        if ((fixup->kind == FIXUP_SIZE) == are_sizes &&
            !resolvers[fixup->kind](as, fixup, expr_value(as, fixup->value)))
            words_mark_error(as, fixup->place);
    }
}

void resolve_symbols(Assembler *as)
{
    resolve_fixups(as, true);
    VECTOR_RESERVE(as->image.program.symbols, as->symbols.all.count);
    for (uint32_t i = 0; i < as->symbols.all.count && !as->is_refused; i++)
        check_and_export(as, i);
    resolve_fixups(as, false);
    for (uint32_t i = 0; i < as->layout.faults.count; i++)
        words_mark_error(as, as->layout.faults.items[i]);
}
