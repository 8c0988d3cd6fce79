/* The directives that write numbers and strings. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <stdlib.h>

static void emit_big_endian(Assembler *as, const Operand *operand, uint32_t size)
{
    uint8_t bytes[BIG_NUMBER_SIZE];
    if (operand->value.kind == EXPR_BIG) {
        number_to_bytes(operand->text, bytes);
    } else {
        /* 0xffffffffffffffff and -1 have the same 64 bits but extend differently, so the text decides. */
        bool is_negative = operand->value.number < 0 && !char_is_digit(*operand->text.start);
        memset(bytes, is_negative ? 0xff : 0, sizeof bytes);
        pattern_bytes((Pattern){(uint64_t)operand->value.number, 8}, (char *)bytes + BIG_NUMBER_SIZE - 8);
    }
    const char *end = (const char *)bytes + BIG_NUMBER_SIZE;
    emit_bytes(as, (Span){end - size, end}, 1);
}

void data_emit_value(Assembler *as, const Operand *operand, uint32_t size)
{
    static const char zeros[BIG_NUMBER_SIZE] = {0};
    if (!operand->modifier && (operand->value.kind == EXPR_CONSTANT || operand->value.kind == EXPR_BIG)) {
        emit_big_endian(as, operand, size);
        return;
    }
    emit_fixup(as, (Fixup){operand->value, source_site(as, operand->text.start), emit_place(as), size,
                           FIXUP_DATA, operand->modifier});
    emit_bytes(as, (Span){zeros, zeros + size}, 1);
}

static void run_integer(Assembler *as, int size)
{
    data_emit_value(as, &as->statement.operands[0], (uint32_t)size);
}

static void run_leb128(Assembler *as, int kind)
{
    const Operand *operand = &as->statement.operands[0];
    char bytes[MAX_LEB128_SIZE];
    if (operand->value.kind == EXPR_CONSTANT)
        emit_bytes(
            as, (Span){bytes, bytes + leb128_encode(operand->value.number, kind == TAIL_SLEB128, bytes)}, 1);
    else if (operand->value.kind != EXPR_BIG)
        emit_tail(as, (Tail){(TailKind)kind, .amount = operand->value});
    else if (!(as->layout->flags & SECTION_IS_DEBUG))
        asm_error(as, operand->text.start, "numbers of more than 64 bits are not supported here");
}

/* The bits of a number such as 1.5, 0f1.5, -inf or, in hexadecimal, :3fc0. */
static Pattern read_float(Assembler *as, Span text, uint8_t size)
{
    Span rest = text = span_trim(text);
    if (span_length(rest) > 1 && rest.start[0] == '0' && char_is_letter(rest.start[1]))
        rest.start += 2;
    Pattern pattern = {0, size};
    if (span_take(&rest, ':')) {
        for (int shift = size * 8 - 4; shift >= 0 && char_digit_value(span_peek(rest)) < 16; shift -= 4)
            pattern.bits |= (uint64_t)char_digit_value(*rest.start++) << shift;
        text_expect_end(as, rest);
        return pattern;
    }
    as->string.count = 0;
    for (; !span_is_empty(rest); rest.start++)
        if (!char_is_blank(*rest.start))
            VECTOR_PUSH(as->string, *rest.start);
    VECTOR_PUSH(as->string, 0);
    char *end;
    union {
        float single;
        double twice;
        uint32_t single_bits;
        uint64_t twice_bits;
    } number;
    if (size == sizeof(float))
        number.single = strtof(as->string.items, &end);
    else
        number.twice = strtod(as->string.items, &end);
    if (*end)
        asm_error(as, text.start, "'%.*s' is not a floating-point number", QUOTED(text));
    pattern.bits = size == sizeof(float) ? number.single_bits : number.twice_bits;
    return pattern;
}

static void run_float(Assembler *as, int size)
{
    Span text = as->statement.text;
    for (bool has_more = !span_is_empty(text); has_more && !as->is_refused; has_more = span_take(&text, ','))
        emit_pattern(as, read_float(as, span_take_until(&text, ','), (uint8_t)size), 1);
}

static void run_float_block(Assembler *as, int size)
{
    Span text = as->statement.text;
    int64_t count;
    if (!as->parse_number(as, span_take_until(&text, ','), &count))
        return;
    if (!span_take(&text, ','))
        asm_error(as, text.start, "expected a count and a value");
    else if (count > 0)
        emit_pattern(as, read_float(as, text, (uint8_t)size), (uint64_t)count);
}

/* The argument is the size of a character, or 0 for single bytes with no zero after them. */
static void run_string(Assembler *as, int width)
{
    Span text = as->statement.text;
    while (!as->is_refused) {
        while (span_take(&text, ','))
            continue;
        if (span_is_empty(text) || !text_take_string(as, &text))
            return;
        /* Strings with no comma between them are one. */
        as->string.count += width && span_peek(text) != '"';
        if (width <= 1)
            emit_bytes(as, buffer_span(&as->string), 1);
        for (uint32_t i = 0; width > 1 && i < as->string.count; i++)
            emit_pattern(as, (Pattern){(unsigned char)as->string.items[i], (uint8_t)width}, 1);
    }
}

/* RELOCATION_COUNT if the name is none. */
static RelocationType find_relocation_type(Span name)
{
    if (span_spells(name, "BFD_RELOC_NONE"))
        return RELOCATION_NONE;
    if (span_spells(name, "BFD_RELOC_32"))
        return RELOCATION_ADDR32;
    RelocationType type = RELOCATION_NONE;
    while (type < RELOCATION_COUNT && !span_spells(name, relocation_name(type)))
        type++;
    return type;
}

/* `.reloc OFFSET, TYPE [, TARGET]` */
static void run_reloc(Assembler *as, int unused)
{
    (void)unused;
    const Operand *operands = as->statement.operands;
    RelocationType type = find_relocation_type(operands[1].text);
    bool has_target = as->statement.operand_count > 2 && operands[2].value.kind != EXPR_ABSENT;
    Fixup fixup = {has_target ? operands[2].value : expr_constant(0), as->statement.site, emit_place(as),
                   .detail = type};
    if (type == RELOCATION_COUNT)
        asm_error(as, operands[1].text.start,
                  "'%.*s' is not a relocation type; they are named like SPU_REL16", QUOTED(operands[1].text));
    else if (asm_may_store(as, sizeof(RelocRequest)))
        VECTOR_PUSH(as->layout->relocs, (RelocRequest){fixup, operands[0].value});
}

const Directive data_directives[] = {
    {".reloc", run_reloc, 0, SYNTAX_LIST, 2, 3, DIRECTIVE_RELOC},
    {".byte .dc.b", run_integer, 1, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".short .half .hword .2byte .dc .dc.w", run_integer, 2, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".word .long .int .4byte .dc.l .dc.a", run_integer, 4, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".quad .8byte", run_integer, 8, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".octa", run_integer, 16, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".uleb128", run_leb128, TAIL_ULEB128, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".sleb128", run_leb128, TAIL_SLEB128, SYNTAX_DATA, 0, 0, DIRECTIVE_DATA},
    {".float .single .ffloat .dc.s", run_float, 4, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".double .dfloat .dc.d", run_float, 8, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".dcb.s", run_float_block, 4, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".dcb.d", run_float_block, 8, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".ascii", run_string, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".asciz .string .string8", run_string, 1, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".string16", run_string, 2, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".string32", run_string, 4, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {".string64", run_string, 8, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {0},
};
