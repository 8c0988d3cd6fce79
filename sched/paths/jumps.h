/* What is known of jumps beyond their own functions. */
#ifndef SCHED_JUMPS_H
#define SCHED_JUMPS_H

#include "sched/context.h"

/* Fills in `jumps`, `links` and `is_joined`. */
void find_jumps(ProgramContext *whole);
/* Adds the targets that "PLACE=TARGET,..." gives a computed jump or call, if it names one and all of them. */
bool read_named_jump(const Program *program, const char *text, KnownJumps *jumps);

#endif
