/* Prints messages with their place and a caret. */
#include "diag.h"

#include <string.h>

enum { MESSAGE_LIMIT = 400, PATH_LIMIT = 1024, QUOTE_LIMIT = 120 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* A file must not be able to drive the user's terminal. */
static void put_defused(FILE *stream, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        fputc((byte < ' ' && byte != '\t') || byte == 0x7f ? '?' : byte, stream);
    }
}

static void set_color(const Diagnostics *diag, const char *code)
{
    if (diag->color)
        fprintf(diag->stream, "\033[%sm", code);
}

static void quote_line(const Diagnostics *diag, Location where)
{
    size_t length = where.text_length;
    if (length && where.text[length - 1] == '\r')
        length--;
    size_t caret = where.column ? where.column - 1 : 0;
    if (caret > length)
        caret = length;
    size_t start = length > QUOTE_LIMIT && caret > QUOTE_LIMIT / 2 ? caret - QUOTE_LIMIT / 2 : 0;
    size_t end = length - start > QUOTE_LIMIT ? start + QUOTE_LIMIT : length;

    fputs(start ? "..." : "", diag->stream);
    put_defused(diag->stream, where.text + start, end - start);
    fputs(end < length ? "...\n" : "\n", diag->stream);
    if (!where.column)
        return;
    fputs(start ? "   " : "", diag->stream);
    for (size_t i = start; i < caret; i++)
        if (!continues_character(where.text[i]))
            fputc(where.text[i] == '\t' ? '\t' : ' ', diag->stream);
    set_color(diag, "1;32");
    fputc('^', diag->stream);
    set_color(diag, "0");
    fputc('\n', diag->stream);
}

void diag_vreport(Diagnostics *diag, Severity severity, Location where, const char *format, va_list arguments)
{
    diag->warnings += severity == SEVERITY_WARNING;
    static const char *const names[] = {"note", "warning", "error"};
    static const char *const colors[] = {"1;36", "1;35", "1;31"};

    diag->errors += severity == SEVERITY_ERROR;
    if (!diag->stream)
        return;
    if (diag->errors > DIAG_MAX_ERRORS) {
        if (severity == SEVERITY_ERROR && diag->errors == DIAG_MAX_ERRORS + 1)
            fprintf(diag->stream, "spu-timing: note: only the first %d errors are shown\n", DIAG_MAX_ERRORS);
        return;
    }

    const char *path = where.path ? where.path : "spu-timing";
    set_color(diag, "1");
    put_defused(diag->stream, path, strnlen(path, PATH_LIMIT));
    if (where.line)
        fprintf(diag->stream, ":%u", where.line);
    if (where.line && where.column)
        fprintf(diag->stream, ":%u", where.column);
    fputs(": ", diag->stream);
    set_color(diag, colors[severity]);
    fprintf(diag->stream, "%s: ", names[severity]);
    set_color(diag, "0");

    char message[MESSAGE_LIMIT];
    int length = vsnprintf(message, sizeof message, format, arguments);
    put_defused(diag->stream, message, strlen(message));
    fputs(length >= MESSAGE_LIMIT ? "...\n" : "\n", diag->stream);
    if (where.text)
        quote_line(diag, where);
}

void diag_report(Diagnostics *diag, Severity severity, Location where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vreport(diag, severity, where, format, arguments);
    va_end(arguments);
}

void diag_error(Diagnostics *diag, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_vreport(diag, SEVERITY_ERROR, (Location){.path = path}, format, arguments);
    va_end(arguments);
}
