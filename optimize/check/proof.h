/* What the checker's files share. */
#ifndef OPTIMIZE_CHECK_PROOF_H
#define OPTIMIZE_CHECK_PROOF_H

#include "optimize/check/check.h"

/* places.c: where the original's addresses are in the rewritten program */

typedef struct {
    const Program *before, *after;
    const Claim *claims;
    uint32_t *instruction; /* by instruction of `before`: where a branch to it must go, or NO_INDEX */
    uint32_t *symbol;      /* by label of `before` */
} Places;

void places_build(Places *places, const Program *before, const Program *after, const Claim *claims);
void places_free(Places *places);
/* Both give an address of the rewritten program, alike for all that differ only by leading nops. An address
 * with no counterpart gets the section NO_PLACE. */
Immediate place_of_old(const Places *places, Immediate old);
Immediate place_of_new(const Places *places, Immediate new);
bool same_place(const Places *places, Immediate old, Immediate new);

enum { NO_PLACE = -3 };

/* facts.c: what is known of the original's registers at each cut */

/* Sets of incoming pointers and symbols, a bit for each. */
typedef struct {
    uint64_t points_into; /* what the value may be an address in */
    uint64_t depends_on;  /* all that went into it */
} Descent;

#define ANYWHERE (UINT64_C(1) << 63)

typedef struct {
    Descent descent;
    uint32_t constant; /* the preferred word, if known */
    bool is_constant;
} Fact;

typedef struct {
    uint32_t first, end;         /* instructions of the original */
    uint32_t new_first, new_end; /* and of the rewritten program */
    uint32_t next, target;       /* stretches of this function, or NO_INDEX */
    bool leaves;                 /* code outside the function may run next */
    bool is_reached;
    bool live_in[REGISTER_COUNT], live_out[REGISTER_COUNT];
    Fact facts[REGISTER_COUNT];
} Stretch;

enum { SYMBOL_ROOTS = 15 };

typedef struct {
    const Places *places;
    const Function *function, *new_function;
    Promises promises;
    const bool *is_entered; /* by instruction of the original: from another function, or through a pointer */
    Stretch *stretches;
    uint32_t stretch_count;
    Immediate roots[SYMBOL_ROOTS];
    uint32_t root_count;
} Subject;

void find_liveness(Subject *subject);
void find_facts(Subject *subject);
Descent descent_of_symbol(Subject *subject, const Program *program, Immediate immediate);
Descent descent_of_result(const Instruction *instruction, const Descent operands[3], Descent immediate);

/* terms.c: symbolic execution. Two values are the same if they are the same term. */

typedef struct {
    uint32_t operation, arguments[5];
} Shape;

typedef struct {
    Shape shape;
    uint32_t base, offset; /* the preferred word is that of the term `base` (0: nothing) plus `offset` */
    Descent descent;
} Term;

typedef struct {
    Subject *subject;
    VECTOR(Term) terms;
    uint32_t *table, table_size;
    uint32_t unknowns;
    bool watches_flags; /* the code accesses the status register */
} Algebra;

/* Something that an instruction does besides writing a register. */
typedef struct {
    uint32_t term;    /* what is done, and which effects must come before it */
    uint32_t address; /* of a store */
    uint8_t kind;
} Effect;

typedef struct {
    uint32_t registers[REGISTER_COUNT + 1];
    VECTOR(Effect) effects; /* by term */
} State;

void algebra_init(Algebra *algebra, Subject *subject, const Stretch *stretch);
void algebra_free(Algebra *algebra);
uint32_t algebra_unknown(Algebra *algebra);

/* Any state that the original can be in at the start of a stretch. */
State state_at(Algebra *algebra, const Stretch *stretch);
/* Any state of the rewritten program that agrees with `old` on the live registers. */
State state_like(Algebra *algebra, const State *old, const bool live[REGISTER_COUNT]);
State state_copy(const State *state);
void state_free(State *state);
bool same_effects(const State *a, const State *b);
/* What tells the two apart, or null. */
const char *state_difference(const State *old, const State *new, const bool live[REGISTER_COUNT]);

/* Runs instructions of either program, up to `end` or to one that hands over control; gives where it
 * stopped. */
uint32_t run_straight(Algebra *algebra, State *state, const Program *program, uint32_t first, uint32_t end);

static inline bool hands_over(const Instruction *instruction)
{
    return opcode_is_branch(instruction->opcode) || instruction->opcode->kind == KIND_STOP;
}

/* The word without its operands. */
uint32_t bare_word(const Instruction *instruction, bool keep_constants);

/* loop.c: for a stretch that branches to its own start. Gives the fault, or null. */
const char *check_loop(Algebra *algebra, const Stretch *stretch);

#endif
