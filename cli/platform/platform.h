/* All that the program asks of POSIX and Windows lacks. A port replaces this folder. */
#ifndef CLI_PLATFORM_H
#define CLI_PLATFORM_H

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#include "alloc.h"

/* Puts inherited signals and closed standard streams into a known state. */
void platform_start(void);
bool is_terminal(FILE *stream);
/* While it is caught, Ctrl-C does not end the program, and only makes has_caught_interrupt true. */
void catch_interrupt(bool is_caught);
bool has_caught_interrupt(void);

typedef struct {
    FILE *stream;
    const char *path;               /* null: standard output */
    const char *temporary, *target; /* a file is written as the first, and renamed to the second */
    sigset_t old_mask;
    Arena arena;
} Output;

/* Both give an errno, or 0. An earlier file is replaced only by a commit that succeeds, and keeps its
 * permissions and the symbolic links to it. A device, a pipe or an open descriptor is written directly. */
int output_begin(Output *output, const char *path);
int output_commit(Output *output);
/* Whether both are one ordinary file. Null is standard output, or standard input. */
bool would_overwrite(const char *output, const char *input);
/* Whether two paths lead to one file, which need not exist yet. */
bool is_same_output(const char *path, const char *other);
/* Whether the path is one such as /dev/stdin or /dev/fd/3. */
bool names_descriptor(const char *path);

/* A path by which a child opens its standard input, in a folder that holds no header. */
#define STANDARD_INPUT_PATH "/dev/fd/0"

typedef struct {
    const char *const *arguments; /* ends with null; the first is looked up in PATH */
    const char *const *unset;     /* variables that it must not inherit; ends with null */
    FILE *input, *messages;       /* its standard input and error */
    unsigned cpu_seconds, silent_seconds;
    size_t max_memory, max_output;
} ChildCommand;

typedef enum {
    CHILD_SUCCEEDED,
    CHILD_FAILED,
    CHILD_NOT_STARTED,
    CHILD_FELL_SILENT,
    CHILD_WROTE_TOO_MUCH,
} ChildEnd;

typedef VECTOR(char) ChildOutput;

/* Runs a program in the C locale, without a shell, and gathers its standard output. */
ChildEnd child_run(const ChildCommand *command, ChildOutput *output);

#endif
