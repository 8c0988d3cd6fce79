/* Parses the command line, and refuses options that contradict each other. */
#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "values.h"

enum {
    OPTION_ADVICE = 256,
    OPTION_BUDGET,
    OPTION_CALL_GRAPH,
    OPTION_CLASSIC,
    OPTION_COLOR,
    OPTION_COMPARE,
    OPTION_CPP,
    OPTION_DEFAULT_TRIPS,
    OPTION_DEFSYM,
    OPTION_EXPAND,
    OPTION_FORMAT,
    OPTION_FROM,
    OPTION_FUNCTION,
    OPTION_KEEP_GOING,
    OPTION_LOOP_BUDGET,
    OPTION_LOOPS,
    OPTION_MARCH,
    OPTION_NO_ALIAS,
    OPTION_NOT_TAKEN,
    OPTION_OPTIMIZE,
    OPTION_RUNNING_COUNT,
    OPTION_SCRATCH,
    OPTION_SORT,
    OPTION_SOURCE_DIR,
    OPTION_TAKEN,
    OPTION_THRESHOLD,
    OPTION_TO,
    OPTION_TRIPS,
    OPTION_VERSION,
    OPTION_WITH_INSTRUCTIONS,
    OPTION_END
};

static const struct option long_options[] = {
    {"advice", no_argument, NULL, OPTION_ADVICE},
    {"budget", required_argument, NULL, OPTION_BUDGET},
    {"call-graph", optional_argument, NULL, OPTION_CALL_GRAPH},
    {"classic", no_argument, NULL, OPTION_CLASSIC},
    {"color", optional_argument, NULL, OPTION_COLOR},
    {"compare", no_argument, NULL, OPTION_COMPARE},
    {"cpp", no_argument, NULL, OPTION_CPP},
    {"default-trips", required_argument, NULL, OPTION_DEFAULT_TRIPS},
    {"defsym", required_argument, NULL, OPTION_DEFSYM},
    {"expand", no_argument, NULL, OPTION_EXPAND},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"from", required_argument, NULL, OPTION_FROM},
    {"function", required_argument, NULL, OPTION_FUNCTION},
    {"help", no_argument, NULL, 'h'},
    {"keep-going", no_argument, NULL, OPTION_KEEP_GOING},
    {"loop-budget", required_argument, NULL, OPTION_LOOP_BUDGET},
    {"loops", no_argument, NULL, OPTION_LOOPS},
    {"march", required_argument, NULL, OPTION_MARCH},
    {"no-alias", no_argument, NULL, OPTION_NO_ALIAS},
    {"not-taken", required_argument, NULL, OPTION_NOT_TAKEN},
    {"optimize", no_argument, NULL, OPTION_OPTIMIZE},
    {"output", required_argument, NULL, 'o'},
    {"running-count", no_argument, NULL, OPTION_RUNNING_COUNT},
    {"scratch", required_argument, NULL, OPTION_SCRATCH},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"source-dir", required_argument, NULL, OPTION_SOURCE_DIR},
    {"taken", required_argument, NULL, OPTION_TAKEN},
    {"threshold", required_argument, NULL, OPTION_THRESHOLD},
    {"to", required_argument, NULL, OPTION_TO},
    {"trips", required_argument, NULL, OPTION_TRIPS},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"with-instructions", no_argument, NULL, OPTION_WITH_INSTRUCTIONS},
    {0},
};

typedef struct {
    Options *options;
    Diagnostics *diag;
    bool seen[OPTION_END];
} Parser;

static const char *name_of(int code)
{
    const struct option *option = long_options;
    while (option->val != code)
        option++;
    return option->name;
}

static void expect(Parser *parser, bool is_valid, int code, const char *value, const char *wanted)
{
    if (!is_valid)
        diag_error(parser->diag, NULL, "--%s takes %s, not '%s'", name_of(code), wanted, value);
}

/* The position of the value among words that ", " separates. */
static unsigned choose(Parser *parser, int code, const char *value, const char *words)
{
    int position = find_word(value, words);
    expect(parser, position >= 0, code, value, arena_printf(&parser->options->arena, "one of %s", words));
    return position < 0 ? 0 : (unsigned)position;
}

static void apply_reading_option(Parser *parser, int code, const char *value)
{
    Options *options = parser->options;
    ReadOptions *read = &options->read;
    if (code == 'I') {
        VECTOR_PUSH(read->include_dirs, value);
    } else if (code == 'D' || code == 'U') {
        if (!*value)
            diag_error(parser->diag, NULL, "-%c needs the name of a macro", code);
        VECTOR_PUSH(read->cpp_macros, arena_printf(&options->arena, "-%c%s", code, value));
    } else if (code == OPTION_DEFSYM) {
        expect(parser, *value != '=' && strchr(value, '='), code, value, "NAME=VALUE");
        VECTOR_PUSH(read->defsyms, value);
    } else if (code == OPTION_MARCH) {
        read->march = choose(parser, code, value, "cell, celledp, cell_edp") ? MARCH_CELLEDP : MARCH_CELL;
    }
}

