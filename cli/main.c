/* spu-timing: a static timing analyzer for the Cell SPU. */
#include <locale.h>
#include <stdlib.h>

#include "passes.h"
#include "text.h"

static void run_passes(Job *job)
{
    const Options *options = job->options;
    read_inputs(job);
    if (options->wants_expansion) {
        write_expansion(job);
        return;
    }
    if (options->wants_run && !run_programs(job))
        return;
    if (!time_programs(job))
        return;
    if (options->wants_optimization) {
        write_optimized(job);
        return;
    }
    if (options->timing.advice)
        add_optimizer_cures(job);
    if (options->wants_comparison)
        write_comparison(job);
    else
        write_reports(job);
    judge_programs(job);
}

static void print_about(const Options *options, Diagnostics *diag)
{
    if (options->help != HELP_NONE)
        print_help(stdout, options->help);
    else
        puts("spu-timing " VERSION);
    output_close(&(Output){.stream = stdout}, diag);
}

int main(int argc, char **argv)
{
    platform_start();
    setlocale(LC_CTYPE, TEXT_LOCALE);
    Diagnostics diag = {.stream = stderr};
    Options options;
    if (!options_parse(&options, argc, argv, &diag)) {
        fputs("Try 'spu-timing --help'.\n", stderr);
        options_free(&options);
        return EXIT_USAGE;
    }
    diag.color = options_want_color(&options, stderr);
    int failure = EXIT_FAILURE;
    if (options.help != HELP_NONE || options.wants_version) {
        print_about(&options, &diag);
    } else {
        Job job = {.options = &options, .diag = &diag};
        run_passes(&job);
        if (options.fatal_warnings && diag.warnings && !diag.errors)
            diag_error(&diag, NULL, "--fatal-warnings makes the warning%s above an error",
                       plural(diag.warnings));
        failure = job.is_misused ? EXIT_USAGE : EXIT_FAILURE;
        job_free(&job);
    }
    options_free(&options);
    return diag.errors ? failure : EXIT_SUCCESS;
}
