/* Places: how the user names code (compute_timing.h has the forms), and how messages name it back. */
#ifndef NAMED_PLACE_H
#define NAMED_PLACE_H

#include "timing.h"

typedef struct {
    IndexVector instructions; /* rising */
    bool is_line;             /* all the instructions of a line; otherwise those at a label or an address */
    bool is_function;         /* a function's bare name */
    uint32_t ends_after;      /* for a label that stands after code: the instruction before it, or NO_INDEX */
} NamedPlace;

/* Whether a function's name, mangled or not, matches a glob. */
bool function_matches(const Function *function, const char *glob);

NamedPlace place_find(const Program *program, const char *text);
void place_free(NamedPlace *place);

/* Appends the conditional branches of a line, or the first that follows a label. */
void place_branches(const Program *program, const NamedPlace *place, IndexVector *branches);
/* Appends the loops of one function that the place names: the deepest of those that hold it. */
void place_loops(const Timing *timing, const NamedPlace *place, uint32_t function, IndexVector *loops);

/* Likewise for all functions, from the text of a place. Both give indexes into timing->loops. */
void timing_find_loops(const Timing *timing, const char *text, IndexVector *loops);

/* A place that names an instruction: its label, or function+0xOFFSET. */
const char *place_name(Arena *arena, const Program *program, uint32_t instruction);

#endif
