/* Reading inputs whole, and writing outputs so that a failure loses nothing. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include <signal.h>

#include "options.h"

/* "-" is standard input. Reports a failure; after success, release it with input_free. */
bool input_read(Input *input, const char *path, Diagnostics *diag);
void input_free(Input *input);
/* Asks for large pages, where the C library allows and the input is worth it. It changes only speed. */
void heap_expect_input(size_t size);

typedef struct {
    FILE *stream;
    const char *name; /* for messages */
    char *target;     /* what `temporary` is renamed to; both null if the stream is written directly */
    char *temporary;
    sigset_t old_mask;    /* while there is a temporary file, the signals that end a program wait */
    char buffer[1 << 16]; /* the kernel takes large, aligned writes fastest */
} Output;

/* "-" is standard output. An input, or a file that one of the programs includes or was compiled from, is
 * refused. */
bool output_open(Output *output, const char *path, const Options *options, const Program *programs,
                 size_t count, Diagnostics *diag);
/* Says whether all was written. If not, an earlier file is as it was. */
bool output_close(Output *output, Diagnostics *diag);

#endif
