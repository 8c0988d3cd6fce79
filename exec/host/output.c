/* C's printf for a 32-bit program, with its format and values in the local store. */
#include "output.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* No double has more digits after its point, or before it. */
enum { MAX_DECIMALS = 1100, MAX_WHOLE_DIGITS = 320 };

typedef struct {
    bool is_left, has_plus, has_space, is_alternate, pads_zeros;
    int64_t width, precision; /* a negative precision is none */
    unsigned bits;            /* of an integer */
    uint8_t letter;
} Conversion;

typedef struct {
    PrintedText *text;
    Spu *spu;
    uint32_t at; /* in the format */
    FormatValues values;
} Formatter;

static void add(PrintedText *text, const void *bytes, size_t size)
{
    size_t kept = printed_kept(text);
    memcpy(text->bytes + kept, bytes, MINIMUM(size, sizeof text->bytes - kept));
    text->length += size;
}

static void repeat(PrintedText *text, char character, int64_t count)
{
    size_t kept = printed_kept(text), size = (size_t)MAXIMUM(count, 0);
    memset(text->bytes + kept, character, MINIMUM(size, sizeof text->bytes - kept));
    text->length += size;
}

void printed_add_character(PrintedText *text, uint32_t character)
{
    add(text, &(uint8_t){(uint8_t)character}, 1);
}

/* Bytes and strings end with the local store at the latest. */
void printed_add_bytes(PrintedText *text, const Spu *spu, uint32_t address, uint64_t size)
{
    address &= STORE_MASK;
    add(text, spu->store + address, (size_t)MINIMUM(size, LOCAL_STORE_SIZE - address));
}

static size_t string_length(const Spu *spu, uint32_t address)
{
    address &= STORE_MASK;
    return strnlen((const char *)spu->store + address, LOCAL_STORE_SIZE - address);
}

void printed_add_string(PrintedText *text, const Spu *spu, uint32_t address)
{
    printed_add_bytes(text, spu, address, string_length(spu, address));
}

void printed_send(const PrintedText *text, Spu *spu)
{
    Execution *execution = spu->execution;
    const RunObserver *observer = &spu->profiler->options->observer;
    size_t size = MINIMUM(printed_kept(text), MAX_PROGRAM_OUTPUT - execution->output.count);
    execution->output_lost += text->length - size;
    if (!size)
        return;
    VECTOR_RESERVE(execution->output, execution->output.count + size);
    memcpy(execution->output.items + execution->output.count, text->bytes, size);
    execution->output.count += (uint32_t)size;
    if (observer->print)
        observer->print(observer->context, text->bytes, size);
}

static uint64_t next_doubleword(Formatter *formatter)
{
    FormatValues *values = &formatter->values;
    if (!values->left)
        return 0;
    Quadword value = quadword_load(formatter->spu->store + (values->next & DATA_MASK));
    values->left--;
    values->next += QUADWORD_BYTES;
    if (values->next == values->caller_stack)
        values->next += 2 * QUADWORD_BYTES;
    return quadword_doubleword(&value, 0);
}

static uint32_t next_word(Formatter *formatter)
{
    return (uint32_t)(next_doubleword(formatter) >> 32);
}

static uint8_t peek(const Formatter *formatter)
{
    return formatter->at < LOCAL_STORE_SIZE ? formatter->spu->store[formatter->at] : 0;
}

static bool accept(Formatter *formatter, uint8_t character)
{
    bool matches = peek(formatter) == character;
    formatter->at += matches;
    return matches;
}

static int64_t read_count(Formatter *formatter)
{
    if (accept(formatter, '*'))
        return (int32_t)next_word(formatter);
    int64_t count = 0;
    for (; isdigit(peek(formatter)); formatter->at++)
        count = MINIMUM(count * 10 + peek(formatter) - '0', INT32_MAX);
    return count;
}

/* Reads what follows a %. */
static Conversion read_conversion(Formatter *formatter)
{
    Conversion conversion = {.bits = 32};
    for (uint8_t flag; (flag = peek(formatter)) && strchr("-+ #0'", flag); formatter->at++) {
        conversion.is_left |= flag == '-';
        conversion.has_plus |= flag == '+';
        conversion.has_space |= flag == ' ';
        conversion.is_alternate |= flag == '#';
        conversion.pads_zeros |= flag == '0';
    }
    conversion.width = read_count(formatter);
    conversion.is_left |= conversion.width < 0;
    conversion.width = MAXIMUM(conversion.width, -conversion.width);
    conversion.precision = accept(formatter, '.') ? read_count(formatter) : -1;
    if (accept(formatter, 'h'))
        conversion.bits = accept(formatter, 'h') ? 8 : 16;
    else if (accept(formatter, 'l'))
        conversion.bits = accept(formatter, 'l') ? 64 : 32;
    else if (accept(formatter, 'j') || accept(formatter, 'L') || accept(formatter, 'q'))
        conversion.bits = 64;
    else if (!accept(formatter, 'z'))
        accept(formatter, 't');
    conversion.letter = peek(formatter);
    formatter->at += conversion.letter != 0;
    return conversion;
}

/* Writes a prefix, zeros and a body, filled out to the conversion's width. */
static void add_field(PrintedText *text, const Conversion *conversion, const char *prefix, int64_t zeros,
                      const void *body, size_t size)
{
    zeros = MAXIMUM(zeros, 0);
    int64_t room = MAXIMUM(conversion->width - (int64_t)(strlen(prefix) + size) - zeros, 0);
    bool is_zero_filled = conversion->pads_zeros && !conversion->is_left;
    repeat(text, ' ', conversion->is_left || is_zero_filled ? 0 : room);
    add(text, prefix, strlen(prefix));
    repeat(text, '0', zeros + (is_zero_filled ? room : 0));
    add(text, body, size);
    repeat(text, ' ', conversion->is_left ? room : 0);
}

