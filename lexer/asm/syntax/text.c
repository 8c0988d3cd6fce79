/* Comments, spaces, names and strings. */
#include "lexer/asm/syntax/text.h"

#include <inttypes.h>
#include <stdio.h>

char *span_copy(Arena *arena, Span span)
{
    return arena_string(arena, span.start, span_length(span));
}

bool span_is_zeros(Span span)
{
    while (!span_is_empty(span) && !*span.start)
        span.start++;
    return span_is_empty(span);
}

bool span_starts_with(Span span, const char *word)
{
    for (; *word; word++, span.start++)
        if (char_to_lower(span_peek(span)) != char_to_lower(*word))
            return false;
    return true;
}

bool span_spells(Span span, const char *word)
{
    return span_length(span) == strlen(word) && span_starts_with(span, word);
}

bool span_take(Span *span, char c)
{
    span_skip_blanks(span);
    if (span_peek(*span) != c)
        return false;
    span->start++;
    span_skip_blanks(span);
    return true;
}

Span span_take_name(Span *span)
{
    const char *start = span->start;
    if (char_starts_name(span_peek(*span)))
        while (char_is_in_name(span_peek(*span)))
            span->start++;
    return (Span){start, span->start};
}

Span span_take_until(Span *span, char c)
{
    const char *start = span->start, *found = memchr(start, c, span_length(*span));
    span->start = found ? found : span->end;
    return (Span){start, span->start};
}

Span span_take_line(Span *span)
{
    Span line = span_take_until(span, '\n');
    span->start += !span_is_empty(*span);
    return line;
}

Span text_without_mark(Span text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (span_starts_with(text, byte_order_mark))
        text.start += sizeof byte_order_mark - 1;
    return text;
}

uint32_t text_line_number(Span text, const char *at)
{
    uint32_t number = 1;
    for (const char *c = text.start; c < at; c++)
        number += *c == '\n';
    return number;
}

static char escaped_letter(char letter)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return (char)(found ? meanings[found - letters] : letter);
}

/* What follows a backslash in a string. */
static char take_escape(Span *span)
{
    char first = *span->start++;
    unsigned number = 0;
    if (char_is_digit(first)) {
        span->start--;
        for (int i = 0; i < 3 && char_is_digit(span_peek(*span)); i++)
            number = number * 8 + char_digit_value(*span->start++);
    } else if (char_to_lower(first) == 'x') {
        while (char_digit_value(span_peek(*span)) < 16)
            number = number * 16 + char_digit_value(*span->start++);
    } else {
        return (char)(first == 'v' ? '\v' : escaped_letter(first));
    }
    return (char)number;
}

bool span_take_string(Span *span, TextBuffer *bytes)
{
    if (span_peek(*span) != '"')
        return false;
    for (Span rest = {span->start + 1, span->end}; !span_is_empty(rest);) {
        char c = *rest.start++;
        if (c == '"') {
            *span = rest;
            return true;
        }
        if (c == '\\' && !span_is_empty(rest))
            c = take_escape(&rest);
        VECTOR_PUSH(*bytes, c);
    }
    return false;
}

unsigned span_take_character(Span *span)
{
    span->start++;
    char c = span_peek(*span);
    span->start += !span_is_empty(*span);
    if (c == '\\' && !span_is_empty(*span))
        c = escaped_letter(*span->start++);
    span->start += span_peek(*span) == '\'';
    return (unsigned char)c;
}

void buffer_append(TextBuffer *buffer, Span text)
{
    size_t length = span_length(text);
    if (!length)
        return;
    VECTOR_RESERVE(*buffer, buffer->count + length);
    memcpy(buffer->items + buffer->count, text.start, length);
    buffer->count += (uint32_t)length;
}

void buffer_append_number(TextBuffer *buffer, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    buffer_append(buffer, span_of(digits));
}

/* The length of the string or character constant at `start`, which never runs past its line. */
static size_t quoted_length(const char *start, const char *end)
{
    const char *at = start + 1;
    while (at < end && *at != '\n') {
        if (*at == '"' && *start == '"')
            return (size_t)(at + 1 - start);
        at += *at == '\\' && at + 1 < end && at[1] != '\n' ? 2 : 1;
        if (*start == '\'')
            return (size_t)(at - start) + (at < end && *at == '\'');
    }
    return (size_t)(at - start);
}

/* The end of the comment that starts here; `at` if none starts, and null if it is never closed. */
static const char *comment_end(const char *at, const char *end)
{
    Span rest = {at, end};
    if (*at == '#' || at[1] == '/')
        return span_take_until(&rest, '\n').end;
    if (at[1] != '*')
        return at;
    for (rest.start += 2; span_take_until(&rest, '*').end < end; rest.start++)
        if (rest.start[1] == '/')
            return rest.start + 2;
    return NULL;
}

const char *text_blank_comments(char *clean, Span text)
{
    for (const char *at = text.start, *after; at < text.end; clean += after - at, at = after) {
        after = at + strcspn(at, "#/;\"'");
        if (after > at) {
            memcpy(clean, at, (size_t)(after - at));
        } else if (!*at) {
            return at;
        } else if (*at == '"' || *at == '\'') {
            after += quoted_length(at, text.end);
            /* The scanner would take a zero byte for the end, so another control character stands in. */
            for (ptrdiff_t i = 0; i < after - at; i++)
                clean[i] = (char)(at[i] ? at[i] : '\1');
        } else if (*at == ';' || (after = comment_end(at, text.end)) == at) {
            *clean = (char)(*after++ == ';' ? '\n' : '/');
        } else {
            memset(clean, ' ', (size_t)((after ? after : text.end) - at));
            if (!after)
                return at;
        }
    }
    return NULL;
}

void text_squeeze(TextBuffer *buffer, Span statement)
{
    bool is_in_head = true, follows_word = false;
    Span rest = span_trim(statement);
    while (!span_is_empty(rest)) {
        const char *start = rest.start;
        if (char_is_blank(*start)) {
            span_skip_blanks(&rest);
            char next = *rest.start;
            bool ends_head = is_in_head && start[-1] != ':' && next != ':';
            if (ends_head || (follows_word && (char_is_in_name(next) || strchr("\"'\\", next))))
                VECTOR_PUSH(*buffer, ' ');
            is_in_head &= !ends_head;
        } else if (*start == '\'') {
            buffer_append_number(buffer, span_take_character(&rest));
        } else if (*start == '"') {
            rest.start += quoted_length(start, rest.end);
            buffer_append(buffer, (Span){start, rest.start});
        } else {
            VECTOR_PUSH(*buffer, *rest.start++);
        }
        follows_word = char_is_in_name(*start) || *start == '"';
    }
}
