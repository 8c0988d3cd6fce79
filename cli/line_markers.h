/* Keeps the C preprocessor's line numbers true to the user's file, whose lines the listing shows. */
#ifndef CLI_LINE_MARKERS_H
#define CLI_LINE_MARKERS_H

#include "lexer.h"

/* Writes the input with its #line directives turned into comments, and says whether it had any. */
bool copy_without_renumbering(FILE *copy, const Input *input);

/* Takes the output of `cpp -dI`, and empties the lines that only look like its markers, such as those that
 * GCC writes round inline assembly. Gives the new size. */
size_t drop_false_markers(char *text, size_t size);

#endif
