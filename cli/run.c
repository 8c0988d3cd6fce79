/* Runs a job's programs: reads their buffers, watches the run, and saves what was asked for. */
#include "passes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "named_place.h"
#include "text.h"

enum { QUIET_SECONDS = 2 };

/* Standard error, while a program runs. */
typedef struct {
    bool is_terminal;
    bool shows_progress, is_mid_line;
    time_t next_progress;
    uint64_t max_cycles;
} RunConsole;

static void erase_progress(RunConsole *console)
{
    if (console->shows_progress)
        fputs("\r\033[K", stderr);
    console->shows_progress = false;
}

/* A terminal would obey the program's control characters, so it gets none. */
static void print_output(void *context, const char *bytes, size_t size)
{
    RunConsole *console = context;
    erase_progress(console);
    console->is_mid_line = bytes[size - 1] != '\n';
    if (!console->is_terminal) {
        fwrite(bytes, 1, size, stderr);
        return;
    }
    Printer out = {.stream = stderr};
    for (const char *end = bytes + size, *newline; bytes < end; bytes = newline ? newline + 1 : end) {
        newline = memchr(bytes, '\n', (size_t)(end - bytes));
        print_text_bytes(&out, bytes, (size_t)((newline ? newline : end) - bytes));
        print_string(&out, newline ? "\n" : "");
    }
    printer_finish(&out);
}

static void end_line(RunConsole *console)
{
    erase_progress(console);
    if (console->is_mid_line)
        fputc('\n', stderr);
    console->is_mid_line = false;
}

static bool go_on(void *context, uint64_t cycles, uint64_t instructions)
{
    RunConsole *console = context;
    if (console->is_terminal && time(NULL) >= console->next_progress) {
        end_line(console);
        fprintf(stderr,
                "running: %llu million instructions, %llu of at most %llu million cycles; Ctrl-C reports",
                (unsigned long long)instructions / 1000000, (unsigned long long)cycles / 1000000,
                (unsigned long long)console->max_cycles / 1000000);
        console->shows_progress = true;
        console->next_progress = time(NULL) + 1;
    }
    return !has_caught_interrupt();
}

static bool find_stretch(const Job *job, const Program *program, RunStretch *stretch)
{
    const char *from = job->options->timing.from, *to = job->options->timing.to;
    if (from)
        stretch->from = place_find(program, from).instructions;
    if (to) {
        NamedPlace place = place_find(program, to);
        stretch->to = place.instructions;
        stretch->includes_to = !stretch->to.count && place.ends_after != NO_INDEX;
        if (stretch->includes_to)
            VECTOR_PUSH(stretch->to, place.ends_after);
    }
    const char *missing = from && !stretch->from.count ? from : to && !stretch->to.count ? to : NULL;
    if (missing)
        diag_error(job->diag, program->path, "there is no code at '%s'", missing);
    return !missing;
}

static bool run_one(Job *job, uint32_t index, RunOptions options)
{
    const Program *program = &job->programs.items[index];
    RunConsole console = {.is_terminal = is_terminal(stderr),
                          .next_progress = time(NULL) + QUIET_SECONDS,
                          .max_cycles = options.max_cycles ? options.max_cycles : DEFAULT_MAX_CYCLES};
    options.observer = (RunObserver){&console, print_output, go_on};
    RunStatus status = RUN_BAD_PROGRAM;
    if (find_stretch(job, program, &options.stretch)) {
        catch_interrupt(true);
        status = run_program(&job->executions[index], program, job->options->read.march, &options, job->diag);
        catch_interrupt(false);
        end_line(&console);
    }
    free(options.stretch.from.items);
    free(options.stretch.to.items);
    job->is_misused |= status == RUN_BAD_OPTION;
    if (status == RUN_DONE)
        report_run_messages(job->diag, &job->executions[index]);
    return status == RUN_DONE;
}

static bool has_function(const Program *program, const char *name)
{
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (function_matches(&program->functions.items[f], name))
            return true;
    return false;
}

static bool can_start(const Program *program, const char *function)
{
    return function ? has_function(program, function) : program->is_linked || has_function(program, "main");
}

/* Of an archive's members or a container's images, only those that have the function are run and reported. */
static void keep_startable_programs(Job *job)
{
    Program *programs = job->programs.items;
    const char *function = job->options->run.function;
    uint32_t kept = 0, first = 0;
    for (uint32_t i = 0; i < job->options->inputs.count; i++) {
        uint32_t end = job->starts[i + 1];
        for (uint32_t p = first; p < end; p++) {
            bool is_last_chance = p + 1 == end && kept == job->starts[i];
            if (is_last_chance || can_start(&programs[p], function))
                programs[kept++] = programs[p];
            else
                program_free(&programs[p]);
        }
        first = end;
        job->starts[i + 1] = kept;
    }
    job->programs.count = kept;
}

static bool check_saves(Job *job)
{
    const Options *options = job->options;
    if (options->saves.count && job->programs.count > 1) {
        diag_error(job->diag, NULL, "--save needs one program, and there are %u; choose with --run=FUNCTION",
                   job->programs.count);
        return false;
    }
    for (uint32_t i = 0; i < options->saves.count; i++) {
        const char *path = options->saves.items[i].path;
        bool is_taken = is_same_output(path, options->output ? options->output : "-");
        for (uint32_t k = 0; k < i; k++)
            is_taken |= is_same_output(path, options->saves.items[k].path);
        if (is_taken) {
            diag_error(job->diag, path, "--save would write over the report or another --save");
            job->is_misused = true;
            return false;
        }
    }
    return true;
}

static void save(const Job *job)
{
    for (uint32_t i = 0; i < job->options->saves.count; i++) {
        const SavedBytes *saved = &job->executions->saved[i];
        Output output;
        if (output_open(&output, job->options->saves.items[i].path, job->options, job->programs.items, 1,
                        job->diag)) {
            fwrite(saved->bytes, 1, saved->size, output.stream);
            output_close(&output, job->diag);
        }
    }
}

/* Gives the options their own list of buffers, with the bytes of each file. */
static bool read_buffers(const Job *job, RunOptions *options)
{
    const BufferOption *given = options->buffers.items;
    options->buffers.items = alloc_zeroed(options->buffers.count, sizeof *given);
    for (uint32_t i = 0; i < options->buffers.count; i++) {
        Input file = {0};
        if (given[i].content[0] == '@' && !input_read(&file, given[i].content + 1, job->diag))
            return false;
        options->buffers.items[i] =
            (BufferOption){given[i].name, given[i].content, given[i].is_main, file.bytes, file.size};
    }
    return true;
}

bool run_again(const Job *job, const Program *program, const uint32_t *section_room, Execution *execution)
{
    RunOptions options = job->run;
    options.section_room = section_room;
    return run_program(execution, program, job->options->read.march, &options, job->diag) == RUN_DONE;
}

bool run_programs(Job *job)
{
    if (!job->all_usable || job->diag->errors)
        return false;
    keep_startable_programs(job);
    job->executions = alloc_zeroed(job->programs.count, sizeof(Execution));
    RunOptions options = job->options->run;
    for (uint32_t i = 0; i < job->options->saves.count; i++)
        VECTOR_PUSH(options.saved, job->options->saves.items[i].name);

    bool is_run = read_buffers(job, &options) && check_saves(job);
    for (uint32_t p = 0; p < job->programs.count && is_run; p++)
        is_run = run_one(job, p, options);
    if (is_run)
        save(job);

    job->run = options;
    return is_run;
}
