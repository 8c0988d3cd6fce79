/* What the program can be asked to do. Each counts its errors in `diag`. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "files.h"
#include "options.h"

void command_report(const Options *options, Diagnostics *diag);
void command_compare(const Options *options, Diagnostics *diag);
void command_expand(const Options *options, Diagnostics *diag);
void command_optimize(const Options *options, Diagnostics *diag);

/* Whether someone is watching: standard error is a terminal, and make is not in charge. */
bool is_interactive(void);

#endif
