/* Writes the reports or the comparison, and judges the budgets. */
#include "passes.h"

#include <stdlib.h>
#include <string.h>

/* Whether someone is watching: both streams are terminals, and make is not in charge. */
static bool is_interactive(void)
{
    return is_terminal(stderr) && is_terminal(stdout) && !getenv("MAKELEVEL");
}

static void tell_written(const char *path, const Timing *timings, size_t count, Diagnostics *diag)
{
    uint64_t cycles = 0, instructions = 0;
    bool is_partial = false;
    for (size_t i = 0; i < count; i++) {
        cycles += timings[i].totals.cycles;
        instructions += timings[i].totals.instructions;
        is_partial |= timings[i].program->skipped.count;
    }
    diag_report(diag, SEVERITY_NOTE, (Location){0}, "wrote %s: %llu instructions, %llu cycles in one pass%s",
                path, (unsigned long long)instructions, (unsigned long long)cycles,
                is_partial ? ", without the code skipped" : "");
}

/* Reports on the programs from `first` up to `end`. */
static void write_report(const Job *job, const char *path, uint32_t first, uint32_t end)
{
    static Report *const formats[] = {
        [FORMAT_LISTING] = report_listing,
        [FORMAT_JSON] = report_json,
        [FORMAT_SUMMARY] = report_summary,
        [FORMAT_SOURCE] = report_source,
        [FORMAT_HTML] = report_html,
        [FORMAT_CALLGRIND] = report_callgrind,
        [FORMAT_TRACE_EVENT] = report_trace_events,
    };
    const Options *options = job->options;
    const Timing *timings = job->timings + first;
    uint32_t count = end - first;
    Output output;
    if (!output_open(&output, path, options, count ? job->programs.items + first : NULL, count, job->diag))
        return;
    Printer out = {.stream = output.stream, .color = options_want_color(options, output.stream)};
    formats[options->format](&out, timings, count, &options->report);
    printer_finish(&out);
    bool is_file = output.temporary;
    if (output_close(&output, job->diag) && is_file && is_interactive())
        tell_written(path, timings, count, job->diag);
}

static void write_own_listings(const Job *job)
{
    Arena arena = {0};
    for (uint32_t i = 0; i < job->options->inputs.count; i++) {
        const Input *input = &job->inputs[i];
        bool has_own_file = input->is_file && !names_descriptor(input->path);
        if (job->is_usable[i])
            write_report(job, has_own_file ? arena_printf(&arena, "%s.timing", input->path) : NULL,
                         job->starts[i], job->starts[i + 1]);
    }
    arena_free(&arena);
}

/* One report over several inputs is written only if it covers them all. */
void write_reports(const Job *job)
{
    if (!job->options->output && job->options->format == FORMAT_LISTING)
        write_own_listings(job);
    else if (job->all_usable)
        write_report(job, job->options->output, 0, job->programs.count);
}

/* A plain copy of an older version still reads today's includes. Only assembly has any, and it is one
 * program. */
static void note_shared_include(const Job *job)
{
    if (job->starts[1] != 1 || job->programs.count != 2)
        return;
    const Program *old = job->programs.items, *new = old + 1;
    for (uint32_t i = 0; i < old->included_files.count; i++) {
        for (uint32_t k = 0; k < new->included_files.count; k++) {
            if (strcmp(old->included_files.items[i], new->included_files.items[k]) != 0)
                continue;
            diag_report(
                job->diag, SEVERITY_NOTE, (Location){0},
                "both include %s, so no change to it can show; --expand makes a baseline that stands alone",
                old->included_files.items[i]);
            return;
        }
    }
}

void write_comparison(const Job *job)
{
    const Options *options = job->options;
    Output output;
    if (!job->all_usable ||
        !output_open(&output, options->output, options, job->programs.items, job->programs.count, job->diag))
        return;
    note_shared_include(job);
    Printer out = {.stream = output.stream};
    report_comparison(&out, job->timings, job->starts[1], job->programs.count, options->format == FORMAT_JSON,
                      options->report.all_caveats);
    printer_finish(&out);
    output_close(&output, job->diag);
}

void judge_programs(const Job *job)
{
    const Options *options = job->options;
    uint32_t first = options->wants_comparison ? job->starts[1] : 0;
    for (uint32_t p = first; p < job->programs.count && options->advice; p++)
        report_warnings(job->diag, &job->timings[p]);
    if (job->all_usable)
        report_budgets(job->diag, job->timings + first, job->programs.count - first, options->budgets.items,
                       options->budgets.count);
}
