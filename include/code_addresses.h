/* Addresses of instructions that the program holds as values, and what it does with them. */
#ifndef CODE_ADDRESSES_H
#define CODE_ADDRESSES_H

#include "program.h"

/* What a register may hold. */
enum {
    HOLDS_DECLARED = 1,    /* the start of a function that is global or has a type */
    HOLDS_INNER = 2,       /* any other instruction's address */
    HOLDS_RETURN = 4,      /* the function's own return address */
    HOLDS_LINK = 8,        /* that of any other call */
    HOLDS_CALCULATED = 16, /* a result of arithmetic on other values, or an address with bytes replaced */
    HOLDS_MASK = 32,       /* whole words of ones or zeros, which pick an address and do not change it */
    HOLDS_PATCH = 64,      /* a mask or shuffle pattern that replaces part of a word */
};

typedef struct {
    /* The kinds of address that some code calculates with, or reads memory through; never HOLDS_RETURN. */
    unsigned calculated;
    bool jumps_blindly; /* some jump goes to a calculated value of unknown origin */
    bool *moves_return; /* by function: it calculates with its return address, or jumps to one that does */
    bool any_moves_return;
} AddressUses;

/* The instruction that holds the byte at an address, or NO_INDEX. */
uint32_t instruction_holding(const Program *program, Immediate address);
/* Whether the label at an address is global or has the type of a function. */
bool is_declared_at(const Program *program, int32_t section, uint32_t address);
/* HOLDS_DECLARED, HOLDS_INNER, or 0 if no instruction lies there. */
unsigned kind_of_address(const Program *program, Immediate address);

/* Release `moves_return` with free(). */
AddressUses find_address_uses(const Program *program);

#endif
