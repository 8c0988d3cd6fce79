/* Stretches of assembly text, and the rules of GNU as for comments, spaces, names and strings. */
#ifndef LEXER_ASM_SYNTAX_TEXT_H
#define LEXER_ASM_SYNTAX_TEXT_H

#include <stdbool.h>
#include <string.h>

#include "include/text.h"

typedef struct {
    const char *start, *end;
} Span;

/* The arguments for a "%.*s" that quotes a span in a message. */
enum { SPAN_QUOTE_LIMIT = 60 };
#define QUOTED(span)                                                                                         \
    (span_length(span) < SPAN_QUOTE_LIMIT ? (int)span_length(span) : SPAN_QUOTE_LIMIT), (span).start

static inline size_t span_length(Span span)
{
    return (size_t)(span.end - span.start);
}

static inline bool span_is_empty(Span span)
{
    return span.start == span.end;
}

static inline Span span_of(const char *string)
{
    return (Span){string, string + strlen(string)};
}

static inline bool span_equal(Span a, Span b)
{
    return span_length(a) == span_length(b) &&
           (span_is_empty(a) || !memcmp(a.start, b.start, span_length(a)));
}

/* The first character, or 0. */
static inline char span_peek(Span span)
{
    return (char)(span_is_empty(span) ? 0 : *span.start);
}

static inline bool char_is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r' && c != '\n');
}

static inline bool char_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char char_to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool char_is_letter(char c)
{
    return char_to_lower(c) >= 'a' && char_to_lower(c) <= 'z';
}

static inline bool char_starts_name(char c)
{
    return char_is_letter(c) || c == '_' || c == '.' || c == '$' || (unsigned char)c >= 0x80;
}

static inline bool char_is_in_name(char c)
{
    return char_starts_name(c) || char_is_digit(c);
}

/* 16 for anything but a hexadecimal digit. */
static inline unsigned char_digit_value(char c)
{
    c = char_to_lower(c);
    return (unsigned)(char_is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16);
}

static inline void span_skip_blanks(Span *span)
{
    while (span->start < span->end && char_is_blank(*span->start))
        span->start++;
}

static inline Span span_trim(Span span)
{
    span_skip_blanks(&span);
    while (span.start < span.end && char_is_blank(span.end[-1]))
        span.end--;
    return span;
}

/* Takes the digits at the front. The number stops growing once it is past INT32_MAX. */
static inline int64_t span_take_decimal(Span *span)
{
    int64_t number = 0;
    for (; char_is_digit(span_peek(*span)); span->start++)
        number = number < INT32_MAX ? number * 10 + (*span->start - '0') : number;
    return number;
}

bool span_is_zeros(Span span);
/* A terminated copy. */
char *span_copy(Arena *arena, Span span);

/* These two ignore case. */
bool span_spells(Span span, const char *word);
bool span_starts_with(Span span, const char *word);

/* Each of these takes something from the front of a span; only span_take skips blanks. */
bool span_take(Span *span, char c);
Span span_take_name(Span *span);
/* Up to the character, or to the end. */
Span span_take_until(Span *span, char c);
/* Appends the bytes that a "string" stands for, and says whether there was a whole one. */
bool span_take_string(Span *span, TextBuffer *bytes);
/* A character constant, from its opening quote. */
unsigned span_take_character(Span *span);
/* A line, which is given without its end. */
Span span_take_line(Span *span);

/* Without a byte order mark. */
Span text_without_mark(Span text);
/* The number of the line that holds `at`, from 1. */
uint32_t text_line_number(Span text, const char *at);

void buffer_append(TextBuffer *buffer, Span text);
void buffer_append_number(TextBuffer *buffer, int64_t number);

static inline Span buffer_span(const TextBuffer *buffer)
{
    return buffer->count ? (Span){buffer->items, buffer->items + buffer->count} : span_of("");
}

/* Copies terminated text to `clean` with spaces for its comments and a line end for each ';' between
 * statements, so that offsets stay the same. Returns null, or where it met a comment that is never closed. At
 * a zero byte outside comments and strings it stops, and returns that. */
const char *text_blank_comments(char *clean, Span text);

/* Appends a statement without the spaces that GNU as drops, and with numbers for its character constants.
 * What spaces remain separate a macro's arguments. */
void text_squeeze(TextBuffer *buffer, Span statement);

#endif
