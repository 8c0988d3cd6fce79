/* The command line, parsed. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "compare.h"
#include "lexer.h"
#include "optimize.h"
#include "report.h"

enum { EXIT_USAGE = 2 };

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;
typedef enum { MODE_REPORT, MODE_COMPARE, MODE_OPTIMIZE, MODE_EXPAND, MODE_HELP, MODE_VERSION } Mode;

typedef struct {
    Arena arena;
    Mode mode;
    StringVector inputs; /* at least one; "-" is standard input */
    const char *output;  /* null: the default */
    Report *format;
    ColorChoice color;
    bool warn; /* print the advice */
    VECTOR(Budget) budgets;
    ReadOptions read;
    TimingOptions timing;
    ReportOptions report;
    OptimizeOptions optimize;
} Options;

/* Reports wrong usage, and then gives false. The options need freeing either way. */
bool options_parse(Options *options, int argc, char **argv, Diagnostics *diag);
void options_free(Options *options);
bool options_want_color(const Options *options, FILE *stream);

void print_help(FILE *out);

#endif
