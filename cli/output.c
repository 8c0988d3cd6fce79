/* Opens outputs, but never over a file that the run reads. */
#include "files.h"

#include <string.h>

static bool is_an_input(const char *path, const StringVector *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++)
        if (would_overwrite(path, strcmp(inputs->items[i], "-") ? inputs->items[i] : NULL))
            return true;
    return false;
}

static bool is_a_buffer(const char *path, const RunOptions *run)
{
    for (uint32_t i = 0; i < run->buffers.count; i++)
        if (run->buffers.items[i].content[0] == '@' &&
            would_overwrite(path, run->buffers.items[i].content + 1))
            return true;
    return false;
}

static bool is_behind_program(const char *path, const Program *program, const Options *options)
{
    Arena arena = {0};
    bool is_found = false;
    for (uint32_t i = 0; i < program->included_files.count; i++)
        is_found |= would_overwrite(path, program->included_files.items[i]);
    for (uint32_t i = 0; i < program->source_files.count; i++) {
        const char *source = find_source(&arena, program, program->source_files.items[i], &options->report);
        is_found |= source && would_overwrite(path, source);
    }
    arena_free(&arena);
    return is_found;
}

static const char *name_of(const char *path)
{
    return path ? path : "<stdout>";
}

bool output_open(Output *output, const char *path, const Options *options, const Program *programs,
                 size_t count, Diagnostics *diag)
{
    if (path && !strcmp(path, "-"))
        path = NULL;
    bool is_read = is_an_input(path, &options->inputs) || is_a_buffer(path, &options->run);
    for (size_t i = 0; i < count; i++)
        is_read |= is_behind_program(path, &programs[i], options);
    if (is_read) {
        diag_error(diag, name_of(path), "is an input, and will not be overwritten");
        return false;
    }
    int error = output_begin(output, path);
    if (error)
        diag_error(diag, name_of(path), "cannot write: %s", strerror(error));
    return !error;
}

bool output_close(Output *output, Diagnostics *diag)
{
    int error = output_commit(output);
    if (error)
        diag_error(diag, name_of(output->path), "cannot write: %s", strerror(error));
    return !error;
}
