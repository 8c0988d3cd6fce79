/* Checks an instruction's operands against the opcode table, and makes its word. */
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/parser.h"

#include <inttypes.h>

static const char *operand_description(OperandKind kind)
{
    static const char *const names[OPERAND_COUNT] = {
        [OPERAND_RT] = "rt",         [OPERAND_RT_RRR] = "rt",     [OPERAND_RA] = "ra",
        [OPERAND_RB] = "rb",         [OPERAND_RC] = "rc",         [OPERAND_BASE] = "(ra)",
        [OPERAND_CH] = "channel",    [OPERAND_SPR] = "spr",       [OPERAND_ABS18] = "address",
        [OPERAND_REL18] = "address", [OPERAND_BRINST] = "branch", [OPERAND_BRINST_REG] = "branch",
    };
    return names[kind] ? names[kind] : "value";
}

static void report_shape(Assembler *as, const char *at, const char *problem)
{
    const Opcode *opcode = as->statement.opcode;
    TextBuffer *usage = &as->string;
    usage->count = 0;
    buffer_append(usage, span_of(opcode->mnemonic));
    for (size_t i = 0; i < MAX_OPERANDS && opcode->operands[i]; i++) {
        buffer_append(usage, span_of(!i ? " " : opcode->operands[i] == OPERAND_BASE ? "" : ", "));
        buffer_append(usage, span_of(operand_description(opcode->operands[i])));
    }
    asm_error(as, at, "%s; the form is '%.*s'", problem, QUOTED(buffer_span(usage)));
}

/* The number that a name of a register or a channel stands for, or -1. */
static int64_t fixed_number(OperandKind kind, Span name)
{
    if (kind == OPERAND_CH) {
        for (unsigned channel = 0; channel < NAMED_CHANNEL_COUNT; channel++)
            if (channel_name(channel) && span_spells(name, channel_name(channel)))
                return channel;
    } else if (kind != OPERAND_SPR && span_length(name) == 2) {
        if (span_spells(name, "lr") || span_spells(name, "rp"))
            return LINK_REGISTER;
        if (span_spells(name, "sp") || span_spells(name, "fp"))
            return span_spells(name, "sp") ? STACK_REGISTER : REGISTER_COUNT - 1;
    }
    return -1;
}

/* A register's digits are decimal, even after a 0. Gives -1 if anything else follows them. */
static int64_t decimal_number(Span digits)
{
    int64_t number = span_take_decimal(&digits);
    return span_is_empty(digits) ? number : -1;
}

static bool find_register(Assembler *as, OperandKind kind, const Operand *operand, int64_t *number)
{
    Span name = {operand->text.start + (*operand->text.start == '$'), operand->text.end};
    const char *prefix = kind == OPERAND_CH ? "ch" : kind == OPERAND_SPR ? "sp" : NULL;
    if (prefix && span_length(name) > 2 && span_starts_with(name, prefix) && char_is_digit(name.start[2]))
        name.start += 2;
    bool is_decimal = char_is_digit(span_peek(name));
    *number = is_decimal ? decimal_number(name) : fixed_number(kind, name);
    if (*number >= 0 || is_decimal)
        return *number >= 0;
    bool is_expression = operand->form == FORM_DOLLAR || (*operand->text.start != '$' && !operand->modifier);
    return is_expression && expr_is_known(as, operand->value, number);
}

/* Until words_finish, the section and the address are a fragment and an offset in it. */
static void keep_register_name(Assembler *as, Span text, int64_t number)
{
    if (char_is_digit(text.start[*text.start == '$']) || !(as->layout->flags & SECTION_IS_CODE) ||
        !asm_may_store(as, sizeof(RegisterName) + sizeof(max_align_t) + span_length(text)))
        return;
    Place place = emit_place(as);
    VECTOR_PUSH(as->image.program.register_names,
                (RegisterName){span_copy(asm_arena(as), text), (int32_t)place.fragment, place.offset,
                               (uint8_t)number});
}