static void apply_timing_option(Parser *parser, int code, const char *value)
{
    TimingOptions *timing = &parser->options->timing;
    Setting setting = {value, code == OPTION_TAKEN};
    if (code == OPTION_FUNCTION) {
        VECTOR_PUSH(timing->functions, value);
    } else if (code == OPTION_TAKEN || code == OPTION_NOT_TAKEN) {
        VECTOR_PUSH(timing->branches, setting);
    } else if (code == OPTION_TRIPS) {
        const char *count = split_setting(&parser->options->arena, value, &setting.place);
        expect(parser, parse_count(count, &setting.value), code, value,
               "PLACE=COUNT, with a count from 1 to 10^12");
        VECTOR_PUSH(timing->trips, setting);
    } else if (code == OPTION_DEFAULT_TRIPS) {
        expect(parser, parse_count(value, &timing->default_trips), code, value, "a count from 1 to 10^12");
    } else if (code == OPTION_FROM || code == OPTION_TO) {
        *(code == OPTION_FROM ? &timing->from : &timing->to) = value;
    }
}

static void apply_output_option(Parser *parser, int code, const char *value)
{
    static Report *const formats[] = {report_listing, report_json, report_summary,
                                      report_source,  report_html, report_callgrind};
    Options *options = parser->options;
    ReportOptions *report = &options->report;
    if (code == 'o') {
        expect(parser, *value, code, value, "a path");
        options->output = value;
    } else if (code == OPTION_FORMAT) {
        options->format =
            formats[choose(parser, code, value, "listing, json, summary, source, html, callgrind")];
    } else if (code == OPTION_COLOR) {
        options->color = value ? choose(parser, code, value, "auto, always, never") : COLOR_ALWAYS;
    } else if (code == OPTION_SORT) {
        report->sort = choose(parser, code, value, "self, inclusive, cycles, cpi, name");
    } else if (code == OPTION_CALL_GRAPH) {
        report->graph = GRAPH_CALLEES + (value ? choose(parser, code, value, "callees, callers") : 0);
    } else if (code == OPTION_THRESHOLD) {
        expect(parser, parse_amount(value, "%", &report->threshold) && report->threshold <= 100, code, value,
               "a percentage");
    } else if (code == OPTION_SOURCE_DIR) {
        VECTOR_PUSH(report->source_dirs, value);
    } else if (code == OPTION_BUDGET || code == OPTION_LOOP_BUDGET) {
        Budget budget = {.is_loop = code == OPTION_LOOP_BUDGET};
        const char *cycles = split_setting(&options->arena, value, &budget.name);
        expect(parser, parse_amount(cycles, "", &budget.cycles), code, value, "NAME=CYCLES");
        VECTOR_PUSH(options->budgets, budget);
    } else if (code == OPTION_SCRATCH) {
        expect(parser, parse_registers(value, options->optimize.scratch), code, value,
               "registers from 2 to 127, as in 2,37-79");
    }
}

static void read_arguments(Parser *parser, int argc, char **argv)
{
    opterr = 0;
    for (int code; (code = getopt_long_only(argc, argv, ":o:I:D:U:h", long_options, NULL)) != -1;) {
        if (code == ':' || code == '?') {
            diag_error(parser->diag, NULL,
                       code == ':' ? "'%s' needs a value" : "unknown or ambiguous option '%s'",
                       argv[optind - 1]);
            return;
        }
        parser->seen[code] = true;
        apply_reading_option(parser, code, optarg);
        apply_timing_option(parser, code, optarg);
        apply_output_option(parser, code, optarg);
    }
    for (int i = optind; i < argc; i++)
        VECTOR_PUSH(parser->options->inputs, argv[i]);
    if (!parser->options->inputs.count)
        VECTOR_PUSH(parser->options->inputs, "-");
}

/* Each list ends with 0. An option that would be ignored is refused, lest the user think that it took effect.
 */
static void refuse(Parser *parser, bool applies, const int *codes, const char *reason)
{
    for (; applies && *codes; codes++)
        if (parser->seen[*codes])
            diag_error(parser->diag, NULL, "--%s %s", name_of(*codes), reason);
}

#define CODES(...) ((const int[]){__VA_ARGS__, 0})

