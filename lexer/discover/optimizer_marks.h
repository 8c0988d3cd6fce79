/* The optimizer's labels, as facts of a program. */
#ifndef LEXER_OPTIMIZER_MARKS_H
#define LEXER_OPTIMIZER_MARKS_H

#include "lexer/image.h"

/* Fills the program's `loop_marks`, and flags the marked branches. It changes symbols, so it comes before
 * program_index_labels. */
void read_optimizer_marks(Image *image);

#endif