static int32_t register_number(Assembler *as, OperandKind kind, const Operand *operand)
{
    const char *what = kind == OPERAND_CH ? "channel" : "register";
    int64_t number = operand->value.number;
    bool is_read = operand->form == FORM_REGISTER && operand_is_register(kind);
    if (!is_read && !find_register(as, kind, operand, &number))
        asm_error(as, operand->text.start, "expected a %s, found '%.*s'", what, QUOTED(operand->text));
    else if (number < 0 || number >= REGISTER_COUNT)
        asm_error(as, operand->text.start, "%s %" PRId64 " is out of range (0 to %d)", what, number,
                  REGISTER_COUNT - 1);
    else if (operand_is_register(kind))
        keep_register_name(as, operand->text, number);
    return (int32_t)number;
}

/* Returns the operand's bits; 0 if its value is not known yet and becomes a fixup. */
static uint32_t encode_immediate(Assembler *as, OperandKind kind, const Operand *operand)
{
    const char *at = operand->text.start;
    if (operand->form != FORM_PLAIN) {
        asm_error(as, at, "expected %s, found the register '%.*s'",
                  *operand_description(kind) == 'v' ? "a number" : "an address", QUOTED(operand->text));
    } else if (operand->value.kind == EXPR_BIG) {
        asm_error(as, at, "the number is out of range: it has more than 64 bits");
    } else if (operand->value.kind != EXPR_CONSTANT) {
        emit_fixup(as, (Fixup){operand->value, source_site(as, at), emit_place(as), kind, FIXUP_OPERAND,
                               operand->modifier});
    } else {
        int32_t value = modifier_apply(operand->modifier, operand->value.number);
        if (operand_fits(kind, value))
            return operand_encode(kind, value);
        asm_error(as, at, "%" PRId32 " is out of range (%" PRId32 " to %" PRId32 ")", value,
                  operand_fields[kind].low, operand_fields[kind].high);
    }
    return 0;
}

static uint32_t encode_operands(Assembler *as, const char *end)
{
    const CurrentStatement *statement = &as->statement;
    const uint8_t *kinds = statement->opcode->operands;
    uint32_t wanted = 0, given = statement->operand_count, bits = 0;
    while (wanted < MAX_OPERANDS && kinds[wanted])
        wanted++;
    if ((statement->opcode->flags & OPCODE_SHORT_FORM) && given + 1 == wanted) {
        kinds++;
        wanted--;
    }
    if (given < wanted)
        report_shape(as, end,
                     kinds[given] == OPERAND_BASE ? "the base register is missing" : "too few operands");
    if (given > wanted)
        report_shape(as, statement->operands[wanted].text.start, "too many operands");
    for (uint32_t i = 0; i < given && !statement->has_failed; i++) {
        const Operand *operand = &statement->operands[i];
        OperandKind kind = kinds[i];
        if (operand->value.kind == EXPR_ABSENT)
            report_shape(as, operand->text.start, "an operand is missing");
        else if (operand->is_base != (kind == OPERAND_BASE))
            report_shape(as, operand->text.start,
                         operand->is_base ? "expected no parentheses" : "expected '('");
        else if (!operand_is_immediate(kind))
            bits |= (uint32_t)register_number(as, kind, operand) << operand_fields[kind].position;
        else
            bits |= encode_immediate(as, kind, operand);
    }
    return bits;
}

void encode_instruction(Assembler *as)
{
    const CurrentStatement *statement = &as->statement;
    const Opcode *opcode = statement->opcode;
    if ((opcode->flags & OPCODE_CELLEDP_ONLY) && as->options->march == MARCH_CELL)
        asm_error(as, statement->name.start, "'%s' is not an instruction of cell; it needs --march=celledp",
                  opcode->mnemonic);
    Span text = {statement->name.start, statement->text.end};
    uint32_t fixup_count = as->layout->fixups.count;
    uint32_t word = opcode->base_word | encode_operands(as, text.end);
    if (statement->has_failed)
        as->layout->fixups.count = fixup_count;
    emit_instruction(as, statement->has_failed ? NULL : opcode, word, text);
}
