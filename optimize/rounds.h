/* The transformations that come before scheduling. Each is a round of its own: edit, write, read again and
 * prove. So each starts from plain code, and has a proof that knows of no other. */
#ifndef OPTIMIZE_ROUNDS_H
#define OPTIMIZE_ROUNDS_H

#include "optimize/version.h"

typedef struct {
    Version version; /* owns the text and the program */
    Original original;
} Draft;

/* Runs the rounds on each function but those that skip them. Null if they change nothing. A function whose
 * edit is not proved goes on without that edit. */
Draft *run_rounds(Original *input, const bool *skips_rounds);
void draft_free(Draft *draft);

#endif
