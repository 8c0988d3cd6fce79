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

void source_locate(Assembler *as, Site site, Instruction *instruction)
{
    instruction->line = source_input_line(as, site);
    if (!site.origin && !as->image.program.is_preprocessed)
        return;
    const TextFile *file = as->sources->origins.items[site.origin].file;
    const LineMarker *marker = file == as->sources->files.items[0] ? input_marker(as, site.line) : NULL;
    bool is_in_header = marker && marker->include_line;
    if (!site.origin && !is_in_header)
        return;
    instruction->flags |= INSTRUCTION_EXPANDED;
    BodyLine body = {is_in_header ? marker->path : file->path,
                     marker ? marker->line + (site.line - marker->from) : site.line};
    if (body.line)
        instruction->body = arena_copy(asm_arena(as), &body, 1, sizeof body);
}
