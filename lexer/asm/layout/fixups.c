/* Resolves the fixups, once addresses are final. A value that is known now goes into the section's bytes,
 * and any other becomes a relocation. Each resolver returns false after an error. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/output.h"
#include "lexer/asm/messages.h"

#include <inttypes.h>

/* Such a label has had its own error already. */
static bool is_missing_numeric_label(const Assembler *as, Value value)
{
    return value.kind == VALUE_EXTERNAL && as->symbols->all.items[value.base].is_numeric;
}

static bool report_value(Assembler *as, const Fixup *fixup, Value value)
{
    value_report(as, fixup->site, fixup->value, value);
    return false;
}

static Immediate target_of(Assembler *as, const Fixup *fixup, Value value)
{
    Immediate target = {(int32_t)value.number, SECTION_CONSTANT, NO_INDEX};
    if (value.kind == VALUE_EXTERNAL) {
        target.section = SECTION_EXTERNAL;
        target.symbol = export_symbol(as, value.base, SECTION_EXTERNAL, 0);
    } else if (value.kind == VALUE_ADDRESS) {
        target.section = (int32_t)value.base;
        if (fixup->value.kind == EXPR_SYMBOL)
            target.symbol = as->symbols->all.items[fixup->value.index].exported;
    }
    return target;
}

static void add_relocation(Assembler *as, RelocationType type, Place place, Immediate target)
{
    Program *program = &as->image.program;
    int32_t section = (int32_t)layout_section(as->layout, place);
    uint32_t address = layout_address(as->layout, place);
    VECTOR_PUSH(program->relocations, (Relocation){type, section, address, target});
    bool points_to_code = target.section >= 0 && program->sections.items[target.section].is_code;
    if (type == RELOCATION_ADDR32 && points_to_code &&
        !(as->layout->sections.items[section].flags & SECTION_IS_DEBUG))
        VECTOR_PUSH(program->code_pointers,
                    (CodePointer){section, target.section, address, (uint32_t)target.value});
}

/* A wrong .size spoils the function that it describes, not the one that it stands in. */
static bool resolve_size(Assembler *as, const Fixup *fixup, Value value)
{
    AsmSymbol *symbol = &as->symbols->all.items[fixup->detail];
    if (value.kind == VALUE_CONSTANT)
        symbol->size = (uint32_t)value.number;
    else if (!report_value(as, fixup, value) && symbol->value.kind == EXPR_PLACE)
        words_mark_error(as, (Place){symbol->value.index, (uint32_t)symbol->value.number});
    return true;
}

static bool resolve_data(Assembler *as, const Fixup *fixup, Value value)
{
    uint32_t size = fixup->detail;
    Place place = fixup->place;
    bool is_ppu = fixup->modifier == MODIFIER_PPU;
    char bytes[sizeof(uint64_t)];
    if (value.kind == VALUE_CONSTANT && size > sizeof bytes) {
        asm_error_at(as, fixup->site, "a value of %u bytes must be known where it stands", size);
        return false;
    }
    if (value.kind == VALUE_CONSTANT && !is_ppu) {
        contents_fill(as, place, size,
                      pattern_bytes((Pattern){(uint64_t)value.number, (uint8_t)size}, bytes));
    } else if (value.kind < VALUE_DISTANCE && (size == 4 || size == 8)) {
        RelocationType type = !is_ppu ? RELOCATION_ADDR32 : size == 4 ? RELOCATION_PPU32 : RELOCATION_PPU64;
        place.offset += size - relocation_size(type);
        add_relocation(as, type, place, target_of(as, fixup, value));
    } else if (value.kind == VALUE_DISTANCE && size == 4 && value.base == layout_section(as->layout, place)) {
        /* The linker subtracts the word's own address, so that is added here. */
        Value minuend = {.number = wrapping_sum(value.number, layout_address(as->layout, place)),
                         .base = value.minuend_base,
                         .kind = value.minuend_kind};
        add_relocation(as, RELOCATION_REL32, place, target_of(as, fixup, minuend));
    } else {
        return report_value(as, fixup, value);
    }
    return !is_missing_numeric_label(as, value);
}

