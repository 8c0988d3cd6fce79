/* Debugging records, read in one way for assembly and for ELF: from the bytes of the program's sections. */
#ifndef LEXER_DEBUG_H
#define LEXER_DEBUG_H

#include "lexer/image.h"

/* Gives the words their source lines and inlined calls, and the symbols of functions their signatures.
 * Adds a note for what is there and cannot be read. The program's labels must be indexed. */
void read_debug_info(Image *image);

#endif
