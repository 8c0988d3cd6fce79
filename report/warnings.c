/* The advice, as a compiler's warnings. */
#include "report.h"

#include <string.h>

#include "report/common/phrases.h"
#include "report/common/places.h"

enum { MAX_WARNINGS = 20 };

static void warn(Diagnostics *diag, const Timing *timing, const Advice *advice, Arena *arena)
{
    const Program *program = timing->program;
    const Instruction *instruction = &program->instructions.items[advice->instruction];
    const Function *function = &program->functions.items[advice->function];
    Location where = input_location(program, program_shown_line(program, instruction));
    if (where.text)
        where.column = 1 + (uint32_t)strspn(where.text, " \t");
    if (instruction->body && instruction->body->path != program->path)
        where = (Location){.path = instruction->body->path, .line = instruction->body->line};
    const char *place = where.line ? ""
                                   : arena_printf(arena, "%s+0x%x: ", function->name,
                                                  instruction->address - function->address);
    const char *problem = advice_problem_words(arena, advice), *key = advice_key(advice->kind), *cure;
    SourcePlace own = instruction_user_frame(program, instruction).source;
    Location first =
        own.line ? (Location){.path = program->source_files.items[own.file], .line = own.line} : where;
    diag_report(diag, SEVERITY_WARNING, first, "%s%s [%s]", own.line ? "" : place, problem, key);
    if (own.line)
        diag_report(diag, SEVERITY_NOTE, where, "%scompiled to this %s", place,
                    instruction->opcode->mnemonic);

    if (where.line != instruction->line || where.path != program->path)
        diag_report(diag, SEVERITY_NOTE, (Location){.path = program->path, .line = instruction->line},
                    "expanded from here");
    first.text = NULL;
    for (uint32_t i = 0; (cure = advice_cure_words(arena, advice, i)); i++)
        diag_report(diag, SEVERITY_NOTE, first, "%s", cure);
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
