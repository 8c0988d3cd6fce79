/* The state of this process, and the running of others within limits. */
#include "platform.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_NOT_STARTED = 127 };

void platform_start(void)
{
    /* The next file to be opened would take a closed stream's number. The stand-in is opened the wrong way
     * round, so that using it still fails. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    signal(SIGCHLD, SIG_DFL); /* If it is ignored, a child's exit status is lost. */
    signal(SIGPIPE, SIG_DFL); /* A reader that stops early, as head does, ends the program quietly. */
    signal(SIGXFSZ, SIG_IGN); /* A write past the limit on a file's size then fails with a message. */
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

static _Noreturn void become_child(const ChildCommand *command, const int pipe_ends[2])
{
    /* It gets its own group, so that what it starts can be stopped with it. */
    setpgid(0, 0);
    dup2(fileno(command->input), STDIN_FILENO);
    dup2(pipe_ends[1], STDOUT_FILENO);
    dup2(fileno(command->messages), STDERR_FILENO);
    close(pipe_ends[0]);
    setenv("LC_ALL", "C", true);
    for (const char *const *name = command->unset; *name; name++)
        unsetenv(*name);
    /* The limits come last: this process may already be past them, and could then allocate nothing. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){command->cpu_seconds, command->cpu_seconds});
    setrlimit(RLIMIT_AS, &(struct rlimit){command->max_memory, command->max_memory});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    execvp(command->arguments[0], (char *const *)command->arguments);
    _exit(EXIT_NOT_STARTED);
}

static ChildEnd gather(const ChildCommand *command, int descriptor, ChildOutput *output)
{
    enum { CHUNK = 64 * 1024 };
    while (output->count <= command->max_output) {
        if (!poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1,
                  (int)command->silent_seconds * 1000))
            return CHILD_FELL_SILENT;
        VECTOR_RESERVE(*output, (size_t)output->count + CHUNK);
        ssize_t count = read(descriptor, output->items + output->count, CHUNK);
        if (count <= 0)
            return count ? CHILD_FAILED : CHILD_SUCCEEDED;
        output->count += (uint32_t)count;
    }
    return CHILD_WROTE_TOO_MUCH;
}

ChildEnd child_run(const ChildCommand *command, ChildOutput *output)
{
    int pipe_ends[2], status;
    if (pipe(pipe_ends) != 0)
        return CHILD_NOT_STARTED;
    pid_t child = fork();
    if (child == 0)
        become_child(command, pipe_ends);
    close(pipe_ends[1]);
    ChildEnd end = child < 0 ? CHILD_NOT_STARTED : gather(command, pipe_ends[0], output);
    close(pipe_ends[0]);
    if (child < 0)
        return end;
    if (end != CHILD_SUCCEEDED)
        kill(-child, SIGKILL);
    if (waitpid(child, &status, 0) < 0)
        return CHILD_FAILED;
    if (end != CHILD_SUCCEEDED || !status)
        return end;
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_STARTED ? CHILD_NOT_STARTED : CHILD_FAILED;
}
