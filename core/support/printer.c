/* The printer's buffer, and its numbers and formats. */
#include "printer.h"

#include <stdlib.h>

enum { PIECE_SIZE = 128 * 1024, USUAL_FORMAT_SIZE = 256 };

static void write_pending(Printer *out)
{
    if (out->pending.count)
        fwrite(out->pending.items, 1, out->pending.count, out->stream);
    out->pending.count = 0;
}

void printer_make_room(Printer *out, size_t size)
{
    write_pending(out);
    VECTOR_RESERVE(out->pending, MAXIMUM(size, PIECE_SIZE));
}

void printer_finish(Printer *out)
{
    write_pending(out);
    free(out->pending.items);
    *out = (Printer){.stream = out->stream, .color = out->color};
}

void print_left(Printer *out, const char *string, size_t width)
{
    print_string(out, string);
    print_spaces(out, width - MINIMUM(strlen(string), width));
}

void print_right(Printer *out, const char *string, size_t width)
{
    print_spaces(out, width - MINIMUM(strlen(string), width));
    print_string(out, string);
}

char *spell_number(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

void print_number(Printer *out, uint64_t number, size_t width)
{
    size_t digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    if (digits < width)
        print_spaces(out, width - digits);
    spell_number(printer_extend(out, digits) + digits, number);
}

void print_format(Printer *out, const char *format, ...)
{
    char usual[USUAL_FORMAT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if (size < sizeof usual) {
        print_bytes(out, usual, size);
        return;
    }
    write_pending(out);
    va_start(arguments, format);
    vfprintf(out->stream, format, arguments);
    va_end(arguments);
}

void print_color(Printer *out, const char *code)
{
    if (!out->color)
        return;
    print_string(out, "\033[");
    print_string(out, code);
    print_string(out, "m");
}
