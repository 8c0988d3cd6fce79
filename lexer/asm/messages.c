/* Errors and warnings: the line as the user wrote it, and the chain of expansions that led there. */
#include "lexer/asm/messages.h"
#include "lexer/asm/layout/layout.h"

#include <stdlib.h>

enum { INNER_CALLS_SHOWN = 3, MEGABYTE = 1024 * 1024 };

static Span line_around(Span text, const char *at)
{
    const char *start = at;
    while (start > text.start && start[-1] != '\n')
        start--;
    Span rest = {start, text.end};
    return span_take_line(&rest);
}

static Span numbered_line(Span text, uint32_t number)
{
    while (number-- > 1 && !span_is_empty(text))
        span_take_line(&text);
    return span_take_line(&text);
}

/* Places the caret in a line that a macro or the preprocessor has changed. `seen` is the changed line up to
 * the error. The two lines are compared while they agree, and again from each comma. */
static size_t written_offset(Span seen, Span written)
{
    size_t length = span_length(written);
    char *copy = memcpy(alloc_zeroed(length + 1, 1), written.start, length), *clean = alloc_zeroed(length, 1);
    text_blank_comments(clean, (Span){copy, copy + length});
    Span rest = {clean, clean + length};
    for (;; seen.start++, rest.start++) {
        span_skip_blanks(&seen);
        span_skip_blanks(&rest);
        if (span_is_empty(seen) || span_is_empty(rest))
            break;
        if (*seen.start == *rest.start || (*seen.start == ';' && *rest.start == '\n'))
            continue;
        Span ahead = rest;
        if (span_take_until(&seen, ',').end == seen.end || span_take_until(&ahead, ',').end == ahead.end)
            break;
        rest = ahead;
    }
    size_t offset = (size_t)(rest.start - clean);
    free(copy);
    free(clean);
    return offset;
}

static Location locate(const Assembler *as, Site site)
{
    if (!site.at)
        return (Location){.path = as->image.program.path};
    const Origin *origin = &as->sources->origins.items[site.origin];
    const TextFile *file = origin->file;
    bool is_as_written = origin->kind < ORIGIN_MACRO;
    Location where = {file->path, .line = is_as_written ? text_line_number(file->text, site.at) : site.line};
    Span seen = line_around(origin->text, site.at);
    Span written = is_as_written ? seen : numbered_line(file->text, where.line);

    const LineMarker *marker = markers_find(file, where.line);
    const Program *program = &as->image.program;
    if (marker) {
        where.line = marker->line + (where.line - marker->from);
        where.path = marker->include_line ? marker->path : file->path;
    }
    if (marker && !marker->include_line && program->is_preprocessed) {
        written = numbered_line((Span){program->text, program->text + program->text_size}, where.line);
        is_as_written = false;
    }
    Span before = {seen.start, site.at};
    where.column = 1 + (uint32_t)(is_as_written ? span_length(before) : written_offset(before, written));
    where.text = written.start;
    where.text_length = span_length(written);
    return where;
}

static void show_call(Assembler *as, const Origin *origin)
{
    Location where = locate(as, origin->call);
    if (origin->kind == ORIGIN_INCLUDE)
        diag_report(as->diag, SEVERITY_NOTE, where, "in the file included here");
    else
        diag_report(as->diag, SEVERITY_NOTE, where, "in the expansion of %s'%.60s'",
                    origin->kind == ORIGIN_MACRO ? "macro " : "", origin->name);
}

static void show_chain(Assembler *as, Site site)
{
    for (uint32_t depth = 1; site.origin; depth++) {
        const Origin *origin = &as->sources->origins.items[site.origin];
        site = origin->call;
        if (!site.origin && depth > INNER_CALLS_SHOWN + 1)
            diag_report(as->diag, SEVERITY_NOTE, (Location){.path = as->image.program.path},
                        "%u more levels are not shown", depth - INNER_CALLS_SHOWN - 1);
        if (!site.origin || depth <= INNER_CALLS_SHOWN)
            show_call(as, origin);
    }
    const LineMarker *marker = site.at ? markers_find(as->sources->files.items[0], site.line) : NULL;
    if (marker && marker->include_line)
        diag_report(as->diag, SEVERITY_NOTE, (Location){as->image.program.path, .line = marker->include_line},
                    "in the file included here");
}

/* Whether this line of a body has had the same message already, for the same outermost call. */
static bool is_repeated(Assembler *as, Site site, const char *format)
{
    if (!site.origin)
        return false;
    const Origin *origin = &as->sources->origins.items[site.origin];
    for (uint32_t i = 0; i < as->shown.count; i++) {
        const ShownMessage *shown = &as->shown.items[i];
        if (shown->file == origin->file && shown->line == site.line &&
            shown->input_line == origin->input_line && shown->format == format)
            return true;
    }
    if (as->shown.count < 2 * DIAG_MAX_ERRORS)
        VECTOR_PUSH(as->shown, (ShownMessage){origin->file, site.line, origin->input_line, format});
    return false;
}

PRINTF_LIKE(4, 0)
static void report(Assembler *as, Severity severity, Site site, const char *format, va_list arguments)
{
    if (as->is_refused || is_repeated(as, site, format))
        return;
    if (severity == SEVERITY_WARNING && as->warnings++ >= DIAG_MAX_ERRORS)
        return;
    bool is_shown = as->diag->stream && as->diag->errors < DIAG_MAX_ERRORS;
    if (is_shown || severity == SEVERITY_ERROR)
        diag_vreport(as->diag, severity, is_shown ? locate(as, site) : (Location){0}, format, arguments);
    if (is_shown)
        show_chain(as, site);
    as->errors += severity == SEVERITY_ERROR;
    if (as->errors > DIAG_MAX_ERRORS && !as->options->keep_going)
        as->is_stopped = as->is_refused = true;
}

void asm_error(Assembler *as, const char *at, const char *format, ...)
{
    if (as->statement.has_failed)
        return;
    as->statement.has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    report(as, SEVERITY_ERROR, source_site(as, at), format, arguments);
    va_end(arguments);
    if (!as->statement.opcode)
        emit_fault(as);
}

void asm_error_at(Assembler *as, Site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(as, SEVERITY_ERROR, site, format, arguments);
    va_end(arguments);
}

void asm_warning(Assembler *as, Site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(as, SEVERITY_WARNING, site, format, arguments);
    va_end(arguments);
}

void asm_refuse(Assembler *as, Site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(as, SEVERITY_ERROR, site, format, arguments);
    va_end(arguments);
    as->is_stopped = as->is_refused = as->statement.has_failed = true;
}

bool asm_may_expand(Assembler *as, uint64_t bytes)
{
    if (bytes > MAX_EXPANSION - as->expansion)
        asm_refuse(as, as->statement.site, "the expansions come to more than the limit of %d MiB",
                   MAX_EXPANSION / MEGABYTE);
    else
        as->expansion += bytes;
    return !as->is_refused;
}

bool asm_may_store(Assembler *as, size_t bytes)
{
    as->table_memory += bytes;
    if (as->table_memory > MAX_TABLE_MEMORY)
        asm_refuse(as, as->statement.site,
                   "the symbols, expressions and data need more than the limit of %d MiB",
                   MAX_TABLE_MEMORY / MEGABYTE);
    return !as->is_refused;
}
