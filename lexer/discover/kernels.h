/* The optimizer's labels, as facts of a program. */
#ifndef LEXER_KERNELS_H
#define LEXER_KERNELS_H

#include "program.h"

/* Fills program->kernels. It changes symbols, so it comes before program_index. */
void read_kernel_labels(Program *program);

#endif
