/* Recognizes UTF-16 and old Mac line ends, which would otherwise give puzzling errors or no code at all. */
#include "lexer/asm/input/sources.h"

static bool is_wide(Span text)
{
    const char *bytes = text.start;
    if (span_starts_with(text, "\xff\xfe") || span_starts_with(text, "\xfe\xff"))
        return true;
    return span_length(text) >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] &&
           !bytes[0] != !bytes[1];
}

static bool has_only_carriage_returns(Span text)
{
    Span line = span_trim(span_take_line(&text));
    return span_is_empty(text) && memchr(line.start, '\r', span_length(line));
}

const char *text_encoding_problem(Span text)
{
    if (is_wide(text))
        return "the text is in UTF-16 or UTF-32; save it as UTF-8";
    if (has_only_carriage_returns(text))
        return "its lines end in CR alone; save it with LF or CRLF line ends";
    return NULL;
}

bool text_is_readable(Span text, const char *path, Diagnostics *diag)
{
    const char *problem = text_encoding_problem(text);
    if (problem)
        diag_error(diag, path, "%s", problem);
    return !problem;
}
