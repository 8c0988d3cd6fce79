/* Labels inside a function whose addresses are values: the cases of a switch, the targets of a computed goto,
 * and the landing pads of exceptions. A rewrite keeps each as a place where any code may come in. */
#ifndef OPTIMIZE_LEGALITY_ENTRIES_H
#define OPTIMIZE_LEGALITY_ENTRIES_H

#include "program.h"

typedef struct {
    const Program *program;
    bool *is_entered;        /* by instruction */
    bool *has_computed_jump; /* by function */
    bool *is_load_offset;    /* by instruction; see load_offset.h */
} Entries;

void entries_start(Entries *entries, const Program *program, bool *is_entered);
void entries_finish(Entries *entries);

/* For an address inside a function, which `taker` loads, or data holds if that is null. Says whether it is a
 * target or a jump table. Any other may be there for copying or patching the code. */
bool admit_inner_address(Entries *entries, Immediate address, const Instruction *taker);
/* For a label that a table of exceptions names. */
void admit_exception_label(Entries *entries, const Mention *label);
/* Whether the address is that of a word in a jump table, within or just after the function that jumps. */
bool is_in_jump_table(const Entries *entries, Immediate address);

#endif
