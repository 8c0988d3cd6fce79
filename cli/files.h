/* Reading inputs whole, and writing outputs so that a failure loses nothing. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "options.h"
#include "platform/platform.h"

/* "-" is standard input. Reports a failure; after success, release it with input_free. */
bool input_read(Input *input, const char *path, Diagnostics *diag);
void input_free(Input *input);

/* Null or "-" is standard output. An input, or a file that one of the programs includes or was compiled from,
 * is refused. */
bool output_open(Output *output, const char *path, const Options *options, const Program *programs,
                 size_t count, Diagnostics *diag);
/* Says whether all was written. If not, an earlier file is as it was. */
bool output_close(Output *output, Diagnostics *diag);

#endif
