/* 7, 0x10, 7ll, 2.5, 2.5d, name+16, and any of them in braces, laid out as C would. */
#include "loader.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NESTING = 8 };

typedef struct {
    const char *at;
    const Loader *loader;
    Arena *arena;
} LiteralParser;

static bool is_hexadecimal(const char *text)
{
    return !strncasecmp(text, "0x", 2);
}

/* Gives what follows the digits, or null. A leading 0 does not mean octal. */
static const char *read_unsigned(const char *text, uint64_t *value)
{
    if (!isdigit((unsigned char)text[0]))
        return NULL;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, is_hexadecimal(text) ? 16 : 10);
    return errno ? NULL : end;
}

bool literal_parse_size(const char *text, uint64_t *size)
{
    const char *unit = read_unsigned(text, size);
    if (!unit || *size > UINT64_MAX >> 20)
        return false;
    *size <<= !strcasecmp(unit, "k") ? 10 : !strcasecmp(unit, "m") ? 20 : 0;
    return !*unit || !strcasecmp(unit, "k") || !strcasecmp(unit, "m");
}

static void set_scalar(Literal *literal, LiteralKind kind, uint64_t bits, uint32_t size)
{
    literal->kind = kind;
    literal->alignment = size;
    while (size--)
        VECTOR_PUSH(literal->bytes, (uint8_t)(bits >> 8 * size));
}

static const char *not_a_value(const LiteralParser *parser, const char *word)
{
    return *word ? arena_printf(parser->arena, "'%s' is not a value", word) : "a value is missing";
}

static const char *parse_floating(const LiteralParser *parser, Literal *literal, const char *word)
{
    char *suffix;
    double wide = strtod(word, &suffix);
    float narrow = strtof(word, NULL);
    bool is_double = !strcasecmp(suffix, "d");
    if (suffix == word || (*suffix && !is_double && strcasecmp(suffix, "f") != 0))
        return not_a_value(parser, word);
    if (!isfinite(is_double ? wide : narrow))
        return arena_printf(parser->arena, "%s is too large for a %s", word, is_double ? "double" : "float");
    uint64_t wide_bits;
    uint32_t narrow_bits;
    memcpy(&wide_bits, &wide, sizeof wide);
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    set_scalar(literal, LITERAL_FLOATING, is_double ? wide_bits : narrow_bits, is_double ? 8 : 4);
    return NULL;
}

static const char *parse_number(const LiteralParser *parser, Literal *literal, const char *word)
{
    const char *digits = word + (*word == '-' || *word == '+');
    if (strpbrk(digits, is_hexadecimal(digits) ? "pP" : ".eEfFdD"))
        return parse_floating(parser, literal, word);
    uint64_t magnitude;
    const char *suffix = read_unsigned(digits, &magnitude);
    if (!suffix)
        return not_a_value(parser, word);
    suffix += tolower((unsigned char)*suffix) == 'u';
    bool is_long = !strcasecmp(suffix, "ll"), is_negative = *word == '-';
    if (*suffix && !is_long)
        return not_a_value(parser, word);
    uint64_t largest = is_long ? UINT64_MAX : UINT32_MAX;
    if (magnitude > (is_negative ? largest / 2 + 1 : largest))
        return arena_printf(parser->arena, "%s does not fit in %s", word,
                            is_long ? "64 bits" : "32 bits, and has no ll after it");
    set_scalar(literal, LITERAL_INTEGER, is_negative ? -magnitude : magnitude, is_long ? 8 : 4);
    literal->is_negative = is_negative && magnitude;
    return NULL;
}

const LoadedBuffer *loader_find_buffer(const Loader *loader, const char *name)
{
    for (uint32_t i = 0; i < loader->options->buffers.count; i++)
        if (!strcmp(loader->buffers[i].option->name, name))
            return &loader->buffers[i];
    return NULL;
}

/* Gives a name's address, and the size of that: 4 bytes, or 8 in main memory; 0 if nothing has the name.
 * Before the store is laid out, only the size is right. */
static uint32_t resolve(const Loader *loader, const char *name, uint64_t *address)
{
    const LoadedBuffer *buffer = loader_find_buffer(loader, name);
    if (buffer) {
        *address = buffer->address;
        return buffer->option->is_main ? 8 : 4;
    }
    const Symbol *symbol = layout_find_symbol(loader->program, name);
    *address = symbol && loader->layout.program ? layout_symbol_address(&loader->layout, symbol) : 0;
    return symbol ? 4 : 0;
}

static const char *parse_name(const LiteralParser *parser, Literal *literal, char *word)
{
    uint64_t address, offset = 0;
    char *plus = strchr(word, '+');
    if (plus) {
        if (!literal_parse_size(plus + 1, &offset))
            return not_a_value(parser, word);
        *plus = '\0';
    }
    uint32_t size = resolve(parser->loader, word, &address);
    if (!size)
        return arena_printf(parser->arena, "no buffer or symbol is named '%s'", word);
    set_scalar(literal, LITERAL_INTEGER, address + offset, size);
    return NULL;
}

static bool accept(LiteralParser *parser, char character)
{
    parser->at += strspn(parser->at, " \t");
    bool matches = *parser->at == character;
    parser->at += matches;
    return matches;
}

static void pad(Literal *structure, uint32_t alignment)
{
    structure->alignment = MAXIMUM(structure->alignment, alignment);
    while (structure->bytes.count % alignment)
        VECTOR_PUSH(structure->bytes, 0);
}

static const char *parse_value(LiteralParser *parser, Literal *literal, unsigned depth)
{
    *literal = (Literal){.kind = LITERAL_STRUCTURE, .alignment = 1};
    if (!accept(parser, '{')) {
        size_t length = strcspn(parser->at, ",{} \t");
        char *word = arena_string(parser->arena, parser->at, length);
        parser->at += length;
        bool is_number = strchr("+-0123456789", word[word[0] == '.']);
        return is_number ? parse_number(parser, literal, word) : parse_name(parser, literal, word);
    }
    if (depth == MAX_NESTING)
        return "braces are nested too deeply";
    const char *problem;
    do {
        Literal member;
        problem = parse_value(parser, &member, depth + 1);
        /* Sixteen bytes in braces of their own are a vector. */
        pad(literal, member.bytes.count == QUADWORD_BYTES ? QUADWORD_BYTES : member.alignment);
        for (uint32_t i = 0; i < member.bytes.count; i++)
            VECTOR_PUSH(literal->bytes, member.bytes.items[i]);
        free(member.bytes.items);
    } while (!problem && accept(parser, ','));
    pad(literal, literal->alignment);
    return problem || accept(parser, '}') ? problem : "a ',' or '}' is missing";
}

const char *literal_parse(const Loader *loader, const char *text, Literal *literal)
{
    Arena *arena = &loader->spu->execution->arena;
    LiteralParser parser = {text, loader, arena};
    const char *problem = parse_value(&parser, literal, 0);
    return problem || accept(&parser, '\0') ? problem : arena_printf(arena, "'%s' is left over", parser.at);
}
