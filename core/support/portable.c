/* These calls as POSIX has them. */
#include "portable.h"

#include <fnmatch.h>

#include "alloc.h"

FILE *memory_stream_open(char **text, size_t *size)
{
    FILE *stream = open_memstream(text, size);
    if (!stream)
        out_of_memory();
    return stream;
}

bool glob_matches(const char *glob, const char *name)
{
    return fnmatch(glob, name, 0) == 0;
}

int character_width(wchar_t character)
{
    return wcwidth(character);
}
