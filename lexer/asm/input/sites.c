/* Where a piece of text stands in the user's files. */
#include "lexer/asm/assembler.h"

Site source_site(const Assembler *as, const char *at)
{
    Site site = as->statement.site;
    if (!as->sources->frame_count)
        return site;
    const Frame *frame = &as->sources->frames[as->sources->frame_count - 1];
    uintptr_t offset = (uintptr_t)at - (uintptr_t)frame->clean;
    if (frame->origin == site.origin && offset <= span_length(frame->text))
        site.at = frame->text.start + offset;
    return site;
}

/* The line marker for a line of the preprocessor's output; null if the input was not preprocessed. */
static const LineMarker *input_marker(const Assembler *as, uint32_t line)
{
    return as->image.program.is_preprocessed ? markers_find(as->sources->files.items[0], line) : NULL;
}

uint32_t source_input_line(const Assembler *as, Site site)
{
    if (site.origin)
        return as->sources->origins.items[site.origin].input_line;
    const LineMarker *marker = input_marker(as, site.line);
    if (!marker)
        return site.line;
    return marker->include_line ? marker->include_line : marker->line + (site.line - marker->from);
}

bool source_is_expanded(const Assembler *as, Site site)
{
    if (site.origin)
        return true;
    const LineMarker *marker = input_marker(as, site.line);
    return marker && marker->include_line;
}
