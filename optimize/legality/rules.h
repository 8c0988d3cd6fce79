/* What the rules of find_obstacles share. A rule pins the functions that must stay as they are. */
#ifndef OPTIMIZE_LEGALITY_RULES_H
#define OPTIMIZE_LEGALITY_RULES_H

#include "code_addresses.h"
#include "optimize/legality/legality.h"

/* These two count positions in functions_by_address. */
typedef struct {
    uint32_t end, line;
    const char *reason;
} PinnedRange;

/* A declared function, one that is global or has a type, with the undeclared ones after it. */
typedef struct {
    uint32_t first, end;
} FunctionGroup;

/* The latest address in a section that an operand has named. */
typedef struct {
    const WrittenOperand *operand;
    uint32_t address;
} NamedAddress;

typedef struct {
    const Program *program;
    uint32_t line; /* of the instruction or statement that is being checked, which a pin names */
    Arena *reason_arena;
    const char **reasons; /* by function; the first one found is kept */
    bool *is_entered;     /* by instruction */

    AddressUses uses;
    bool *has_computed_jump;             /* by function */
    bool *is_load_offset;                /* by instruction; see load_offset.c */
    PinnedRange *ranges;                 /* by position: the longest that starts there */
    FunctionGroup *groups;               /* by position */
    NamedAddress *latest;                /* by section */
    const Instruction *highest_absolute; /* gives the highest plain number that is branched to, or null */
} ObstacleSearch;

/* pins.c */

void find_groups(ObstacleSearch *search);
/* `function` may be NO_INDEX. */
void pin_function(ObstacleSearch *search, uint32_t function, const char *reason);
/* Pins all code between two addresses, which may come in either order. */
void pin_between(ObstacleSearch *search, int32_t section, uint32_t a, uint32_t b, const char *reason);
void pin_group(ObstacleSearch *search, uint32_t function, const char *reason);
/* Pins what an unknown offset from an address may reach. That is its group; but from the start of a declared
 * function it is the whole section, since the offset may pick from a row of such functions. */
void pin_around(ObstacleSearch *search, Immediate address, const char *reason);
/* Gives the ranges' reasons to the functions that have none yet. */
void apply_pinned_ranges(ObstacleSearch *search);

/* entries.c */

/* For an address inside a function, which `taker` loads, or data holds if that is null. Says whether it is a
 * target or a jump table. Any other may be there for copying or patching the code. */
bool admit_inner_address(ObstacleSearch *search, Immediate address, const Instruction *taker);
/* For a statement in a table of exceptions. */
void admit_handlers(ObstacleSearch *search, const Statement *statement);
/* Whether the address is that of a word in a jump table, within or just after the function that jumps. */
bool is_in_jump_table(const ObstacleSearch *search, Immediate address);

/* references.c */

/* Pins all code whose layout the value of one of the statement's expressions depends on. */
void check_references(ObstacleSearch *search, const Statement *statement);
/* For an address that becomes a value in a register or in data. */
void check_taken_address(ObstacleSearch *search, Immediate address);
/* The same for one that may be that of data in a code section. */
void check_data_address(ObstacleSearch *search, Immediate address);

/* statements.c: pins a function if a statement between its instructions might not survive a rewrite. */
void check_function_text(ObstacleSearch *search, const StatementIndex *index, uint32_t function);
/* load_offset.c: sets `is_load_offset`. */
void find_load_offset(ObstacleSearch *search, const Function *function);
/* polling.c: pins a function that waits for a transfer or another processor by reading memory. */
void pin_if_polling(ObstacleSearch *search, uint32_t function);

#endif