static RelocationType operand_relocation(const Fixup *fixup)
{
    static const RelocationType types[OPERAND_COUNT] = {
        [OPERAND_S3] = RELOCATION_ADDR7,    [OPERAND_S7N] = RELOCATION_ADDR7,
        [OPERAND_U3] = RELOCATION_ADDR7,    [OPERAND_U7] = RELOCATION_ADDR7,
        [OPERAND_S6] = RELOCATION_ADDR7,    [OPERAND_S7] = RELOCATION_ADDR7,
        [OPERAND_U5] = RELOCATION_ADDR7,    [OPERAND_U6] = RELOCATION_ADDR7,
        [OPERAND_S10] = RELOCATION_ADDR10I, [OPERAND_S10B] = RELOCATION_ADDR10I,
        [OPERAND_S14] = RELOCATION_ADDR10,  [OPERAND_S16] = RELOCATION_ADDR16I,
        [OPERAND_X16] = RELOCATION_ADDR16I, [OPERAND_ABS18] = RELOCATION_ADDR16,
        [OPERAND_REL18] = RELOCATION_REL16, [OPERAND_U18] = RELOCATION_ADDR18,
        [OPERAND_BRINST] = RELOCATION_REL9, [OPERAND_BRINST_REG] = RELOCATION_REL9I,
    };
    if (fixup->modifier == MODIFIER_NONE)
        return types[fixup->detail];
    return fixup->modifier == MODIFIER_HIGH ? RELOCATION_ADDR16_HI : RELOCATION_ADDR16_LO;
}

/* Even within one section, GNU as leaves these to the linker: a call or a `br` to a function, which may need
 * an overlay stub, and any global symbol, which another file may replace. */
static bool needs_linker(const Assembler *as, const Instruction *instruction, Immediate target)
{
    const Symbol *symbol = target.symbol == NO_INDEX ? NULL : &as->image.program.symbols.items[target.symbol];
    OpcodeKind kind = instruction ? instruction->opcode->kind : KIND_PLAIN;
    return kind == KIND_CALL ||
           (symbol && (symbol->is_global || (kind == KIND_JUMP && symbol->type == SYMBOL_FUNCTION)));
}

/* Finds the number for the operand's field; false if only the linker can know it. */
static bool field_value(const Assembler *as, const Fixup *fixup, Value value, int64_t *number)
{
    if (!operand_is_relative(fixup->detail)) {
        *number = fixup->modifier ? modifier_apply(fixup->modifier, value.number) : value.number;
        return value.kind == VALUE_CONSTANT;
    }
    *number = number_apply(OPERATOR_SUBTRACT, value.number, layout_address(as->layout, fixup->place));
    return value.kind == VALUE_ADDRESS && value.base == layout_section(as->layout, fixup->place);
}

static bool report_range(Assembler *as, const Fixup *fixup, int64_t number)
{
    const OperandField *field = &operand_fields[fixup->detail];
    if (operand_is_relative(fixup->detail))
        asm_error_at(as, fixup->site,
                     "%s is %" PRId64 " bytes away, which is out of range (%" PRId32 " to %" PRId32 ")",
                     fixup->detail == OPERAND_REL18 ? "the target" : "the hinted branch", number, field->low,
                     field->high);
    else
        asm_error_at(as, fixup->site, "%" PRId64 " is out of range (%" PRId32 " to %" PRId32 ")", number,
                     field->low, field->high);
    return false;
}

/* Tells an instruction what the field of this type of relocation names. */
static void set_target(Assembler *as, Place place, RelocationType type, Immediate target)
{
    Instruction *instruction = words_find(as, place);
    int32_t section = (int32_t)layout_section(as->layout, place);
    if (!instruction || !instruction->opcode)
        return;
    relocation_set_operand(&(Relocation){type, section, instruction->address, target}, instruction);
    if (type == RELOCATION_REL9 || type == RELOCATION_REL9I) {
        if (target.section != section)
            instruction->hinted_branch = NO_INDEX;
        return;
    }
    if (target.section >= 0 && target.symbol != NO_INDEX &&
        (as->image.program.symbols.items[target.symbol].is_weak ||
         (as->layout->sections.items[target.section].flags & SECTION_IS_MERGED)))
        instruction->flags |= INSTRUCTION_LOOSE_SYMBOL;
}

