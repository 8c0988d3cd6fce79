/* Takes apart one line of objdump's disassembly. Any run of blanks will do for a tab, as in pasted text. */
#include "lexer/binary/objdump.h"

#include <string.h>

bool span_is(Span span, const char *text)
{
    return span_equal(span, span_of(text));
}

static bool take_blanks(Span *text)
{
    const char *start = text->start;
    span_skip_blanks(text);
    return text->start > start;
}

static bool take(Span *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span_length(*text) < length || memcmp(text->start, prefix, length) != 0)
        return false;
    text->start += length;
    return true;
}

static bool take_suffix(Span *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (span_length(*text) < length || memcmp(text->end - length, suffix, length) != 0)
        return false;
    text->end -= length;
    return true;
}

static Span take_token(Span *text)
{
    Span token = {text->start, text->start};
    while (token.end < text->end && !char_is_blank(*token.end))
        token.end++;
    text->start = token.end;
    take_blanks(text);
    return token;
}

/* Gives the number of digits, which objdump writes in lower case. Only the low 32 bits are kept. */
static size_t take_digits(Span *text, uint32_t base, uint32_t *value)
{
    const char *start = text->start;
    for (*value = 0; text->start < text->end; text->start++) {
        uint32_t digit = char_digit_value(*text->start);
        if (digit >= base || char_to_lower(*text->start) != *text->start)
            break;
        *value = *value * base + digit;
    }
    return (size_t)(text->start - start);
}

/* The first place of `part`, or null. */
static const char *find(Span text, const char *part)
{
    for (; (text.start = memchr(text.start, part[0], span_length(text))); text.start++) {
        Span rest = text;
        if (take(&rest, part))
            return text.start;
    }
    return NULL;
}

static bool take_bytes(Span *text, uint32_t *word)
{
    Span rest = *text;
    *word = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint32_t byte;
        if (take_digits(&rest, 16, &byte) != 2 || (!take_blanks(&rest) && rest.start < rest.end))
            return false;
        *word = *word << 8 | byte;
    }
    *text = rest;
    return true;
}

/* An address is hexadecimal, with 0x before it or a symbol after it. Any other number is decimal. */
static bool take_value(Span *text, uint32_t *value, bool *is_address)
{
    Span rest = *text;
    bool has_prefix = take(&rest, "0x");
    *is_address = take_digits(&rest, 16, value) && (take(&rest, " <") || has_prefix);
    if (*is_address) {
        const char *next = rest.start[-1] == '<' ? find(rest, ">,") : NULL;
        /* Within a demangled name, a space follows each comma. */
        while (next && next + 2 < rest.end && next[2] == ' ')
            next = find((Span){next + 2, rest.end}, ">,");
        text->start = next ? next + 1 : rest.start;
        return true;
    }
    bool is_negative = take(text, "-");
    bool has_digits = take_digits(text, 10, value) > 0;
    *value = is_negative ? -*value : *value;
    return has_digits;
}

static bool take_operand(Span *text, OperandKind kind, uint32_t address, uint32_t *word)
{
    uint32_t value;
    bool is_address;
    if (!operand_is_immediate(kind) && !take(text, operand_prefix(kind)))
        return false;
    if (!take_value(text, &value, &is_address))
        return false;
    if (is_address && operand_is_relative(kind))
        value -= address;
    *word |= operand_encode(kind, (int32_t)value);
    return true;
}

/* Under --no-show-raw-insn, a word must be made from its instruction's text. */
static bool assemble(Span text, uint32_t address, uint32_t *word)
{
    Span mnemonic = take_token(&text);
    if (span_is(mnemonic, ".long"))
        return take(&text, "0x") && take_digits(&text, 16, word);
    const Opcode *opcode = opcode_find(mnemonic.start, span_length(mnemonic));
    if (!opcode)
        return false;
    *word = opcode->base_word;
    if ((opcode->flags & OPCODE_SHORT_FORM) && !opcode->operands[1] && !span_length(text))
        return true;
    for (size_t i = 0; i < MAX_OPERANDS && opcode->operands[i]; i++) {
        OperandKind kind = opcode->operands[i];
        if ((i && !take(&text, kind == OPERAND_BASE ? "(" : ",")) ||
            !take_operand(&text, kind, address, word))
            return false;
    }
    return true;
}

