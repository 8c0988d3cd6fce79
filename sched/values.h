/* The values of registers' preferred words in and before a loop, as far as a trip count needs them. */
#ifndef SCHED_VALUES_H
#define SCHED_VALUES_H

#include "sched/paths/route.h"

typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_ZERO,      /* a constant */
    ORIGIN_SECTION,   /* `which` is a section */
    ORIGIN_SYMBOL,    /* an external symbol */
    ORIGIN_ARGUMENT,  /* a register as the function was entered */
    ORIGIN_JOIN,      /* a register where ways last joined before the loop */
    ORIGIN_ITERATION, /* a register as this iteration began */
} Origin;

/* Something, plus a constant, modulo 2^32. */
typedef struct {
    Origin origin;
    uint32_t which;
    uint32_t offset;
} Value;

typedef enum { WRITTEN_NEVER, WRITTEN_ALWAYS, WRITTEN_SOMETIMES } Written;

typedef struct {
    Subject *subject;
    const Region *region;
    IndexVector certain;                   /* the blocks that run exactly once an iteration, in order */
    uint8_t written[REGISTER_COUNT + 1];   /* Written: in an iteration */
    uint32_t steps_left, evaluations_left; /* the search gives up when either runs out */
} Tracer;

/* A position in an iteration: before `instruction`, which is in or just past certain block `block`. */
typedef struct {
    uint32_t block, instruction;
} Position;

void tracer_open(Tracer *tracer, Subject *subject, const Region *region);
void tracer_close(Tracer *tracer);

/* Moves back to the instruction of this iteration that wrote the register, if there is one. */
bool tracer_find_writer(const Tracer *tracer, Position *position, uint8_t reg);
Value tracer_value_at(Tracer *tracer, Position position, uint8_t reg);
Value tracer_value_on_entry(Tracer *tracer, uint8_t reg);
Value value_of_immediate(const Instruction *instruction);

#endif
