/* The command line, parsed. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "compare.h"
#include "lexer.h"
#include "optimize.h"
#include "report.h"
#include "run.h"

enum { EXIT_USAGE = 2 };

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } ColorChoice;
typedef enum {
    FORMAT_LISTING,
    FORMAT_JSON,
    FORMAT_SUMMARY,
    FORMAT_SOURCE,
    FORMAT_HTML,
    FORMAT_CALLGRIND,
    FORMAT_TRACE_EVENT
} Format;
typedef enum { HELP_COMMON, HELP_ALL, HELP_NONE } HelpChoice;

typedef struct {
    const char *name, *path;
} SaveOption;

typedef struct {
    Arena arena;          /* holds the items of every vector here */
    StringVector inputs;  /* at least one; "-" is standard input */
    const char *output;   /* null: the default */
    const char *as_given; /* all options but those that say where and how to print, each after a blank */
    Format format;
    ColorChoice color;
    HelpChoice help;
    bool wants_version, wants_expansion, wants_comparison, wants_optimization;
    bool advice, fatal_warnings, wants_timeline;
    VECTOR(Budget) budgets;
    bool wants_run;
    RunOptions run;
    VECTOR(SaveOption) saves;
    ReadOptions read;
    TimingOptions timing;
    ReportOptions report;
    OptimizeOptions optimize;
} Options;

/* Reports wrong usage, and then gives false. The options need freeing either way. */
bool options_parse(Options *options, int argc, char **argv, Diagnostics *diag);
void options_free(Options *options);
bool options_want_color(const Options *options, FILE *stream);

void print_help(FILE *out, HelpChoice choice);

#endif
