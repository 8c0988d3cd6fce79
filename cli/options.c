/* Parses the command line by the table of options, and refuses options that contradict each other. */
#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "option_table.h"
#include "platform/platform.h"
#include "portable.h"
#include "preprocess.h"

/* getopt gives a short option's letter, and for a long option this plus its row. */
enum { FIRST_LONG_CODE = 256 };

typedef struct {
    Options *options;
    Diagnostics *diag;
    bool *is_given; /* by row of the table */
    FILE *as_given;
} OptionParser;

static int letter_of(const Option *option)
{
    return option->name && !option->name[1] ? *option->name : option->letter;
}

static void *field_of(const OptionParser *parser, const Option *option)
{
    return (char *)parser->options + option->field;
}

/* Writes the table in getopt's two forms. */
static struct option *describe_to_getopt(Arena *arena, const char **letters)
{
    struct option *names = ARENA_NEW(arena, struct option, option_count + 1), *next = names;
    *letters = ":";
    for (size_t row = 0; row < option_count; row++) {
        const Option *option = &option_table[row];
        if (!option->read)
            continue;
        int takes = !*option->value         ? no_argument
                    : *option->value == '[' ? optional_argument
                                            : required_argument;
        if (option->name[1])
            *next++ = (struct option){option->name, takes, NULL, FIRST_LONG_CODE + (int)row};
        if (letter_of(option))
            *letters = arena_printf(arena, "%s%c%s", *letters, letter_of(option),
                                    takes == required_argument ? ":" : "");
    }
    return names;
}

static void apply_option(OptionParser *parser, int code, const char *text, int argc)
{
    size_t row = 0;
    while (code != letter_of(&option_table[row]) && code != FIRST_LONG_CODE + (int)row)
        row++;
    const Option *option = &option_table[row];
    OptionValue value = {option->name, text ? text : option->implied, option->words, &parser->options->arena,
                         (uint32_t)argc};
    const char *wanted = option->read(&value, field_of(parser, option));
    if (wanted)
        diag_error(parser->diag, NULL, "%s%s takes %s, not '%s'", option->name[1] ? "--" : "-", option->name,
                   wanted, value.text);
    parser->is_given[row] = true;
    if (option->field != offsetof(Options, output) && option->field != offsetof(Options, color))
        fprintf(parser->as_given, " %s%s%s%s", option->name[1] ? "--" : "-", option->name,
                text && option->name[1] ? "=" : "", text ? text : "");
}

static void read_arguments(OptionParser *parser, int argc, char **argv)
{
    Options *options = parser->options;
    const char *letters;
    const struct option *names = describe_to_getopt(&options->arena, &letters);
    opterr = 0;
    for (int code; (code = getopt_long_only(argc, argv, letters, names, NULL)) != -1;) {
        if (code == ':' || code == '?') {
            diag_error(parser->diag, NULL,
                       code == ':' ? "'%s' needs a value" : "unknown or ambiguous option '%s'",
                       argv[optind - 1]);
            return;
        }
        apply_option(parser, code, optarg, argc);
    }
    OptionValue input = {.text = "-", .arena = &options->arena, .most = (uint32_t)argc + 1};
    if (optind >= argc)
        add_text(&input, &options->inputs);
    for (int i = optind; i < argc; i++) {
        input.text = argv[i];
        add_text(&input, &options->inputs);
    }
}

/* The first option in force that the list names, as "optimize" or, for a choice, as "format=summary". */
static const Option *find_in_force(const OptionParser *parser, const char *list)
{
    for (size_t row = 0; row < option_count; row++) {
        const Option *option = &option_table[row];
        if (!option->read)
            continue;
        bool is_set = option->read == read_flag ? *(bool *)field_of(parser, option) : parser->is_given[row];
        if (is_set && find_word(option->name, list) >= 0)
            return option;
        size_t length = strlen(option->name);
        if (option->read == read_word && !strncmp(list, option->name, length) && list[length] == '=' &&
            find_word(list + length + 1, option->words) == *(int *)field_of(parser, option))
            return option;
    }
    return NULL;
}

static void report_need(Diagnostics *diag, const Option *option)
{
    int length = (int)strcspn(option->needs, ",");
    const char *rest = option->needs + length;
    diag_error(diag, NULL, "--%s needs --%.*s%s%s", option->name, length, option->needs,
               *rest ? " or --" : "", rest + strspn(rest, ", "));
}

