/* Every option. To add one, give it a field in Options, a row here and an entry in share/spu-timing.1. */
#include "option_table.h"

#include "options.h"

#define FIELD(member) .field = offsetof(Options, member)

/* clang-format off */
const Option option_table[] = {
    {.help = "Output"},
    {"output", "=PATH", read_path, FIELD(output), "write there; - is standard output", .letter = 'o'},
    {"format", "=NAME", read_word, FIELD(format), "listing, json, summary, source, html or callgrind",
     .words = "listing, json, summary, source, html, callgrind", .excludes = "optimize, expand"},
    {"function", "=GLOB", add_text, FIELD(timing.functions), "only these functions (repeatable)"},
    {"running-count", "", read_flag, FIELD(report.running_count),
     "listing: put each instruction's issue cycle before it"},
    {"loops", "", read_flag, FIELD(report.loop_charts), "listing: chart each loop's steady state",
     .excludes = "classic, optimize"},
    {"advice", "", read_flag, FIELD(advice), "warn of the costliest lost cycles, with their cures",
     .excludes = "classic, optimize"},
    {"sort", "=KEY", read_word, FIELD(report.sort), "summary: by self, inclusive, cycles, cpi or name",
     .is_rare = true, .words = "self, inclusive, cycles, cpi, name", .needs = "format=summary"},
    {"threshold", "=PERCENT", read_share, FIELD(report.threshold), "summary: all that has at least this share",
     .is_rare = true, .needs = "format=summary"},
    {"call-graph", "[=VIEW]", read_graph_view, FIELD(report.graph), "summary: show callees, or callers",
     .is_rare = true, .words = "callees, callers", .implied = "callees", .needs = "format=summary",
     .excludes = "classic"},
    {"with-instructions", "", read_flag, FIELD(report.with_instructions),
     "source: put each line's instructions beneath it", .is_rare = true, .needs = "format=source"},
    {"source-dir", "=DIR", add_text, FIELD(report.source_dirs), "look for sources here too (repeatable)",
     .is_rare = true},
    {"color", "[=WHEN]", read_word, FIELD(color), "auto, always or never", .is_rare = true,
     .words = "auto, always, never", .implied = "always"},

    {.help = "Input"},
    {"I", " DIR", add_text, FIELD(read.include_dirs), "search DIR for .include and #include"},
    {"D", " NAME[=VALUE]", add_macro, FIELD(read.cpp_macros), "define a macro of the C preprocessor"},
    {"U", " NAME", add_macro, FIELD(read.cpp_macros), "undefine one", .is_rare = true},
    {"defsym", " NAME=VALUE", add_definition, FIELD(read.defsyms), "define an assembler symbol",
     .is_rare = true},
    {"cpp", "", read_flag, FIELD(read.force_cpp), "preprocess a .s file too, as a .S always is",
     .is_rare = true},
    {"expand", "", read_flag, FIELD(wants_expansion), "write the assembly with includes and macros expanded",
     .is_rare = true},
    {"keep-going", "", read_flag, FIELD(read.keep_going), "after errors, time the functions that have none",
     .is_rare = true, .excludes = "optimize"},

    {.help = "Timing (PLACE is LABEL, LABEL+OFFSET, 0xADDRESS, an input LINE or SOURCE:LINE)"},
    {"march", "=CPU", read_march, FIELD(read.march), "cell (the default) or celledp",
     .words = "cell, celledp, cell_edp"},
    {"classic", "", read_flag, FIELD(timing.machine.classic), "as IBM's spu_timing: one straight line, no totals"},
    {"trips", "=PLACE=COUNT", add_trips, FIELD(timing.trips), "this loop runs COUNT times",
     .excludes = "classic"},
    {"default-trips", "=COUNT", read_count, FIELD(timing.default_trips),
     "for a loop whose count is not known (100)", .is_rare = true, .excludes = "classic"},
    {"taken", "=PLACE", add_taken, FIELD(timing.branches), "this conditional branch is taken",
     .is_rare = true, .excludes = "classic, optimize"},
    {"not-taken", "=PLACE", add_not_taken, FIELD(timing.branches), "this one is not", .is_rare = true,
     .excludes = "classic, optimize"},
    {"from", "=PLACE", read_text, FIELD(timing.from), "also time the stretch from here", .is_rare = true,
     .needs = "to", .excludes = "classic, optimize"},
    {"to", "=PLACE", read_text, FIELD(timing.to), "up to here", .is_rare = true, .needs = "from"},

    {.help = "Checking and improving"},
    {"compare", "", read_flag, FIELD(wants_comparison), "show what got slower from the first FILE to the second",
     .excludes = "optimize, expand"},
    {"budget", "=GLOB=CYCLES", add_budget, FIELD(budgets), "fail if one pass of such a function takes more",
     .excludes = "optimize, expand"},
    {"loop-budget", "=NAME=CYCLES", add_loop_budget, FIELD(budgets),
     "the same for an iteration of a loop, or a function's", .is_rare = true,
     .excludes = "classic, optimize, expand"},
    {"optimize", "", read_flag, FIELD(wants_optimization), "write the assembly rescheduled, to standard output",
     .excludes = "classic, expand"},
    {"scratch", "=LIST", read_registers, FIELD(optimize.scratch),
     "registers that it may overwrite, as in 2,37-79", .needs = "optimize"},
    {"no-alias", "", read_flag, FIELD(optimize.no_alias), "promise that every pointer argument is as if restrict",
     .needs = "optimize"},

    {.help = "About"},
    {"help", "[=all]", read_word, FIELD(help), "describe the common options, or all", .letter = 'h',
     .words = "common, all", .implied = "common"},
    {"version", "", read_flag, FIELD(wants_version), "print the version", .is_rare = true},
};
/* clang-format on */

const size_t option_count = COUNT_OF(option_table);
