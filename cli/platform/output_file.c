/* Writes a file beside its place and renames it, so that it is replaced whole or not at all. */
#define _DEFAULT_SOURCE /* NOLINT: for on_exit */
#include "platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* While there is a temporary file these wait, so that it can be removed first. */
static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                     SIGXCPU, SIGUSR1, SIGUSR2, SIGPIPE};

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

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool would_overwrite(const char *output, const char *input)
{
    struct stat written, read;
    return !(output ? stat(output, &written) : fstat(STDOUT_FILENO, &written)) && S_ISREG(written.st_mode) &&
           !(input ? stat(input, &read) : fstat(STDIN_FILENO, &read)) && same_file(&written, &read);
}

/* The path of `name` in the folder that holds `path`. */
static char *beside(Arena *arena, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return arena_printf(arena, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

/* Follows symbolic links to the file that the path stands for, which need not exist. If they lead into
 * /dev/fd, as /dev/stderr does, it gives that descriptor; otherwise -1. */
static int follow_links(Arena *arena, const char **path)
{
    enum { MAX_LINKS = 40 };
    for (int i = 0; i < MAX_LINKS; i++) {
        struct stat folder, descriptors;
        const char *slash = strrchr(*path, '/'), *name = slash ? slash + 1 : *path;
        if (!stat(beside(arena, *path, "."), &folder) && !stat("/dev/fd/.", &descriptors) &&
            same_file(&folder, &descriptors) && *name && !name[strspn(name, "0123456789")])
            return (int)MINIMUM(strtol(name, NULL, 10), INT_MAX);
        char target[PATH_MAX] = {0};
        if (readlink(*path, target, sizeof target - 1) < 0)
            break;
        *path = beside(arena, *path, target);
    }
    return -1;
}

bool is_same_output(const char *path, const char *other)
{
    Arena arena = {0};
    follow_links(&arena, &path);
    follow_links(&arena, &other);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    struct stat folder, other_folder;
    bool is_same = !strcmp(beside(&arena, other, name), other) && !stat(beside(&arena, path, "."), &folder) &&
                   !stat(beside(&arena, other, "."), &other_folder) && same_file(&folder, &other_folder);
    arena_free(&arena);
    return is_same;
}

bool names_descriptor(const char *path)
{
    Arena arena = {0};
    int descriptor = follow_links(&arena, &path);
    arena_free(&arena);
    return descriptor >= 0;
}

/* Standard output or error, if it writes to this file; otherwise -1. */
static int standard_writer(const struct stat *file)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat standard;
        if (S_ISREG(file->st_mode) && !fstat(descriptor, &standard) && same_file(file, &standard))
            return descriptor;
    }
    return -1;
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

static int open_temporary(Output *output, mode_t mode)
{
    char *temporary = beside(&output->arena, output->target, ".spu-timing-XXXXXX");
    hold_signals(output);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        sigprocmask(SIG_SETMASK, &output->old_mask, NULL);
        return -1;
    }
#ifdef __GLIBC__
    on_exit(remove_after_failure, strdup(temporary));
#endif
    output->temporary = temporary;
    fchmod(descriptor, mode);
    return descriptor;
}

/* Gives -1 and sets errno after a failure. */
static int open_descriptor(Output *output)
{
    struct stat earlier;
    bool exists = !stat(output->path, &earlier);
    if (!exists && errno != ENOENT)
        return -1;
    int shared = follow_links(&output->arena, &output->target);
    if (shared < 0 && exists)
        shared = standard_writer(&earlier);
    if (shared >= 0)
        return dup(shared);
    if (!exists) {
        mode_t mask = umask(0);
        umask(mask);
        return open_temporary(output, 0666 & ~mask);
    }
    if (!S_ISREG(earlier.st_mode))
        return open(output->path, O_WRONLY);
    /* A rename would ask only the folder's permissions. A file that nobody may write is kept from root too.
     */
    errno = EACCES;
    if (!(earlier.st_mode & 0222) || access(output->path, W_OK) != 0)
        return -1;
    return open_temporary(output, earlier.st_mode & 0777);
}

/* Puts the temporary file in its place or, after an error, removes it. */
static int finish(Output *output, int error)
{
    if (output->temporary) {
        if (!error && was_interrupted(output))
            error = EINTR;
        if (!error && rename(output->temporary, output->target))
            error = errno;
        if (error)
            unlink(output->temporary);
        sigprocmask(SIG_SETMASK, &output->old_mask, NULL);
    }
    arena_free(&output->arena);
    return error;
}

int output_begin(Output *output, const char *path)
{
    *output = (Output){.stream = stdout, .path = path, .target = path};
    if (!path)
        return 0;
    int descriptor = open_descriptor(output);
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!output->stream)
        return finish(output, errno);
    /* What is written comes in large pieces, which a buffer would only cut in two. */
    setvbuf(output->stream, NULL, _IONBF, 0);
    return 0;
}

int output_commit(Output *output)
{
    int error = 0;
    if (fflush(output->stream) || ferror(output->stream))
        error = errno ? errno : EIO;
    if (output->stream != stdout && fclose(output->stream) && !error)
        error = errno;
    return finish(output, error);
}
