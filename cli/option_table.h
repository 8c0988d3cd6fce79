/* The table of options, from which both the parser and --help come. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include <stdbool.h>

#include "values.h"

/* A row without a reader is a heading of --help. */
typedef struct {
    const char *name;  /* one letter for an option that has no long name */
    const char *value; /* as --help shows it: "" for none, "=PATH", " DIR", or "[=WHEN]" if optional */
    ValueReader *read;
    size_t field; /* the offset in Options of what the reader fills */
    const char *help;
    char letter;          /* the short form of a long option */
    bool is_rare;         /* --help only names it, and --help=all describes it */
    const char *words;    /* for read_word: the choices, in the order of the field's enum */
    const char *implied;  /* the value, if an optional one is left out */
    const char *needs;    /* one of these must be given too, as in "optimize" or "format=summary" */
    const char *excludes; /* none of these may be, as in "compare, format" */
} Option;

extern const Option option_table[];
extern const size_t option_count;

#endif
