/* The advice, as a compiler's warnings. */
#include "report.h"

#include <string.h>

enum { MAX_WARNINGS = 20 };

static Location locate(const Program *program, uint32_t line)
{
    Location where = {.path = program->path, .line = line};
    const char *text = program->text, *end = text ? text + program->text_size : NULL;
    for (uint32_t at = 1; text && at < line; at++)
        if ((text = memchr(text, '\n', (size_t)(end - text))))
            text++;
    if (!text || !line)
        return where;
    const char *newline = memchr(text, '\n', (size_t)(end - text));
    where.text = text;
    where.text_length = (size_t)((newline ? newline : end) - text);
    where.column = 1;
    while (where.column <= where.text_length &&
           (text[where.column - 1] == ' ' || text[where.column - 1] == '\t'))
        where.column++;
    return where;
}

static void warn(Diagnostics *diag, const Timing *timing, const Advice *advice, Arena *arena)
{
    const Program *program = timing->program;
    const Instruction *instruction = &program->instructions.items[advice->instruction];
    const Function *function = &program->functions.items[advice->function];
    Location where = locate(program, program_shown_line(program, instruction));
    if (instruction->body_line && instruction->body_path != program->path)
        where = (Location){.path = instruction->body_path, .line = instruction->body_line};
    const char *place = where.line ? ""
                                   : arena_printf(arena, "%s+0x%x: ", function->name,
                                                  instruction->address - function->address);
    const char *stake = "";
    if (advice->cycles > 0)
        stake = arena_printf(arena, " (%.4g cycle%s each time, %.0f in all%s%s)", advice->cycles,
                             advice->cycles == 1 ? "" : "s", advice->estimated_cycles,
                             advice->basis ? "; count " : "", advice->basis ? basis_name(advice->basis) : "");
    diag_report(diag, SEVERITY_WARNING, where, "%s%s%s [%s]", place, advice->problem, stake,
                advice_key(advice->kind));

    where.text = NULL;
    const char *source = "";
    SourcePlace own = instruction_user_frame(program, instruction).source;
    if (own.line)
        source = arena_printf(arena, " (from %s:%u)", program->source_files.items[own.file], own.line);
    diag_report(diag, SEVERITY_NOTE, where, "%s%s", advice->cure, source);
    if (where.line != instruction->line || where.path != program->path)
        diag_report(diag, SEVERITY_NOTE, (Location){.path = program->path, .line = instruction->line},
                    "expanded from here");
}

/* A possible hang costs no cycle and so ranks last, but must not be crowded out. */
void report_warnings(Diagnostics *diag, const Timing *timing)
{
    Arena arena = {0};
    uint32_t shown = 0, hangs = 0, hidden = 0;
    for (uint32_t i = 0; i < timing->advice.count; i++) {
        const Advice *advice = &timing->advice.items[i];
        if ((advice->kind == ADVICE_HANG ? hangs++ : shown++) < MAX_WARNINGS)
            warn(diag, timing, advice, &arena);
        else
            hidden++;
    }
    if (hidden)
        diag_report(diag, SEVERITY_NOTE, (Location){.path = timing->program->path},
                    "%u smaller pieces of advice are left out; --function or --format=json gives them",
                    hidden);
    arena_free(&arena);
}
