/* The libFuzzer target for the optimizer: any assembly that can be read gives assembly that does the same. */
#include <stdlib.h>
#include <string.h>

#include "lexer.h"
#include "optimize.h"
#include "tests/fuzz/rewrite_oracle.h"

/* Larger programs would slow the search, and hold nothing new. */
enum { MOST_INSTRUCTIONS = 150, MOST_STATEMENTS = 5000 };

static bool read_text(void *context, const char *text, size_t size, Program *program)
{
    (void)context;
    ReadOptions options = {.no_cpp = true, .no_files = true, .keep_statements = true};
    ProgramList programs = {0};
    Input input = {.path = "<stdin>", .bytes = text, .size = size};
    bool is_read = read_programs(&input, &options, &(Diagnostics){0}, &programs) && programs.count == 1 &&
                   programs.items->text;
    if (is_read)
        *program = programs.items[--programs.count];
    program_list_free(&programs);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Program program = {0}, again = {0};
    bool is_fit = read_text(NULL, arena_string(&arena, (const char *)data, size), size, &program) &&
                  program.instructions.count <= MOST_INSTRUCTIONS &&
                  program.statements.count <= MOST_STATEMENTS;
    if (is_fit) {
        const TimingOptions timing = {0};
        OptimizeOptions options = {.timing = &timing,
                                   .abi = size % 5 < 2,
                                   .no_alias = {.items = (const char *[]){"*"}, .count = size % 2},
                                   .heading = "",
                                   .read = read_text};
        memset(options.scratch + 37, true, size % 3 * 20);
        Optimized result;
        optimize(&result, &program, &options);
        if (!read_text(NULL, result.text, result.size, &again) || rewrite_fault(&program, &again))
            abort();
        program_free(&again);
        optimized_free(&result);
    }
    program_free(&program);
    arena_free(&arena);
    return is_fit ? 0 : -1;
}
