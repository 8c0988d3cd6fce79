/* C++ names as their author wrote them. */
#ifndef LEXER_DEMANGLE_H
#define LEXER_DEMANGLE_H

#include <stdbool.h>

#include "alloc.h"

bool is_mangled(const char *name);
/* The name itself if it is not mangled, is too long when demangled, or the build has no libiberty. */
const char *demangle(Arena *arena, const char *name);

#endif
