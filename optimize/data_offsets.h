/* Data in a code section that is reached by an offset across instructions, which must then keep their length.
 */
#ifndef OPTIMIZE_DATA_OFFSETS_H
#define OPTIMIZE_DATA_OFFSETS_H

#include "program.h"

/* Sets the reason of each section that has such data. */
void forbid_crossed_sections(const Program *program, const char **section_reasons);

#endif
