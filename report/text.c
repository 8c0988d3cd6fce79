/* Escapes the user's text. */
#include "text.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define ELLIPSIS "..."
enum { TAB_STOP = 8, REPLACEMENT_SIZE = sizeof REPLACEMENT - 1, ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1 };

typedef struct {
    const char *bytes; /* well formed */
    size_t size;
    size_t consumed;
} Character;

/* The well-formed sequences are those of the Unicode Standard's table 3-7. */
static Character next_character(const char *text, size_t length)
{
    const Character invalid = {REPLACEMENT, REPLACEMENT_SIZE, 1};
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return (Character){text, 1, 1};
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc2 || lead > 0xf4 || size > length)
        return invalid;
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf)
        if (bytes[i] < low || bytes[i] > high)
            return invalid;
    return (Character){text, size, size};
}

static bool is_control(Character character)
{
    const unsigned char *bytes = (const unsigned char *)character.bytes;
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

void text_make_valid(TextBuffer *valid, const char *text, size_t length)
{
    VECTOR_RESERVE(*valid, length * REPLACEMENT_SIZE + 1);
    char *out = valid->items;
    for (size_t at = 0; at < length;) {
        Character character = next_character(text + at, length - at);
        for (size_t i = 0; i < character.size; i++)
            *out++ = character.bytes[i];
        at += character.consumed;
    }
    valid->count = (uint32_t)(out - valid->items);
}

/* Prints the columns from `first` up to `end`, and gives the text's width or `end` if that is less. */
static size_t print_columns(FILE *out, const char *text, size_t length, size_t first, size_t end)
{
    size_t column = 0;
    for (size_t at = 0; at < length && column < end; column++) {
        Character character = next_character(text + at, length - at);
        bool is_tab = character.bytes[0] == '\t';
        if (!is_tab || (column + 1) % TAB_STOP == 0)
            at += character.consumed;
        if (column < first)
            continue;
        if (is_control(character))
            character = (Character){is_tab ? " " : "?", 1, 1};
        for (size_t i = 0; i < character.size; i++)
            putc_unlocked(character.bytes[i], out);
    }
    return column;
}

void text_print_bytes(FILE *out, const char *text, size_t length)
{
    print_columns(out, text, length, 0, SIZE_MAX);
}

void text_print(FILE *out, const char *text)
{
    text_print_bytes(out, text, strlen(text));
}

size_t text_width(const char *text)
{
    return print_columns(NULL, text, strlen(text), SIZE_MAX, SIZE_MAX);
}

void text_print_fitted(FILE *out, const char *text, size_t width)
{
    size_t length = strlen(text), full = text_width(text);
    if (full <= width || width <= ELLIPSIS_WIDTH) {
        size_t printed = print_columns(out, text, length, 0, width);
        fprintf(out, "%*s", (int)(width - printed), "");
        return;
    }
    size_t tail = (width - ELLIPSIS_WIDTH) / 2;
    print_columns(out, text, length, 0, width - ELLIPSIS_WIDTH - tail);
    fputs(ELLIPSIS, out);
    print_columns(out, text, length, full - tail, full);
}
