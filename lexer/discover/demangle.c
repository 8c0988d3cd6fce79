/* Demangles through libiberty, where the build has it. */
#include "lexer/discover/discover.h"

#include <string.h>

bool is_mangled(const char *name)
{
    return strncmp(name, "_Z", 2) == 0;
}

#if WITH_LIBIBERTY

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum { DEMANGLED_LIMIT = 4096 };

typedef struct {
    char text[DEMANGLED_LIMIT];
    size_t length;
    jmp_buf too_long;
} Demangled;

/* A short name can stand for an exponentially long one. The demangler's callback form allocates nothing, so
 * it is safe to jump out of. */
static void append(const char *text, size_t length, void *context)
{
    Demangled *demangled = context;
    if (length > sizeof demangled->text - demangled->length)
        longjmp(demangled->too_long, 1);
    memcpy(demangled->text + demangled->length, text, length);
    demangled->length += length;
}

static bool demangle_into(Demangled *demangled, const char *name)
{
    demangled->length = 0;
    if (setjmp(demangled->too_long))
        return false;
    /* libiberty's own limit refuses any name over 1,024 bytes, so DEMANGLED_LIMIT bounds the stack. */
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append,
                                      demangled);
}

const char *demangle(Arena *arena, const char *name)
{
    Demangled demangled;
    if (!is_mangled(name) || strnlen(name, DEMANGLED_LIMIT + 1) > DEMANGLED_LIMIT ||
        !demangle_into(&demangled, name))
        return name;
    return arena_string(arena, demangled.text, demangled.length);
}

#else

const char *demangle(Arena *arena, const char *name)
{
    (void)arena;
    return name;
}

#endif
