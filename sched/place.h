/* Places: how the user names code (see timing.h), and how messages name it back. */
#ifndef SCHED_PLACE_H
#define SCHED_PLACE_H

#include "timing.h"

typedef struct {
    IndexVector instructions; /* rising */
    bool is_line;             /* all the instructions of a line; otherwise those at a label or an address */
    bool is_function;         /* a function's bare name */
    uint32_t ends_after;      /* for a label that stands after code: the instruction before it, or NO_INDEX */
} Place;

Place place_find(const Program *program, const char *text);
void place_free(Place *place);

/* Appends the conditional branches of a line, or the first that follows a label. */
void place_branches(const Program *program, const Place *place, IndexVector *branches);
/* Appends the loops of one function that the place names: the deepest of those that hold it. */
void place_loops(const Timing *timing, const Place *place, uint32_t function, IndexVector *loops);

/* A place that names an instruction: its label, or function+0xOFFSET. */
const char *place_name(Arena *arena, const Program *program, uint32_t instruction);

#endif
