/* Symbolic execution. Two values are the same if they are the same term. */
#ifndef OPTIMIZE_CHECK_TERMS_H
#define OPTIMIZE_CHECK_TERMS_H

#include "name_index.h"
#include "optimize/check/provenance.h"

/* Operations that are no instruction. That of an instruction is its bare word, which is far higher. */
enum { NOTHING, UNKNOWN, PLACE, SUM, SHIFT, ADDRESS, LIST, CHARACTER, STACK_CHANGE };

typedef struct {
    uint32_t operation, arguments[5];
} TermKey;

typedef struct {
    TermKey key;
    uint32_t base, offset; /* the preferred word is that of the term `base` (0: nothing) plus `offset` */
    PointerOrigin origin;
    const Instruction *instruction; /* one that calculates it from key.arguments, or null */
} Term;

/* The terms of one block's proof. */
typedef struct {
    FunctionProof *proof;
    VECTOR(Term) terms;
    NameIndex by_key; /* the bytes of a key give its index in `terms`; no UNKNOWN is in it */
    Arena arena;
    bool watches_flags; /* the code accesses the status register */
    bool ignores_flags; /* but never reads it, so arithmetic only depends on it, and is no effect */
    bool forwards;      /* a load gives the value of the latest store, if that has its very address */
    /* What an overlap test has shown of two addresses; null if there is none. */
    bool (*are_apart)(void *context, uint32_t first, uint32_t second);
    void *context;
} TermTable;

/* Something that an instruction does besides writing a register. */
typedef struct {
    uint32_t term;    /* what is done, and which effects must come before it */
    uint32_t address; /* of a store */
    uint8_t kind;
} SideEffect;

typedef struct {
    uint32_t registers[REGISTER_COUNT + 1];
    uint32_t clock;             /* the latest access to the decrementer */
    VECTOR(SideEffect) effects; /* by term */
} SymbolicState;

void term_table_init(TermTable *table, FunctionProof *proof, const ProofBlock *block);
void term_table_free(TermTable *table);

/* Any state that the original can be in at the start of a block. */
SymbolicState state_at(TermTable *table, const ProofBlock *block);
/* Any state of the rewritten program that agrees with `old` on the live registers. */
SymbolicState state_like(TermTable *table, const SymbolicState *old, LiveSet live);
SymbolicState state_copy(const SymbolicState *state);
void state_free(SymbolicState *state);
/* What tells the two apart, or null. */
const char *state_difference(const SymbolicState *old, const SymbolicState *new, LiveSet live);

/* Runs instructions of either program, up to `end` or to one that hands over control. Returns where it
 * stopped. */
uint32_t run_straight(TermTable *table, SymbolicState *state, const Program *program, uint32_t first,
                      uint32_t end);

/* The word without its registers, and without any operand that names an address. */
uint32_t bare_word(const Instruction *instruction);

#endif
