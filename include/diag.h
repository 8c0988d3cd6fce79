/* Messages to the user, in a compiler's form: FILE:LINE:COLUMN: error: ..., the line, and a caret. */
#ifndef DIAG_H
#define DIAG_H

#include <stdbool.h>
#include <stdio.h>

#include "alloc.h"

enum { DIAG_MAX_ERRORS = 20 };

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    const char *path;      /* null: the program's own name */
    uint32_t line, column; /* from 1; 0 leaves it out */
    const char *text;      /* the line to quote, without its end; may be null */
    size_t text_length;
} Location;

typedef struct {
    FILE *stream; /* null: count, and print nothing */
    bool color;
    uint32_t errors; /* all of them, though only DIAG_MAX_ERRORS are printed */
    uint32_t warnings;
} Diagnostics;

/* Long messages and lines are clipped, and control characters in them are defused. */
void diag_report(Diagnostics *diag, Severity severity, Location where, const char *format, ...)
    PRINTF_LIKE(4, 5);
void diag_vreport(Diagnostics *diag, Severity severity, Location where, const char *format, va_list arguments)
    PRINTF_LIKE(4, 0);

/* An error about a whole file, or with a null path about the run. */
void diag_error(Diagnostics *diag, const char *path, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
