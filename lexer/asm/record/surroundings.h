/* Finds the comments and blanks around the statements that stand in a program's own text. */
#ifndef LEXER_ASM_RECORD_SURROUNDINGS_H
#define LEXER_ASM_RECORD_SURROUNDINGS_H

#include "program.h"

/* Sets `around` in each statement that has an offset. */
void find_surroundings(Program *program);

#endif