/* Splits off "ADDRESS: SPU_..." from the end of a line. */
static Span take_next_relocation(Span *text)
{
    const char *start = find(*text, ": SPU_");
    if (!start)
        return (Span){text->end, text->end};
    while (start > text->start && !char_is_blank(start[-1]))
        start--;
    Span relocation = {start, text->end};
    *text = span_trim((Span){text->start, start});
    return relocation;
}

static DumpLine parse_relocation(Span text, uint32_t address)
{
    DumpLine line = {.kind = DUMP_RELOCATION, .address = address};
    Span type = take_token(&text);
    while (line.type < RELOCATION_COUNT && !span_is(type, relocation_name(line.type)))
        line.type++;
    line.rest = take_next_relocation(&text);
    line.name = text;
    const char *sign = text.end;
    while (sign > text.start && *--sign != '+' && *sign != '-')
        continue;
    Span addend = {sign, text.end};
    uint32_t value;
    if ((take(&addend, "+0x") || take(&addend, "-0x")) && take_digits(&addend, 16, &value) &&
        !span_length(addend)) {
        line.name.end = sign;
        line.value = *sign == '-' ? -value : value;
    }
    return line;
}

static DumpLine parse_word(Span text, uint32_t address)
{
    DumpLine line = {.kind = DUMP_WORD, .address = address};
    line.rest = take_next_relocation(&text);
    line.has_bytes = take_bytes(&text, &line.value);
    /* A section may end in the middle of a word. */
    if (!line.has_bytes && !assemble(text, address, &line.value))
        line.kind = take(&text, "Address 0x") ? DUMP_OTHER : DUMP_BAD_WORD;
    return line;
}

static DumpLine parse_source(Span text)
{
    const char *discriminator = find(text, " (discriminator ");
    Span name = {text.start, discriminator ? discriminator : text.end}, number = {name.end, name.end};
    while (name.end > name.start && char_is_digit(name.end[-1]))
        number.start = --name.end;
    DumpLine line = {.kind = DUMP_SOURCE};
    if (!take_digits(&number, 10, &line.value) || !take_suffix(&name, ":") || !find(name, ".") ||
        find(name, ";"))
        return (DumpLine){0};
    while (take(&name, "./"))
        continue;
    line.name = name;
    return line;
}

/* The lines that start in the first column with a word. */
static DumpLine parse_heading(Span text)
{
    Span name = text;
    if (take(&name, "Disassembly of section ") && take_suffix(&name, ":"))
        return (DumpLine){.kind = DUMP_SECTION, .name = name};
    if (take(&name, "In archive ") && take_suffix(&name, ":"))
        return (DumpLine){.kind = DUMP_ARCHIVE, .name = name};
    const char *format = find(text, " file format ");
    if (format) {
        Span rest = {format + strlen(" file format "), text.end};
        for (name = (Span){text.start, format}; take_suffix(&name, " ");)
            continue;
        if (take_suffix(&name, ":") && !find(rest, " "))
            return (DumpLine){.kind = DUMP_FILE, .name = name, .rest = rest};
    }
    return take_suffix(&text, "():") ? (DumpLine){.kind = DUMP_FUNCTION} : parse_source(text);
}

DumpLine parse_dump_line(Span text)
{
    bool is_indented = char_is_blank(span_peek(text));
    text = span_trim(text);
    Span rest = text;
    uint32_t address;
    size_t digits = take_digits(&rest, 16, &address);
    if (digits >= 8 && take(&rest, " <") && take_suffix(&rest, ">:"))
        return (DumpLine){.kind = DUMP_LABEL, .name = rest, .address = address};
    if (digits && take(&rest, ":") && take_blanks(&rest) && !take(&rest, "file format "))
        return take(&(Span){rest.start, rest.end}, "SPU_") ? parse_relocation(rest, address)
                                                           : parse_word(rest, address);
    if (is_indented && span_is(text, "..."))
        return (DumpLine){.kind = DUMP_ZEROS};
    return is_indented ? (DumpLine){0} : parse_heading(text);
}