/* An option that would be ignored is refused, or the user would think that it took effect. */
static void check_combination(const OptionParser *parser)
{
    const Options *options = parser->options;
    Diagnostics *diag = parser->diag;
    for (size_t row = 0; row < option_count; row++) {
        const Option *option = &option_table[row];
        if (!parser->is_given[row])
            continue;
        if (option->needs && !find_in_force(parser, option->needs))
            report_need(diag, option);
        const Option *other = option->excludes ? find_in_force(parser, option->excludes) : NULL;
        if (other)
            diag_error(diag, NULL, "--%s does not go with --%s%s", option->name, other->name,
                       strcmp(other->name, "classic") ? ""
                                                      : " or the name spu_timing, which leave out branches");
    }
    const Option *single = find_in_force(parser, "optimize, expand");
    if (single && options->inputs.count != 1)
        diag_error(diag, NULL, "--%s takes one file", single->name);
    if (options->wants_run && !options->wants_comparison && options->inputs.count != 1)
        diag_error(diag, NULL,
                   "--run takes one file; name a function as --run=FUNCTION, and link several files first");
    if (options->run.wants_trace && options->format == FORMAT_CALLGRIND)
        diag_error(diag, NULL, "--trace goes with the formats summary, listing, source, html and json");
    if (options->format == FORMAT_TRACE_EVENT && (!options->wants_run || options->run.wants_trace))
        diag_error(diag, NULL,
                   "--format=trace-event writes the timeline of a run: it needs --run, and takes no --trace");
    if (options->wants_timeline && options->format != FORMAT_JSON && options->format != FORMAT_HTML)
        diag_error(diag, NULL, "--timeline goes with --format=json; --format=html draws it");
    if (options->wants_comparison && options->inputs.count != 2)
        diag_error(diag, NULL, "--compare takes two files: the old and the new");
    if (options->wants_comparison && find_in_force(parser, "format") && options->format != FORMAT_JSON)
        diag_error(diag, NULL, "--compare has no format but its table and json");
}

/* Sets what follows from the options that were given. */
static void derive_settings(Options *options, const char *command)
{
    const char *slash = strrchr(command, '/');
    TimingOptions *timing = &options->timing;
    timing->machine.classic |= !strcmp(slash ? slash + 1 : command, "spu_timing");
    timing->machine.march = options->read.march;
    bool is_report = options->format != FORMAT_LISTING && !options->wants_comparison;
    bool shows_advice =
        options->format == FORMAT_JSON || options->format == FORMAT_SUMMARY || options->format == FORMAT_HTML;
    timing->advice = options->advice || (is_report && shows_advice);
    timing->counts_only = options->format == FORMAT_LISTING && !timing->advice && !options->budgets.count &&
                          !options->wants_comparison && !options->wants_optimization;
    timing->loop_details = options->advice || is_report || options->report.loop_charts;
    options->report.trace = options->run.wants_trace;
    options->run.memory = timing->memory;
    if (options->format == FORMAT_HTML || options->wants_timeline)
        options->run.timeline_limit = MAX_PAGE_EVENTS;
    if (options->format == FORMAT_TRACE_EVENT)
        options->run.timeline_limit = MAX_TRACE_EVENTS;
    options->read.straight_line = timing->machine.classic;
    options->read.keep_statements = options->wants_expansion;
    options->read.preprocess = preprocess;
    options->optimize.timing = timing;
}

bool options_parse(Options *options, int argc, char **argv, Diagnostics *diag)
{
    *options = (Options){.help = HELP_NONE, .report.threshold = -1};
    char *as_given;
    size_t size;
    OptionParser parser = {options, diag, ARENA_NEW(&options->arena, bool, option_count),
                           memory_stream_open(&as_given, &size)};
    read_arguments(&parser, argc, argv);
    options->wants_run = find_in_force(&parser, "run");
    if (options->wants_run && !options->wants_comparison && !find_in_force(&parser, "format"))
        options->format = FORMAT_SUMMARY;
    fclose(parser.as_given);
    options->as_given = arena_string(&options->arena, as_given, size);
    free(as_given);
    derive_settings(options, argc ? argv[0] : "");
    if (!diag->errors && options->help == HELP_NONE && !options->wants_version)
        check_combination(&parser);
    return !diag->errors;
}

void options_free(Options *options)
{
    arena_free(&options->arena);
}

bool options_want_color(const Options *options, FILE *stream)
{
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return is_terminal(stream) && !(no_color && *no_color) && !(terminal && !strcmp(terminal, "dumb"));
}