static const char *sign_of(const Conversion *conversion, bool is_negative)
{
    return is_negative ? "-" : conversion->has_plus ? "+" : conversion->has_space ? " " : "";
}

static void format_integer(Formatter *formatter, Conversion *conversion)
{
    uint8_t letter = conversion->letter;
    uint64_t mask = UINT64_MAX >> (64 - conversion->bits);
    uint64_t value = conversion->bits == 64 ? next_doubleword(formatter) : next_word(formatter) & mask;
    const char *prefix = "";
    if (letter == 'd' || letter == 'i') {
        bool is_negative = value > mask / 2;
        prefix = sign_of(conversion, is_negative);
        value = is_negative ? -value & mask : value;
    } else if (letter == 'p' || (tolower(letter) == 'x' && conversion->is_alternate && value)) {
        prefix = letter == 'X' ? "0X" : "0x";
    }

    unsigned base = letter == 'o' ? 8 : strchr("xXp", letter) ? 16 : 10;
    char digits[24], *end = digits + sizeof digits, *first = end;
    for (; value; value /= base)
        *--first = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value % base];
    int64_t zeros = (conversion->precision < 0 ? 1 : conversion->precision) - (end - first);
    if (letter == 'o' && conversion->is_alternate)
        zeros = MAXIMUM(zeros, 1);
    conversion->pads_zeros &= conversion->precision < 0;
    add_field(formatter->text, conversion, prefix, zeros, first, (size_t)(end - first));
}

/* The C library gives only the digits, by one of our own formats. */
static int write_digits(char *digits, size_t size, const Conversion *conversion, double magnitude)
{
    int precision = (int)MINIMUM(conversion->precision, MAX_DECIMALS);
    bool is_alternate = conversion->is_alternate;
    switch (tolower(conversion->letter)) {
    case 'e':
        return snprintf(digits, size, is_alternate ? "%#.*e" : "%.*e", precision, magnitude);
    case 'g':
        return snprintf(digits, size, is_alternate ? "%#.*g" : "%.*g", precision, magnitude);
    case 'a':
        return snprintf(digits, size, is_alternate ? "%#.*a" : "%.*a", precision, magnitude);
    default:
        return snprintf(digits, size, is_alternate ? "%#.*f" : "%.*f", precision, magnitude);
    }
}

static void format_double(Formatter *formatter, Conversion *conversion)
{
    uint64_t bits = next_doubleword(formatter);
    double value;
    memcpy(&value, &bits, sizeof value);
    char digits[MAX_WHOLE_DIGITS + MAX_DECIMALS], prefix[4];
    size_t length = (size_t)write_digits(digits, sizeof digits, conversion, fabs(value));
    for (size_t i = 0; i < length && isupper(conversion->letter); i++)
        digits[i] = (char)toupper(digits[i]);
    /* Zeros that fill the field go after a 0x. */
    int base_mark = tolower(digits[1]) == 'x' ? 2 : 0;
    snprintf(prefix, sizeof prefix, "%s%.*s", sign_of(conversion, bits >> 63), base_mark, digits);
    conversion->pads_zeros &= isfinite(value) != 0;
    add_field(formatter->text, conversion, prefix, 0, digits + base_mark, length - (size_t)base_mark);
}

static void format_string(Formatter *formatter, const Conversion *conversion)
{
    uint32_t address = next_word(formatter) & STORE_MASK;
    size_t length = string_length(formatter->spu, address);
    if (conversion->precision >= 0)
        length = MINIMUM(length, (size_t)conversion->precision);
    add_field(formatter->text, conversion, "", 0, formatter->spu->store + address, length);
}

static void store_length(Formatter *formatter, const Conversion *conversion)
{
    uint8_t bytes[QUADWORD_BYTES];
    quadword_store(bytes, quadword_of_doublewords(0, formatter->text->length));
    spu_write(formatter->spu, next_word(formatter), bytes + sizeof bytes - conversion->bits / 8,
              conversion->bits / 8);
}

static void convert(Formatter *formatter)
{
    uint32_t start = formatter->at++;
    Conversion conversion = read_conversion(formatter);
    uint8_t letter = conversion.letter;
    if (letter && strchr("diuoxXp", letter))
        format_integer(formatter, &conversion);
    else if (letter && strchr("fFeEgGaA", letter))
        format_double(formatter, &conversion);
    else if (letter == 's')
        format_string(formatter, &conversion);
    else if (letter == 'c')
        add_field(formatter->text, &conversion, "", 0, &(uint8_t){(uint8_t)next_word(formatter)}, 1);
    else if (letter == 'n')
        store_length(formatter, &conversion);
    else if (letter == '%')
        printed_add_character(formatter->text, '%');
    else
        printed_add_bytes(formatter->text, formatter->spu, start, formatter->at - start);
}

void printed_format(PrintedText *text, Spu *spu, uint32_t format, FormatValues values)
{
    Formatter formatter = {text, spu, format & STORE_MASK, values};
    while (peek(&formatter)) {
        if (peek(&formatter) == '%')
            convert(&formatter);
        else
            printed_add_character(text, spu->store[formatter.at++]);
    }
}
