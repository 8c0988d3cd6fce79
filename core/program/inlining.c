/* Finds the user's own line behind code that was inlined from the toolchain's headers. */
#include "program.h"

#include <string.h>

/* The compiler names a header that it found on its own search path by an absolute path, or by one through its
 * own folder. A project's header is told from those by lying in the project's folder, as the source does. */
static bool is_toolchain_header(const char *header, const char *source)
{
    const char *include = strstr(header, "/include/");
    if (!include)
        return false;
    size_t root = (size_t)(include - header) + 1;
    return strstr(header, "/lib/gcc/") || (*header == '/' && strncmp(header, source, root) != 0);
}

InlinedCall instruction_user_frame(const Program *program, const Instruction *instruction)
{
    const char *const *files = program->source_files.items;
    InlinedCall frame = {.source = instruction->source, .outer = instruction->inlined_at};
    if (!frame.outer || !frame.source.line)
        return frame;
    const InlinedCall *outermost = frame.outer;
    while (outermost->outer)
        outermost = outermost->outer;
    while (frame.outer && is_toolchain_header(files[frame.source.file], files[outermost->source.file]))
        frame = *frame.outer;
    return frame;
}
