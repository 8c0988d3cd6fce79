/* Conditional assembly: .if and its kin. */
#ifndef LEXER_ASM_MACROS_CONDITIONS_H
#define LEXER_ASM_MACROS_CONDITIONS_H

#include "lexer/asm/assembler.h"

typedef struct {
    Site site;
    bool is_skipping;
    bool is_settled; /* no later branch can be taken */
    bool has_else;
} IfBlock;

struct Conditions {
    VECTOR(IfBlock) open;
    uint32_t skipped_depth; /* how many more have opened within skipped text */
};

bool condition_is_skipping(const Assembler *as);
/* Whether a statement in skipped text is skipped too; an .else or .endif that may end the text is not. */
bool condition_skips(Assembler *as, Span statement);
/* Closes all but the outermost `count`. If `ending` names what has ended, an open one is an error. */
void conditions_close(Assembler *as, uint32_t count, const char *ending);

#endif
