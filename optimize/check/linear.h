/* A term's preferred word as a sum of multiples of other terms, modulo 2^32. */
#ifndef OPTIMIZE_CHECK_LINEAR_H
#define OPTIMIZE_CHECK_LINEAR_H

#include "optimize/check/terms.h"

enum { MAX_SUMMANDS = 12 };

typedef struct {
    uint32_t term, factor; /* the factor is never 0 */
} Summand;

typedef struct {
    Summand summands[MAX_SUMMANDS];
    uint32_t count, constant;
    uint32_t spread; /* selects add from 0 to this much */
    bool is_lost;    /* it grew too long, and means nothing */
} LinearSum;

/* Of a register's value, or of an ADDRESS. */
LinearSum linear_of(const TermTable *table, uint32_t term);
/* a + factor * b */
LinearSum linear_add(LinearSum a, const LinearSum *b, uint32_t factor);
/* Removes a summand, and returns its factor. */
uint32_t linear_take(LinearSum *sum, uint32_t term);

static inline bool linear_is_constant(const LinearSum *sum)
{
    return !sum->is_lost && !sum->count && !sum->spread;
}

/* If a summand is a select, gives the sum with each of its operands in its place; otherwise the sum itself.
 * Returns how many that makes. */
size_t linear_choices(const TermTable *table, LinearSum sum, LinearSum choices[2]);

/* The most that a term's preferred word can be, as its masks and shifts show. */
uint32_t term_most(const TermTable *table, uint32_t term);

static inline bool term_is(const TermTable *table, uint32_t term, OpcodeId id)
{
    const Instruction *instruction = table->terms.items[term].instruction;
    return instruction && instruction_is(instruction, id) &&
           instruction->immediate.section == SECTION_CONSTANT;
}

#endif
