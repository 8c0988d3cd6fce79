/* A short cut for most of a compiler's lines: a .loc, or an instruction whose operands are all registers and
 * decimal numbers. The scanner and parser would take several times as long over them. It reports nothing,
 * and leaves any doubtful line to them. Its functions give the text after what they read, or null. */
#include "lexer/asm/assembler.h"

enum { MOST_DIGITS = 9 };

static inline const char *take_number(const char *at, int32_t *number)
{
    const char *start = at;
    if (!char_is_digit(*at))
        return NULL;
    /* One digit or two, as in most registers, take no branch that would be hard to predict. */
    bool has_second = char_is_digit(at[1]);
    uint32_t first = (uint32_t)(at[0] - '0'),
             value = first + has_second * (9 * first + (uint32_t)(at[1] - '0'));
    for (at += 1 + has_second; char_is_digit(*at); at++)
        value = value * 10 + (uint32_t)(*at - '0');
    *number = (int32_t)value;
    bool is_octal = !first & has_second;
    return is_octal || at - start > MOST_DIGITS ? NULL : at;
}

static const char *skip_spacing(const char *at)
{
    while (*at <= ' ' && char_is_blank(*at))
        at++;
    return at;
}

static const char *take_register(const char *at, OperandKind kind, uint32_t *word)
{
    int32_t number = STACK_REGISTER;
    if (*at != '$')
        return NULL;
    at = at[1] == 's' && at[2] == 'p' ? at + 3 : take_number(at + 1, &number);
    *word |= (uint32_t)number << operand_fields[kind].position;
    return number < REGISTER_COUNT ? at : NULL;
}

static const char *take_immediate(const char *at, OperandKind kind, uint32_t *word)
{
    int32_t number, sign = *at == '-' ? -1 : 1;
    at = take_number(at + (sign < 0), &number);
    if (!at || kind <= OPERAND_SPR || !operand_fits(kind, sign * number))
        return NULL;
    *word |= operand_encode(kind, sign * number);
    return at;
}

static const char *take_operands(const char *at, const Opcode *opcode, uint32_t *word)
{
    for (size_t i = 0; i < MAX_OPERANDS && opcode->operands[i]; i++) {
        OperandKind kind = opcode->operands[i];
        if (i && *at++ != (kind == OPERAND_BASE ? '(' : ','))
            return NULL;
        at = skip_spacing(at);
        at = operand_is_register(kind) ? take_register(at, kind, word) : take_immediate(at, kind, word);
        if (!at || (kind == OPERAND_BASE && *at++ != ')'))
            return NULL;
    }
    return at;
}

/* Takes the statement as read, if the line ends with it. */
static const char *take_end(Assembler *as, const char *end)
{
    const char *line_end = end ? skip_spacing(end) : NULL;
    if (!line_end || *line_end != '\n')
        return NULL;
    as->statement.text = (Span){as->statement.name.start, end};
    if (as->options->keep_statements)
        record_statement(as, as->statement.text, false);
    as->statement.label.start = NULL;
    return line_end + 1;
}

/* Most mnemonics fit in a word, and are then compared in one step. */
static const Opcode *find_opcode(Assembler *as, Span name)
{
    static const uint8_t ones_then_zeros[2 * sizeof(uint64_t)] = {255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t letters, mask;
    size_t length = MINIMUM(span_length(name), sizeof mask);
    memcpy(&letters, name.start, sizeof letters);
    memcpy(&mask, ones_then_zeros + sizeof mask - length, sizeof mask);
    letters &= mask;
    uint8_t *recent = &as->recent_opcodes[letters * UINT64_C(0x9e3779b97f4a7c15) >> 54];
    const Opcode *opcode = &opcode_table[*recent];
    if (!as->macros.by_name.count && length < sizeof letters &&
        !memcmp(opcode->mnemonic, &letters, sizeof letters)) {
        as->statement.name = name;
        return as->statement.opcode = opcode;
    }
    statement_classify(as, name);
    if (as->statement.opcode)
        *recent = (uint8_t)(as->statement.opcode - opcode_table);
    return as->statement.opcode;
}

static const char *run_instruction(Assembler *as, Span name)
{
    const Opcode *opcode = find_opcode(as, name);
    if (!opcode || (opcode->flags & OPCODE_CELLEDP_ONLY))
        return NULL;
    uint32_t word = opcode->base_word;
    const char *next = take_end(as, take_operands(name.end, opcode, &word));
    if (next)
        emit_instruction(as, opcode, word, as->statement.text);
    return next;
}

static const char *run_loc(Assembler *as, Span name)
{
    static const char discriminator[] = " discriminator ";
    int32_t file, line, unused;
    const char *at = take_number(skip_spacing(name.end), &file);
    at = at ? take_number(skip_spacing(at), &line) : NULL;
    if (!at)
        return NULL;
    if (*at == ' ' && char_is_digit(at[1]))
        at = take_number(at + 1, &unused);
    if (at && *at == ' ' && !strncmp(at, discriminator, strlen(discriminator)))
        at = take_number(at + strlen(discriminator), &unused);
    as->statement.name = name;
    const char *next = take_end(as, at);
    if (next)
        lines_start(as, file, line);
    return next;
}

static const char *run_line(Assembler *as, const char *at)
{
    at = skip_spacing(at);
    bool is_loc = *at == '.' && at[1] == 'l' && at[2] == 'o' && at[3] == 'c';
    Span name = {at, at + is_loc};
    while (*name.end >= 'a' && *name.end <= 'z')
        name.end++;
    if (span_is_empty(name) || (is_loc && span_length(name) != strlen(".loc")) ||
        (*name.end != '\t' && *name.end != ' ' && *name.end != '\n'))
        return NULL;
    source_begin_statement(as, at);
    return is_loc ? run_loc(as, name) : run_instruction(as, name);
}

const char *run_plain_lines(Assembler *as, const char *text)
{
    if (as->options->keep_statements)
        return text;
    for (const char *next; !as->is_stopped && (next = run_line(as, text));)
        text = next;
    return text;
}
