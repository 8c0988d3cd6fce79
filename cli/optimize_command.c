/* Runs the optimizer, and lends it the reader through which its output goes back. */
#include "commands.h"

#include <time.h>
#include <unistd.h>

typedef struct {
    Input input; /* preprocessed */
    ReadOptions read;
    bool shows_progress;
} Session;

static bool read_one(const Input *input, const ReadOptions *options, Diagnostics *diag, Program *program)
{
    ProgramList programs = {0};
    bool is_read =
        read_programs(input, options, diag, &programs) && programs.count == 1 && programs.items[0].text;
    if (is_read)
        *program = programs.items[--programs.count];
    program_list_free(&programs);
    return is_read;
}

static bool read_again(void *context, const char *text, size_t size, Program *program)
{
    const Session *session = context;
    Input input = {.path = session->input.path, .bytes = text, .size = size};
    return read_one(&input, &session->read, &(Diagnostics){0}, program);
}

static void show_progress(void *context, uint32_t done, uint32_t total)
{
    Session *session = context;
    session->shows_progress |= clock() > CLOCKS_PER_SEC;
    if (session->shows_progress && total)
        fprintf(stderr, "\rspu-timing: optimizing, %3.0f%%", 100.0 * done / total);
}

static bool settings_apply(const Program *program, const Options *options, Diagnostics *diag)
{
    Timing timing;
    timing_compute(&timing, program, &options->timing);
    bool apply = timing_check_options(&timing, 1, &options->timing, diag);
    timing_free(&timing);
    return apply;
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

static void optimize_program(const Program *program, Session *session, const Options *options,
                             Diagnostics *diag)
{
    OptimizeOptions settings = options->optimize;
    settings.read = read_again;
    settings.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    settings.context = session;
    Optimized result;
    optimize(&result, program, &settings);
    if (session->shows_progress)
        fputs("\r\033[K", stderr);

    Output output;
    if (output_open(&output, options->output ? options->output : "-", options, program, 1, diag)) {
        fwrite(result.text, 1, result.size, output.stream);
        if (output_close(&output, diag)) {
            report_optimized(stderr, &result);
            warn_of_size(program->path, &result, diag);
        }
    }
    optimized_free(&result);
}

/* The input is first read as it is, so that errors point into the user's own file. */
static bool is_sound_assembly(const Input *input, const Options *options, Diagnostics *diag)
{
    Program program;
    if (read_one(input, &options->read, diag, &program)) {
        bool apply = settings_apply(&program, options, diag);
        program_free(&program);
        return apply;
    }
    if (!diag->errors)
        diag_error(diag, input->path,
                   "--optimize rewrites assembly, and this is a binary or its disassembly");
    return false;
}

void command_optimize(const Options *options, Diagnostics *diag)
{
    Input input;
    if (!input_read(&input, options->inputs.items[0], diag))
        return;
    Arena arena = {0};
    Session session = {.input.path = input.path, .read = options->read};
    session.read.no_cpp = true;
    session.read.keep_statements = true;
    session.read.force_cpp = false;
    if (is_sound_assembly(&input, options, diag))
        session.input.bytes = read_preprocessed(&input, &options->read, diag, &arena, &session.input.size);

    Program program;
    Diagnostics quiet = {0};
    if (session.input.bytes && read_one(&session.input, &session.read, &quiet, &program)) {
        optimize_program(&program, &session, options, diag);
        program_free(&program);
    } else if (!diag->errors) {
        diag_error(diag, input.path, "cannot be read again once preprocessed");
    }
    arena_free(&arena);
    input_free(&input);
}
