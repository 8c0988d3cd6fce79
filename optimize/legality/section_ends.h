/* Sections whose code goes on in another file. */
#ifndef OPTIMIZE_LEGALITY_SECTION_ENDS_H
#define OPTIMIZE_LEGALITY_SECTION_ENDS_H

#include "program.h"

/* Whether execution runs off the section's end, as it does in each piece of .init. The linker puts the next
 * piece there, and fills any gap before it with zeros, which are `stop`. So the section's size may change
 * only by a multiple of any alignment that the next piece is likely to have. */
bool section_is_open_ended(const Program *program, int32_t section);

#endif
