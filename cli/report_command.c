/* Reads the inputs, times them, and writes a report or a comparison. */
#include "commands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* All inputs, read and timed. Input i gave the programs from starts[i] up to starts[i + 1]. */
typedef struct {
    Input *inputs;
    bool *is_usable; /* by input: it was read whole, or in part under --keep-going */
    uint32_t *starts;
    ProgramList programs;
    Timing *timings;
    bool all_usable;
} Batch;

bool is_interactive(void)
{
    return isatty(STDERR_FILENO) && isatty(STDOUT_FILENO) && !getenv("MAKELEVEL");
}

static void read_batch(Batch *batch, const Options *options, Diagnostics *diag)
{
    uint32_t count = options->inputs.count;
    *batch = (Batch){.inputs = alloc_zeroed(count, sizeof(Input)),
                     .is_usable = alloc_zeroed(count, sizeof(bool)),
                     .starts = alloc_zeroed(count + 1, sizeof(uint32_t)),
                     .all_usable = true};
    for (uint32_t i = 0; i < count; i++) {
        bool is_whole = input_read(&batch->inputs[i], options->inputs.items[i], diag) &&
                        read_programs(&batch->inputs[i], &options->read, diag, &batch->programs);
        batch->starts[i + 1] = batch->programs.count;
        batch->is_usable[i] = is_whole || batch->starts[i + 1] > batch->starts[i];
        batch->all_usable &= batch->is_usable[i];
    }
}

/* Says whether every setting named something. */
static bool time_batch(Batch *batch, const Options *options, Diagnostics *diag)
{
    batch->timings = alloc_zeroed(batch->programs.count, sizeof(Timing));
    for (uint32_t p = 0; p < batch->programs.count; p++)
        timing_compute(&batch->timings[p], &batch->programs.items[p], &options->timing);
    return !batch->programs.count ||
           timing_check_options(batch->timings, batch->programs.count, &options->timing, diag);
}

static void judge_batch(const Batch *batch, uint32_t first, const Options *options, Diagnostics *diag)
{
    for (uint32_t p = first; p < batch->programs.count && options->warn; p++)
        report_warnings(diag, &batch->timings[p]);
    if (batch->all_usable)
        report_budgets(diag, batch->timings + first, batch->programs.count - first, options->budgets.items,
                       options->budgets.count);
}

static void free_batch(Batch *batch, const Options *options)
{
    for (uint32_t p = 0; p < batch->programs.count; p++)
        timing_free(&batch->timings[p]);
    program_list_free(&batch->programs);
    for (uint32_t i = 0; i < options->inputs.count; i++)
        input_free(&batch->inputs[i]);
    free(batch->timings);
    free(batch->inputs);
    free(batch->is_usable);
    free(batch->starts);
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

static void write_report(const char *path, const Timing *timings, size_t count, const Options *options,
                         Diagnostics *diag)
{
    Output output;
    if (!output_open(&output, path, options, count ? timings->program : NULL, count, diag))
        return;
    ReportOptions report = options->report;
    report.color = options_want_color(options, output.stream);
    options->format(output.stream, timings, count, &report);
    bool is_file = output.temporary;
    if (output_close(&output, diag) && is_file && is_interactive())
        tell_written(path, timings, count, diag);
}

static void write_listings(const Batch *batch, const Options *options, Diagnostics *diag)
{
    Arena arena = {0};
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const char *path = options->inputs.items[i];
        bool has_own_file = batch->inputs[i].is_file && strcmp(path, "/dev/stdin") != 0;
        if (batch->is_usable[i])
            write_report(has_own_file ? arena_printf(&arena, "%s.timing", path) : "-",
                         batch->timings + batch->starts[i], batch->starts[i + 1] - batch->starts[i], options,
                         diag);
    }
    arena_free(&arena);
}

/* One report over several inputs is written only if it covers them all. */
void command_report(const Options *options, Diagnostics *diag)
{
    Batch batch;
    read_batch(&batch, options, diag);
    if (time_batch(&batch, options, diag)) {
        if (!options->output && options->format == report_listing)
            write_listings(&batch, options, diag);
        else if (batch.all_usable)
            write_report(options->output ? options->output : "-", batch.timings, batch.programs.count,
                         options, diag);
        judge_batch(&batch, 0, options, diag);
    }
    free_batch(&batch, options);
}

/* A plain copy of an older version still reads today's includes. Only assembly has any, and it is one
 * program. */
static void note_shared_include(const Batch *batch, Diagnostics *diag)
{
    if (batch->starts[1] != 1 || batch->programs.count != 2)
        return;
    const Program *old = batch->programs.items, *new = old + 1;
    for (uint32_t i = 0; i < old->included_files.count; i++) {
        for (uint32_t k = 0; k < new->included_files.count; k++) {
            if (strcmp(old->included_files.items[i], new->included_files.items[k]) != 0)
                continue;
            diag_report(
                diag, SEVERITY_NOTE, (Location){0},
                "both include %s, so no change to it can show; --expand makes a baseline that stands alone",
                old->included_files.items[i]);
            return;
        }
    }
}

void command_compare(const Options *options, Diagnostics *diag)
{
    Batch batch;
    Output output;
    read_batch(&batch, options, diag);
    uint32_t old_count = batch.starts[1];
    if (time_batch(&batch, options, diag) && batch.all_usable &&
        output_open(&output, options->output ? options->output : "-", options, batch.programs.items,
                    batch.programs.count, diag)) {
        note_shared_include(&batch, diag);
        report_comparison(output.stream, batch.timings, old_count, batch.timings + old_count,
                          batch.programs.count - old_count, options->format == report_json);
        output_close(&output, diag);
        judge_batch(&batch, old_count, options, diag);
    }
    free_batch(&batch, options);
}
