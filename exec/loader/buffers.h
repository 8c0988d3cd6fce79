/* The user's buffers. Their sizes are needed to lay the store out, and their addresses to fill them. */
#ifndef EXEC_BUFFERS_H
#define EXEC_BUFFERS_H

#include "literals.h"
#include "loader.h"

/* Those that give a bool report what is wrong. */
bool buffers_measure(Loader *loader, uint64_t *local_bytes);
void buffers_fill(Loader *loader);
/* Finds the bytes of each buffer or symbol that is to be saved. */
bool buffers_find_saved(Loader *loader);

/* Parses a value that may name buffers and symbols. Gives null, or what is wrong. */
const char *buffers_parse_literal(const Loader *loader, const char *text, Literal *literal);

#endif
