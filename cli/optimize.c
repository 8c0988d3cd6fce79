/* Runs the optimizer, and writes its result. */
#include "guided.h"
#include "rereader.h"

#include <time.h>

static void show_progress(void *context, uint32_t done, uint32_t total)
{
    Rereader *rereader = context;
    rereader->shows_progress |= clock() > CLOCKS_PER_SEC;
    if (rereader->shows_progress && total)
        fprintf(stderr, "\rspu-timing: optimizing, %3.0f%%", 100.0 * done / total);
}

static void warn_of_size(const char *path, const Optimized *result, Diagnostics *diag)
{
    if (result->size_after > LOCAL_STORE_SIZE && result->size_after > result->size_before)
        diag_report(diag, SEVERITY_WARNING, (Location){.path = path},
                    "code and data grew from %llu to %llu bytes, and the local store holds %d; "
                    "choose what to optimize with --function",
                    (unsigned long long)result->size_before, (unsigned long long)result->size_after,
                    LOCAL_STORE_SIZE);
}

static void optimize_program(Rereader *rereader, Job *job, ChosenStretch stretch)
{
    const Program *program = &rereader->program;
    const Options *options = job->options;
    Diagnostics *diag = job->diag;
    OptimizeOptions settings = options->optimize;
    settings.heading =
        arena_printf(&rereader->arena, "Written by spu-timing " VERSION "%s", options->as_given);
    settings.stretch = stretch;
    settings.read = read_again;
    settings.progress = is_terminal(stderr) ? show_progress : NULL;
    settings.context = rereader;
    Optimized result;
    bool is_good = true;
    if (job->executions)
        is_good = optimize_by_run(&result, job, program, settings);
    else
        optimize(&result, program, &settings);
    if (rereader->shows_progress)
        fputs("\r\033[K", stderr);

    Output output;
    if (is_good && output_open(&output, options->output, options, program, 1, diag)) {
        fwrite(result.text, 1, result.size, output.stream);
        if (output_close(&output, diag)) {
            report_optimized(stderr, &result);
            for (uint32_t i = 0; i < result.warnings.count; i++)
                diag_report(diag, SEVERITY_WARNING,
                            (Location){.path = program->path, .line = result.warnings.items[i].line}, "%s",
                            result.warnings.items[i].text);
            warn_of_size(program->path, &result, diag);
        }
    }
    optimized_free(&result);
}

/* From the first instruction that a timed stretch passes to the last. It may be null. */
static ChosenStretch span_of(const Schedule *stretch)
{
    ChosenStretch span = {UINT32_MAX, 0};
    for (uint32_t i = 0; stretch && i < stretch->path.instruction_count; i++)
        span = (ChosenStretch){MINIMUM(span.first, stretch->instructions[i]),
                               MAXIMUM(span.end, stretch->instructions[i] + 1)};
    return span;
}

/* The job has read the input as it is, so that errors point into the user's own file. The optimizer edits
 * the preprocessed text. */
void write_optimized(Job *job)
{
    const Input *input = job->inputs;
    Diagnostics *diag = job->diag;
    if (diag->errors)
        return;
    if (job->programs.count != 1 || !job->programs.items[0].text) {
        diag_error(diag, input->path,
                   "--optimize rewrites assembly, and this is a binary or its disassembly");
        return;
    }
    ChosenStretch stretch = span_of(job->timings->stretch);
    if (!job->executions)
        job_free_programs(job);

    Rereader rereader;
    if (rereader_open(&rereader, input, job->options))
        optimize_program(&rereader, job, stretch);
    else
        diag_error(diag, input->path, "cannot be read again once preprocessed");
    rereader_close(&rereader);
}
