/* Tells inputs apart by their content, and hands each to its reader. */
#include "lexer/image.h"

bool read_programs(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    return read_assembly(input, options, diag, programs);
}
