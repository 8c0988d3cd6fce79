/* Collects the functions that must stay as they are, one at a time or by ranges of addresses. */
#ifndef OPTIMIZE_LEGALITY_PINS_H
#define OPTIMIZE_LEGALITY_PINS_H

#include "program.h"

typedef struct {
    const char *reason; /* null if nothing is in the way */
    uint32_t line;
} Obstacle;

typedef struct {
    const Program *program;
    Obstacle *obstacles; /* by function; the first one found is kept */
    /* The rest are by position in functions_by_address. */
    struct PinnedRange *ranges; /* the longest that starts there */
    struct FunctionGroup *groups;
} Pins;

void pins_start(Pins *pins, const Program *program, Obstacle *obstacles);
/* Gives the ranges' obstacles to the functions that have none yet, and frees the rest. */
void pins_finish(Pins *pins);

/* `function` may be NO_INDEX. */
void pin_function(Pins *pins, uint32_t function, Obstacle obstacle);
/* Pins all code between two addresses, which may come in either order. */
void pin_between(Pins *pins, int32_t section, uint32_t a, uint32_t b, Obstacle obstacle);
/* A group is a declared function, one that is global or has a type, with the undeclared ones after it. */
void pin_group(Pins *pins, uint32_t function, Obstacle obstacle);
/* Pins what an unknown offset from an address may reach. That is its group; but from the start of a declared
 * function it is the whole section, since the offset may pick from a row of such functions. */
void pin_around(Pins *pins, Immediate address, Obstacle obstacle);

#endif
