/* The calls of the library that Windows lacks. A port replaces core/support/portable.c and cli/platform/. */
#ifndef PORTABLE_H
#define PORTABLE_H

#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

/* A stream into memory. Once it is closed, `*text` is terminated and is released with free(). */
FILE *memory_stream_open(char **text, size_t *size);

/* Whether a name matches a shell's pattern. */
bool glob_matches(const char *glob, const char *name);

/* The columns of a terminal that a character takes, or -1 if it has no glyph. */
int character_width(wchar_t character);

#endif