static void check_combination(Parser *parser)
{
    const Options *options = parser->options;
    const bool *seen = parser->seen;
    refuse(parser, options->timing.machine.classic,
           CODES(OPTION_ADVICE, OPTION_LOOPS, OPTION_LOOP_BUDGET, OPTION_TAKEN, OPTION_NOT_TAKEN,
                 OPTION_TRIPS, OPTION_DEFAULT_TRIPS, OPTION_FROM, OPTION_CALL_GRAPH, OPTION_OPTIMIZE),
           "needs branches, which --classic and the name spu_timing leave out");
    refuse(parser, seen[OPTION_OPTIMIZE],
           CODES(OPTION_COMPARE, OPTION_FORMAT, OPTION_KEEP_GOING, OPTION_BUDGET, OPTION_LOOP_BUDGET,
                 OPTION_FROM, OPTION_ADVICE, OPTION_LOOPS, OPTION_TAKEN, OPTION_NOT_TAKEN),
           "does not go with --optimize");
    refuse(parser, !seen[OPTION_OPTIMIZE], CODES(OPTION_SCRATCH, OPTION_NO_ALIAS), "needs --optimize");
    refuse(parser, options->format != report_summary, CODES(OPTION_SORT, OPTION_THRESHOLD, OPTION_CALL_GRAPH),
           "needs --format=summary");
    refuse(parser, options->format != report_source, CODES(OPTION_WITH_INSTRUCTIONS),
           "needs --format=source");
    refuse(parser, !seen[OPTION_TO], CODES(OPTION_FROM), "needs --to");
    refuse(parser, !seen[OPTION_FROM], CODES(OPTION_TO), "needs --from");
    refuse(parser, options->inputs.count != 1, CODES(OPTION_OPTIMIZE, OPTION_EXPAND), "takes one file");
    refuse(parser, seen[OPTION_EXPAND],
           CODES(OPTION_OPTIMIZE, OPTION_COMPARE, OPTION_FORMAT, OPTION_BUDGET, OPTION_LOOP_BUDGET),
           "does not go with --expand");
    refuse(parser, options->inputs.count != 2, CODES(OPTION_COMPARE), "takes two files: the old and the new");
    refuse(parser, seen[OPTION_FORMAT] && options->format != report_json, CODES(OPTION_COMPARE),
           "has no format but its table and json");
}

bool options_parse(Options *options, int argc, char **argv, Diagnostics *diag)
{
    *options = (Options){.format = report_listing, .report.threshold = -1};
    Parser parser = {.options = options, .diag = diag};
    read_arguments(&parser, argc, argv);

    const bool *seen = parser.seen;
    const char *slash = argc ? strrchr(argv[0], '/') : NULL;
    bool classic = seen[OPTION_CLASSIC] || (argc && !strcmp(slash ? slash + 1 : argv[0], "spu_timing"));
    options->mode = seen['h']               ? MODE_HELP
                    : seen[OPTION_VERSION]  ? MODE_VERSION
                    : seen[OPTION_OPTIMIZE] ? MODE_OPTIMIZE
                    : seen[OPTION_EXPAND]   ? MODE_EXPAND
                    : seen[OPTION_COMPARE]  ? MODE_COMPARE
                                            : MODE_REPORT;
    bool is_rich = options->mode == MODE_REPORT && options->format != report_listing;
    options->warn = seen[OPTION_ADVICE];
    options->read.force_cpp = seen[OPTION_CPP];
    options->read.keep_going = seen[OPTION_KEEP_GOING];
    options->read.straight_line = classic;
    options->timing.machine = (Machine){options->read.march, classic};
    options->timing.advice = is_rich || seen[OPTION_ADVICE];
    options->timing.loop_details = options->timing.advice || seen[OPTION_LOOPS];
    options->report.running_count = seen[OPTION_RUNNING_COUNT];
    options->report.loop_charts = seen[OPTION_LOOPS];
    options->report.with_instructions = seen[OPTION_WITH_INSTRUCTIONS];
    options->optimize.no_alias = seen[OPTION_NO_ALIAS];
    options->optimize.timing = &options->timing;
    if (!diag->errors && options->mode < MODE_HELP)
        check_combination(&parser);
    return !diag->errors;
}

void options_free(Options *options)
{
    free(options->inputs.items);
    free(options->budgets.items);
    free(options->read.include_dirs.items);
    free(options->read.cpp_macros.items);
    free(options->read.defsyms.items);
    free(options->timing.functions.items);
    free(options->timing.branches.items);
    free(options->timing.trips.items);
    free(options->report.source_dirs.items);
    arena_free(&options->arena);
}

bool options_want_color(const Options *options, FILE *stream)
{
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_color && *no_color) && !(terminal && !strcmp(terminal, "dumb"));
}
