/* Writes a file beside its place and renames it, so that it is replaced whole or not at all. */
#define _GNU_SOURCE /* NOLINT: renameat2, on_exit */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME ".spu-timing-XXXXXX"

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2};

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_an_input(const struct stat *file, const StringVector *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        struct stat input;
        int failed =
            strcmp(inputs->items[i], "-") ? stat(inputs->items[i], &input) : fstat(STDIN_FILENO, &input);
        if (!failed && same_file(file, &input))
            return true;
    }
    return false;
}

static bool has_path(const struct stat *file, const char *path)
{
    struct stat other;
    return path && !stat(path, &other) && same_file(file, &other);
}

static bool is_behind_an_input(const struct stat *file, const Options *options, const Program *programs,
                               size_t count)
{
    Arena arena = {0};
    bool is_found = false;
    for (const Program *program = programs; program < programs + count; program++) {
        for (uint32_t i = 0; i < program->included_files.count; i++)
            is_found |= has_path(file, program->included_files.items[i]);
        for (uint32_t i = 0; i < program->source_files.count; i++)
            is_found |= has_path(
                file, find_source(&arena, program, program->source_files.items[i], &options->report));
    }
    arena_free(&arena);
    return is_found;
}

static void hold_signals(Output *output)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (!sigaction(ending_signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&signals, ending_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &output->old_mask);
}

static bool was_interrupted(const Output *output)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (sigismember(&pending, ending_signals[i]) && !sigismember(&output->old_mask, ending_signals[i]))
            return true;
    return false;
}

static void forget_temporary(Output *output)
{
    free(output->temporary);
    free(output->target);
    sigprocmask(SIG_SETMASK, &output->old_mask, NULL);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

#ifdef __GLIBC__
/* Running out of memory ends the program wherever it is. */
static void remove_after_failure(int status, void *path)
{
    if (status && path)
        unlink(path);
    free(path);
}
#endif

/* A symbolic link keeps pointing at its file, and a file keeps its permissions. */
static FILE *open_temporary(Output *output, const char *path, const struct stat *earlier)
{
    output->target = earlier ? realpath(path, NULL) : strdup(path);
    if (!output->target)
        return NULL;
    const char *slash = strrchr(output->target, '/');
    int folder = slash ? (int)(slash + 1 - output->target) : 0;
    output->temporary = alloc_zeroed((size_t)folder + sizeof TEMPORARY_NAME, 1);
    sprintf(output->temporary, "%.*s%s", folder, output->target, TEMPORARY_NAME);

    hold_signals(output);
    int descriptor = mkstemp(output->temporary);
    if (descriptor < 0) {
        forget_temporary(output);
        return NULL;
    }
#ifdef __GLIBC__
    on_exit(remove_after_failure, strdup(output->temporary));
#endif
    fchmod(descriptor, earlier ? earlier->st_mode & 0777 : new_file_mode());
    FILE *stream = fdopen(descriptor, "w");
    if (stream)
        setvbuf(stream, output->buffer, _IOFBF, sizeof output->buffer);
    return stream;
}

/* To rename over a file, ext4 first starts writing the new one to disk: a tenth of a large run's time. */
static int put_in_place(const Output *output)
{
#ifdef RENAME_EXCHANGE
    if (!renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->target, RENAME_EXCHANGE))
        return unlink(output->temporary);
#endif
    return rename(output->temporary, output->target);
}

bool output_open(Output *output, const char *path, const Options *options, const Program *programs,
                 size_t count, Diagnostics *diag)
{
    bool is_stdout = !strcmp(path, "-");
    *output = (Output){.stream = stdout, .name = is_stdout ? "<stdout>" : path};
    struct stat earlier, standard;
    bool has_stdout = !fstat(STDOUT_FILENO, &standard);
    bool exists = is_stdout ? !fstat(STDOUT_FILENO, &earlier) : !stat(path, &earlier);
    if (exists && S_ISREG(earlier.st_mode) &&
        (is_an_input(&earlier, &options->inputs) || is_behind_an_input(&earlier, options, programs, count))) {
        diag_error(diag, output->name, "is an input, and will not be overwritten");
        return false;
    }
    if (is_stdout || (exists && has_stdout && same_file(&earlier, &standard))) /* /dev/stdout too */
        return true;
    bool is_link_to_nothing = !exists && !lstat(path, &earlier);
    output->stream = is_link_to_nothing || (exists && !S_ISREG(earlier.st_mode))
                         ? fopen(path, "w")
                         : open_temporary(output, path, exists ? &earlier : NULL);
    if (!output->stream)
        diag_error(diag, path, "cannot write: %s", strerror(errno));
    return output->stream;
}

bool output_close(Output *output, Diagnostics *diag)
{
    int error = fflush(output->stream) || ferror(output->stream) ? errno : 0;
    if (!error && ferror(output->stream))
        error = EIO;
    if (output->stream != stdout && fclose(output->stream) && !error)
        error = errno;
    if (output->temporary) {
        if (!error && was_interrupted(output))
            error = EINTR;
        if (!error && put_in_place(output))
            error = errno;
        if (error)
            unlink(output->temporary);
        forget_temporary(output);
    }
    if (error)
        diag_error(diag, output->name, "cannot write: %s", strerror(error));
    return !error;
}
