/* Numbers as they are written, and arithmetic on them: 64 bits that wrap round. */
#include "lexer/asm/expressions/expressions.h"

static unsigned take_radix(Span *text)
{
    if (*text->start != '0' || span_length(*text) == 1)
        return 10;
    char letter = char_to_lower(text->start[1]);
    if (letter != 'x' && letter != 'b')
        return 8;
    text->start += 2;
    return letter == 'x' ? 16 : 2;
}

Expr expr_number(Span text)
{
    unsigned radix = take_radix(&text), digit;
    uint64_t number = 0;
    for (; (digit = char_digit_value(span_peek(text))) < radix; text.start++)
        if (__builtin_mul_overflow(number, radix, &number) || __builtin_add_overflow(number, digit, &number))
            return (Expr){.kind = EXPR_BIG};
    return span_peek(text) == '_' ? (Expr){.kind = EXPR_BIG} : expr_constant((int64_t)number);
}

static void multiply_and_add(uint8_t *bytes, size_t size, unsigned factor, unsigned carry)
{
    for (size_t i = size; i-- > 0; carry >>= 8) {
        carry += bytes[i] * factor;
        bytes[i] = (uint8_t)carry;
    }
}

void number_to_bytes(Span text, uint8_t bytes[BIG_NUMBER_SIZE])
{
    bool is_negative = false;
    for (; !char_is_digit(*text.start); text.start++)
        is_negative ^= *text.start == '-';
    memset(bytes, 0, BIG_NUMBER_SIZE);
    unsigned radix = take_radix(&text), digit;
    /* 0x1_2_3_4 gives the four words one by one. */
    size_t part_size = memchr(text.start, '_', span_length(text)) ? 4 : BIG_NUMBER_SIZE;
    for (uint8_t *part = bytes; part < bytes + BIG_NUMBER_SIZE; part += part_size, span_take(&text, '_'))
        for (; (digit = char_digit_value(span_peek(text))) < radix; text.start++)
            multiply_and_add(part, part_size, radix, digit);
    for (size_t i = 0; is_negative && i < BIG_NUMBER_SIZE; i++)
        bytes[i] ^= 0xff;
    multiply_and_add(bytes, BIG_NUMBER_SIZE, 1, is_negative);
}

static uint64_t truth(bool is_true)
{
    return is_true ? UINT64_MAX : 0;
}

static uint64_t apply(Operator operation, int64_t left, int64_t right)
{
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (operation) {
    case OPERATOR_ADD:
        return a + b;
    case OPERATOR_SUBTRACT:
        return a - b;
    case OPERATOR_MULTIPLY:
        return a * b;
    case OPERATOR_DIVIDE:
        return right == 0 ? a : right == -1 ? -a : (uint64_t)(left / right);
    case OPERATOR_REMAINDER:
        return right == 0 || right == -1 ? 0 : (uint64_t)(left % right);
    case OPERATOR_SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case OPERATOR_SHIFT_RIGHT:
        return b < 64 ? a >> b : 0;
    case OPERATOR_OR:
        return a | b;
    case OPERATOR_OR_NOT:
        return a | ~b;
    case OPERATOR_XOR:
        return a ^ b;
    case OPERATOR_AND:
        return a & b;
    case OPERATOR_BOTH:
        return a && b;
    case OPERATOR_EITHER:
        return a || b;
    case OPERATOR_EQUAL:
        return truth(left == right);
    case OPERATOR_UNEQUAL:
        return truth(left != right);
    case OPERATOR_LESS:
        return truth(left < right);
    case OPERATOR_AT_MOST:
        return truth(left <= right);
    case OPERATOR_GREATER:
        return truth(left > right);
    default:
        return truth(left >= right);
    }
}

int64_t number_apply(Operator operation, int64_t left, int64_t right)
{
    return (int64_t)apply(operation, left, right);
}

bool operand_fits(OperandKind kind, int64_t value)
{
    const OperandField *field = &operand_fields[kind];
    return field->low == field->high || (value >= field->low && value <= field->high);
}

int32_t modifier_apply(Modifier modifier, int64_t value)
{
    int32_t word = (int32_t)value;
    return modifier == MODIFIER_HIGH ? word >> 16 : modifier == MODIFIER_LOW ? word & 0xffff : word;
}
