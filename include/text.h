/* The user's text (paths, symbols, source lines) made safe to write out. It is read as UTF-8, through the C
 * library, so a program first sets LC_CTYPE to TEXT_LOCALE. */
#ifndef TEXT_H
#define TEXT_H

#include "printer.h"

#define TEXT_LOCALE "C.UTF-8"

typedef VECTOR(char) TextBuffer;

/* Fills `valid` with the text, unterminated, with U+FFFD for each byte that is not UTF-8. */
void text_make_valid(TextBuffer *valid, const char *text, size_t length);

/* These write valid UTF-8 for a terminal or a format of lines: a control character comes out as '?', and
 * a tab as spaces. Widths count a terminal's columns. */
void print_text(Printer *out, const char *text);
void print_line(Printer *out, const char *text); /* and a newline */
void print_colored(Printer *out, const char *code, const char *text);
void print_text_bytes(Printer *out, const char *text, size_t length);
/* Exactly `width` wide: padded, or with "..." for its middle. */
void print_text_fitted(Printer *out, const char *text, size_t width);

size_t text_width(const char *text);

/* "s" unless the count is 1. */
static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
