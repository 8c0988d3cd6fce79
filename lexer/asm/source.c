/* The stack of texts being read, and where in the user's files each statement stands. */
#include "lexer/asm/assembler.h"

#include <stdlib.h>

/* Starting on a text costs about as much time as reading this many bytes of it. */
enum { COST_OF_READING = 16 };
/* After a text: a line end, flex's two zeros, and room for the short cut to load a mnemonic as one word. */
enum { SPARE_BYTES = 8 };

static Frame *innermost(Assembler *as)
{
    return &as->sources.frames[as->sources.frame_count - 1];
}

TextFile *source_add_file(Assembler *as, const char *path, Span text)
{
    TextFile *file = ARENA_NEW(&as->scratch, TextFile, 1);
    *file = (TextFile){.path = path, .text = text};
    VECTOR_PUSH(as->sources.files, file);
    return file;
}

static const char *line_end_from(const Frame *frame, const char *start)
{
    const char *end = memchr(start, '\n', (size_t)(frame->text.end - start));
    return end ? end : frame->text.end;
}

static void start_reading(Assembler *as, Frame *frame)
{
    frame->line = as->sources.origins.items[frame->origin].first_line;
    frame->line_end = line_end_from(frame, frame->text.start);
    frame->scan_state = scanner_enter(as->scanner, frame->clean, span_length(frame->text));
}

static bool may_push(Assembler *as, const Origin *origin, uint64_t count)
{
    const Sources *sources = &as->sources;
    if (origin->kind == ORIGIN_INPUT)
        return true;
    if (origin->kind == ORIGIN_INCLUDE && sources->frame_count - sources->macro_depth > MAX_INCLUDE_DEPTH)
        asm_refuse(as, origin->call, "included files are nested deeper than the limit of %d",
                   MAX_INCLUDE_DEPTH);
    if (origin->kind != ORIGIN_INCLUDE && sources->macro_depth == MAX_MACRO_DEPTH)
        asm_refuse(as, origin->call, "macros and repetitions are nested deeper than the limit of %d",
                   MAX_MACRO_DEPTH);
    uint64_t each = span_length(origin->text) + COST_OF_READING;
    as->statement.site = origin->call;
    return asm_may_expand(as, (count < MAX_EXPANSION ? count : MAX_EXPANSION) * each) &&
           asm_may_store(as, sizeof *origin);
}

void source_push(Assembler *as, Origin origin, uint64_t count)
{
    Sources *sources = &as->sources;
    if (!count || !may_push(as, &origin, count))
        return;
    if (origin.kind != ORIGIN_INPUT)
        origin.input_line = source_input_line(as, origin.call);
    VECTOR_PUSH(sources->origins, origin);
    sources->macro_depth += origin.kind >= ORIGIN_MACRO;

    size_t size = span_length(origin.text);
    char *clean = memcpy(alloc_resize(NULL, size + SPARE_BYTES, 1), origin.text.start, size);
    memset(clean + size, 0, SPARE_BYTES);
    const char *open_comment = text_blank_comments(clean, size);
    clean[size] = '\n';

    Frame *frame = &sources->frames[sources->frame_count++];
    *frame = (Frame){.origin = sources->origins.count - 1,
                     .text = origin.text,
                     .clean = clean,
                     .conditions = as->conditions.count,
                     .repeats = count - 1};
    start_reading(as, frame);
    if (open_comment)
        asm_warning(as, (Site){origin.text.start + (open_comment - clean), frame->line, frame->origin},
                    "this comment is never closed, so nothing after it is read");
}

void source_leave(Assembler *as)
{
    Sources *sources = &as->sources;
    Frame *frame = &sources->frames[--sources->frame_count];
    sources->macro_depth -= sources->origins.items[frame->origin].kind >= ORIGIN_MACRO;
    scanner_leave(as->scanner, frame->scan_state, sources->frame_count ? innermost(as)->scan_state : NULL);
    free(frame->clean);
    as->statement.label.start = NULL;
}

bool source_continue(Assembler *as)
{
    Frame *frame = innermost(as);
    if (frame->repeats) {
        frame->repeats--;
        scanner_leave(as->scanner, frame->scan_state, NULL);
        start_reading(as, frame);
        return true;
    }
    OriginKind kind = as->sources.origins.items[frame->origin].kind;
    if (kind == ORIGIN_INPUT)
        return false;
    if (kind != ORIGIN_INCLUDE)
        conditions_close(as, frame->conditions, kind == ORIGIN_MACRO ? "macro" : "repetition");
    source_leave(as);
    return !as->is_stopped;
}

void source_begin_statement(Assembler *as, const char *start)
{
    Frame *frame = innermost(as);
    const char *at = frame->text.start + (start - frame->clean);
    while (frame->line_end < at) {
        const Origin *origin = &as->sources.origins.items[frame->origin];
        if (++frame->line == origin->first_line + origin->period)
            frame->line = origin->first_line;
        frame->line_end = line_end_from(frame, frame->line_end + 1);
    }
    CurrentStatement *statement = &as->statement;
    statement->site = (Site){at, frame->line, frame->origin};
    statement->opcode = NULL;
    statement->directive = NULL;
    statement->operand_count = 0;
    statement->has_failed = false;
    as->symbols.is_deferring = false;
}

Site source_site(const Assembler *as, const char *at)
{
    Site site = as->statement.site;
    if (!as->sources.frame_count)
        return site;
    const Frame *frame = &as->sources.frames[as->sources.frame_count - 1];
    uintptr_t offset = (uintptr_t)at - (uintptr_t)frame->clean;
    if (frame->origin == site.origin && offset <= span_length(frame->text))
        site.at = frame->text.start + offset;
    return site;
}

/* Null unless the text came through the preprocessor here, so that the user's file is another. */
static const LineMarker *input_marker(const Assembler *as, uint32_t line)
{
    return as->image.program.is_preprocessed ? markers_find(as->sources.files.items[0], line) : NULL;
}

uint32_t source_input_line(const Assembler *as, Site site)
{
    if (site.origin)
        return as->sources.origins.items[site.origin].input_line;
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

void source_free(Sources *sources)
{
    for (uint32_t i = 0; i < sources->files.count; i++)
        free(sources->files.items[i]->markers.items);
    free(sources->files.items);
    free(sources->files_by_path.entries);
    free(sources->origins.items);
}
