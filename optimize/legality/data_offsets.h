/* Data in a code section that is reached by an offset across instructions, which must then keep their length.
 */
#ifndef OPTIMIZE_DATA_OFFSETS_H
#define OPTIMIZE_DATA_OFFSETS_H

#include "program.h"

/* Gives a reason to each function that must, unless it has one. */
void forbid_crossed_functions(const Program *program, const char **reasons);

#endif
