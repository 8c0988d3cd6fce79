/* What a trial needs to know of the functions that its code calls. */
#ifndef SCHED_CALLEES_H
#define SCHED_CALLEES_H

#include "program.h"

/* Whether it is short and surely leaves its caller's hint in place (H2). */
bool is_hintless(const Program *program, const Function *function);
/* The number of its instructions before the first branch. */
uint32_t straight_length(const Program *program, const Function *function);

#endif