static bool resolve_operand(Assembler *as, const Fixup *fixup, Value value)
{
    OperandKind kind = fixup->detail;
    if (value.kind >= VALUE_DISTANCE || (kind == OPERAND_U14 && value.kind != VALUE_CONSTANT))
        return report_value(as, fixup, value);
    Instruction *instruction = words_find(as, fixup->place);
    Immediate target = target_of(as, fixup, value);
    int64_t number;
    bool is_known = field_value(as, fixup, value, &number);
    bool is_final = is_known && !(operand_is_relative(kind) && needs_linker(as, instruction, target));
    if (is_known && (is_final || operand_is_hinted_branch(kind)) && !operand_fits(kind, number))
        return report_range(as, fixup, number);

    uint32_t bits = is_known ? operand_encode(kind, (int32_t)number) : 0;
    if (is_final) {
        uint8_t *bytes = contents_at(as, fixup->place);
        store_big_endian(bytes, (load_big_endian(bytes) & ~operand_mask(kind)) | bits);
    } else {
        add_relocation(as, operand_relocation(fixup), fixup->place, target);
    }
    if (instruction && is_known)
        instruction->word = (instruction->word & ~operand_mask(kind)) | bits;
    if (instruction && is_known && !operand_is_relative(kind))
        instruction->immediate.value = operand_decode(kind, bits);
    else
        set_target(as, fixup->place, operand_relocation(fixup), target);
    return !is_missing_numeric_label(as, value);
}

static bool resolve_fixup(Assembler *as, const Fixup *fixup)
{
    Value value = expr_value(as, fixup->value);
    if (fixup->kind == FIXUP_SIZE)
        return resolve_size(as, fixup, value);
    return fixup->kind == FIXUP_DATA ? resolve_data(as, fixup, value) : resolve_operand(as, fixup, value);
}

static void resolve_fixups(Assembler *as, bool are_sizes)
{
    for (uint32_t i = 0; i < as->layout->fixups.count && !as->is_refused; i++) {
        const Fixup *fixup = &as->layout->fixups.items[i];
        if ((fixup->kind == FIXUP_SIZE) == are_sizes && !resolve_fixup(as, fixup))
            words_mark_error(as, fixup->place);
    }
}

/* What .reloc asks for. Its offset is an address, or a number of bytes into the section that it stands in. */
static void resolve_reloc(Assembler *as, const RelocRequest *request)
{
    const Fixup *fixup = &request->fixup;
    RelocationType type = fixup->detail;
    Value offset = expr_value(as, request->offset), value = expr_value(as, fixup->value);
    uint32_t section = offset.kind == VALUE_ADDRESS ? offset.base : layout_section(as->layout, fixup->place);
    if (offset.kind > VALUE_ADDRESS || value.kind >= VALUE_DISTANCE) {
        if (offset.kind > VALUE_ADDRESS)
            value_report(as, fixup->site, request->offset, offset);
        else
            report_value(as, fixup, value);
        words_mark_error(as, fixup->place);
        return;
    }
    const AsmSection *holder = section == NO_INDEX ? NULL : &as->layout->sections.items[section];
    if (!holder || offset.number < 0 || offset.number > (int64_t)holder->size - relocation_size(type)) {
        asm_error_at(as, fixup->site, "the relocation lies outside its section");
        return;
    }
    Place place = {holder->first_fragment, 0};
    place.offset = (uint32_t)offset.number - layout_address(as->layout, place);
    Immediate target = target_of(as, fixup, value);
    add_relocation(as, type, place, target);
    if (relocation_is_of_data(type))
        words_mark_data(as, place);
    else if (relocation_size(type))
        set_target(as, place, type, target);
}

void fixups_resolve(Assembler *as)
{
    resolve_fixups(as, true);
    export_symbols(as);
    resolve_fixups(as, false);
    for (uint32_t i = 0; i < as->layout->relocs.count && !as->is_refused; i++)
        resolve_reloc(as, &as->layout->relocs.items[i]);
}
