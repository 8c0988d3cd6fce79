/* Escapes the user's text. */
#include "text.h"

#include <string.h>
#include <wctype.h>

#include "portable.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define ELLIPSIS "..."
enum { TAB_STOP = 8, REPLACEMENT_SIZE = sizeof REPLACEMENT - 1, ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1 };
enum { LAST_CODE_POINT = 0x10ffff };

typedef struct {
    wchar_t code;
    const char *bytes; /* well formed */
    size_t size;
    size_t consumed;
} Character;

static Character next_character(const char *text, size_t length)
{
    if ((unsigned char)*text < 0x80)
        return (Character){*text, text, 1, 1};
    wchar_t code;
    size_t size = mbrtowc(&code, text, length, &(mbstate_t){0});
    if (size > length || code > LAST_CODE_POINT)
        return (Character){L'\ufffd', REPLACEMENT, REPLACEMENT_SIZE, 1};
    return (Character){code, text, size, size};
}

void text_make_valid(TextBuffer *valid, const char *text, size_t length)
{
    VECTOR_RESERVE(*valid, length * REPLACEMENT_SIZE + 1);
    valid->count = 0;
    for (size_t at = 0; at < length;) {
        Character character = next_character(text + at, length - at);
        memcpy(valid->items + valid->count, character.bytes, character.size);
        valid->count += (uint32_t)character.size;
        at += character.consumed;
    }
}

/* Prints the characters that lie wholly between two columns, and gives the columns that they take. */
static size_t print_columns(Printer *out, const char *text, size_t length, size_t first, size_t end)
{
    size_t column = 0, printed = 0;
    for (size_t at = 0; at < length;) {
        Character character = next_character(text + at, length - at);
        bool is_tab = character.code == L'\t';
        if (!is_tab || (column + 1) % TAB_STOP == 0)
            at += character.consumed;
        if (iswcntrl((wint_t)character.code))
            character = (Character){L' ', is_tab ? " " : "?", 1, 1};
        int glyph = character_width(character.code);
        size_t width = glyph < 0 ? 1 : (size_t)glyph;
        if (column + width > end)
            break;
        if (column >= first) {
            printed += width;
            if (out)
                print_bytes(out, character.bytes, character.size);
        }
        column += width;
    }
    return printed;
}

static bool is_printable_ascii(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] < ' ' || text[i] > '~')
            return false;
    return true;
}

void print_text_bytes(Printer *out, const char *text, size_t length)
{
    if (is_printable_ascii(text, length))
        print_bytes(out, text, length);
    else
        print_columns(out, text, length, 0, SIZE_MAX);
}

void print_text(Printer *out, const char *text)
{
    print_text_bytes(out, text, strlen(text));
}

void print_line(Printer *out, const char *text)
{
    print_text(out, text);
    print_string(out, "\n");
}

void print_colored(Printer *out, const char *code, const char *text)
{
    print_color(out, code);
    print_text(out, text);
    print_color(out, "0");
}

size_t text_width(const char *text)
{
    return print_columns(NULL, text, strlen(text), 0, SIZE_MAX);
}

void print_text_fitted(Printer *out, const char *text, size_t width)
{
    size_t length = strlen(text), full = text_width(text), printed;
    if (full <= width || width <= ELLIPSIS_WIDTH) {
        printed = print_columns(out, text, length, 0, width);
    } else {
        size_t tail = (width - ELLIPSIS_WIDTH) / 2;
        printed = print_columns(out, text, length, 0, width - ELLIPSIS_WIDTH - tail) + ELLIPSIS_WIDTH;
        print_string(out, ELLIPSIS);
        printed += print_columns(out, text, length, full - tail, full);
    }
    print_spaces(out, width - printed);
}
