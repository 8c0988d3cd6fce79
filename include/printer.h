/* Gathers a report's text in memory, and hands it to a stream in large pieces. A report is made of millions
 * of small ones, and a call of stdio for each would cost more than all the rest of writing it. */
#ifndef PRINTER_H
#define PRINTER_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "alloc.h"

/* Set the first two to start one. The caller checks the stream for a failed write. */
typedef struct {
    FILE *stream;
    bool color;
    VECTOR(char) pending;
} Printer;

/* Writes what is pending, and releases the memory. */
void printer_finish(Printer *out);
/* Writes what is pending, and makes room for at least that many bytes. */
void printer_make_room(Printer *out, size_t size);

/* Appends that many bytes, which the caller fills in before it prints again. */
static inline char *printer_extend(Printer *out, size_t size)
{
    if (size >= out->pending.capacity - out->pending.count)
        printer_make_room(out, size + 1);
    char *added = out->pending.items + out->pending.count;
    out->pending.count += (uint32_t)size;
    return added;
}

/* These print their arguments as they are. A name from the user goes through print_text, in text.h. */
static inline void print_bytes(Printer *out, const void *bytes, size_t size)
{
    memcpy(printer_extend(out, size), bytes, size);
}

static inline void print_string(Printer *out, const char *string)
{
    print_bytes(out, string, strlen(string));
}

static inline void print_spaces(Printer *out, size_t count)
{
    memset(printer_extend(out, count), ' ', count);
}

/* Like "%-*s" and "%*s". */
void print_left(Printer *out, const char *string, size_t width);
void print_right(Printer *out, const char *string, size_t width);
/* Like "%*llu". */
void print_number(Printer *out, uint64_t number, size_t width);
void print_format(Printer *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* A terminal's code for a colour, such as "1;31", or "0" for none; nothing unless colour is on. */
void print_color(Printer *out, const char *code);

/* Writes a number's digits so that they end just before `end`, and gives the first. */
char *spell_number(char *end, uint64_t number);

#endif
