/* The stack of texts being read. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/macros/conditions.h"
#include "lexer/asm/messages.h"

#include <stdlib.h>

/* Starting on a text is charged as this many bytes, so that empty expansions reach the limit too. */
enum { COST_OF_READING = 16 };

TextFile *source_add_file(Assembler *as, const char *path, Span text)
{
    TextFile *file = ARENA_NEW(&as->scratch, TextFile, 1);
    *file = (TextFile){.path = path, .text = text};
    VECTOR_PUSH(as->sources->files, file);
    return file;
}

static const char *line_end_from(const Frame *frame, const char *start)
{
    const char *end = memchr(start, '\n', (size_t)(frame->text.end - start));
    return end ? end : frame->text.end;
}

void source_rewind(Assembler *as, Frame *frame)
{
    frame->line = as->sources->origins.items[frame->origin].first_line;
    frame->line_end = line_end_from(frame, frame->text.start);
}

static bool may_push(Assembler *as, const Origin *origin, uint64_t count)
{
    const Sources *sources = as->sources;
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
    Sources *sources = as->sources;
    if (!count || !may_push(as, &origin, count))
        return;
    if (origin.kind != ORIGIN_INPUT)
        origin.input_line = source_input_line(as, origin.call);
    VECTOR_PUSH(sources->origins, origin);
    sources->macro_depth += origin.kind >= ORIGIN_MACRO;

    size_t size = span_length(origin.text);
    char *clean = alloc_resize(NULL, size + SCANNER_PADDING, 1);
    memset(clean + size, 0, SCANNER_PADDING);
    const char *flaw = text_blank_comments(clean, origin.text);
    clean[size] = '\n';

    Frame *frame = &sources->frames[sources->frame_count++];
    *frame = (Frame){.origin = sources->origins.count - 1,
                     .text = origin.text,
                     .clean = clean,
                     .conditions = as->conditions->open.count,
                     .repeats = count - 1};
    source_rewind(as, frame);
    Site site = {flaw, frame->line, frame->origin};
    if (flaw && *flaw)
        asm_warning(as, site, "this comment is never closed, so nothing after it is read");
    else if (flaw)
        asm_refuse(as, site, "unexpected control character, a zero byte; is this assembly?");
}

void source_leave(Assembler *as)
{
    Sources *sources = as->sources;
    Frame *frame = &sources->frames[--sources->frame_count];
    sources->macro_depth -= sources->origins.items[frame->origin].kind >= ORIGIN_MACRO;
    free(frame->clean);
    as->statement.label.start = NULL;
}

void source_begin_statement(Assembler *as, const char *start)
{
    Frame *frame = source_innermost(as->sources);
    const char *at = frame->text.start + (start - frame->clean);
    while (frame->line_end < at) {
        const Origin *origin = &as->sources->origins.items[frame->origin];
        if (++frame->line == origin->first_line + origin->period)
            frame->line = origin->first_line;
        frame->line_end = line_end_from(frame, frame->line_end + 1);
    }
    CurrentStatement *statement = &as->statement;
    statement->site = (Site){at, frame->line, frame->origin};
    statement->opcode = NULL;
    statement->directive = NULL;
    statement->macro = NO_INDEX;
    statement->operand_count = 0;
    statement->nesting = 0;
    statement->has_failed = false;
    as->symbols->is_deferring = false;
}

void source_free(Sources *sources)
{
    for (uint32_t i = 0; i < sources->files.count; i++)
        free(sources->files.items[i]->markers.items);
    free(sources->files.items);
    name_index_free(&sources->files_by_path);
    free(sources->origins.items);
}
