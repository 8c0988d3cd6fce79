/* Runs an input through its reader, the timing and every report, and checks what must hold of any input. */
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "compute_timing.h"
#include "lexer/binary/binary.h"
#include "report.h"

/* Larger programs are only read: their reports would slow the search, and hold nothing new. */
enum { MOST_TIMED_INSTRUCTIONS = 5000, MOST_RUN_CYCLES = 20000 };

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs("broken: " #condition "\n", stderr), abort()))

static FuzzReader reader_of(const Input *input)
{
    if (strncmp(input->bytes, "\177ELF", 4) == 0 || strncmp(input->bytes, "!<arch>\n", 8) == 0)
        return FUZZ_ELF;
    return is_objdump_text(input) ? FUZZ_OBJDUMP : FUZZ_ASSEMBLY;
}

static void check_program(const Program *program)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        const Instruction *instructions = &program->instructions.items[function->first];
        REQUIRE(function->first == next && function->count > 0 && instructions->address == function->address);
        REQUIRE(program_function_at(program, function->section, function->address) == i);
        for (uint32_t j = 0; j < function->count; j++) {
            const Instruction *instruction = &instructions[j];
            REQUIRE(instruction->opcode && (j == 0 || instruction->address > instruction[-1].address));
            REQUIRE(!instruction->source.line || instruction->source.file < program->source_files.count);
            REQUIRE(instruction->immediate.section != SECTION_EXTERNAL ||
                    instruction->immediate.symbol < program->symbols.count);
        }
        next += function->count;
    }
    REQUIRE(next == program->instructions.count);
}

static void check_timing(const Timing *timing)
{
    uint64_t by_function = 0, by_line = 0;
    for (uint32_t i = 0; i < timing->program->functions.count; i++)
        by_function += timing->functions[i].totals.cycles;
    for (uint32_t i = 0; i < timing->lines.count; i++)
        by_line += timing->lines.items[i].cycles;
    REQUIRE(by_function == timing->totals.cycles);
    REQUIRE(!timing->lines.count || by_line == timing->totals.cycles);
}

/* The reports open the sources that an input names, and the fuzzer must not roam the file system. */
static void confine_sources(Program *program)
{
    for (uint32_t i = 0; i < program->source_files.count; i++) {
        const char *name = program->source_files.items[i];
        char *confined = arena_string(&program->arena, name, strlen(name));
        for (char *slash = confined; (slash = strchr(slash, '/'));)
            *slash = '_';
        program->source_files.items[i] = confined;
    }
}

static void report_all(FILE *stream, Diagnostics *diag, const Timing *timing, bool is_detailed)
{
    static Report *const reports[] = {report_json, report_summary, report_source, report_html,
                                      report_callgrind};
    Printer out = {.stream = stream, .color = is_detailed};
    ReportOptions options = {.running_count = is_detailed,
                             .loop_charts = is_detailed,
                             .threshold = is_detailed ? 0 : -1,
                             .graph = is_detailed ? GRAPH_CALLERS : GRAPH_NONE,
                             .with_instructions = is_detailed};
    report_listing(&out, timing, 1, &options);
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        reports[i](&out, timing, 1, &options);
    report_warnings(diag, timing);
    report_comparison(&out, (const Timing[]){*timing, *timing}, 1, 2, is_detailed, is_detailed);
    printer_finish(&out);
}

int fuzz_input(FuzzReader reader, const uint8_t *data, size_t size)
{
    char *bytes = alloc_zeroed(size + 1, 1);
    Input input = {.path = "<stdin>", .bytes = size ? memcpy(bytes, data, size) : bytes, .size = size};
    if (reader_of(&input) != reader) {
        free(bytes);
        return -1;
    }
    /* The size picks the options, so that a finding is a plain input file. */
    bool is_classic = size % 7 == 0;
    ReadOptions options = {.march = size % 3 ? MARCH_CELL : MARCH_CELLEDP,
                           .no_cpp = true,
                           .no_files = true,
                           .keep_going = size % 5 != 0,
                           .straight_line = is_classic};
    TimingOptions timing_options = {
        .machine = {.march = options.march, .classic = is_classic}, .advice = true, .loop_details = true};
    FILE *out = fopen("/dev/null", "w");
    REQUIRE(out);
    Diagnostics diag = {.stream = out};
    ProgramList programs = {0};
    bool is_read = read_programs(&input, &options, &diag, &programs);
    REQUIRE(is_read == (diag.errors == 0));
    REQUIRE(is_read || options.keep_going || !programs.count);
    for (Program *program = programs.items; programs.count && program < programs.items + programs.count;
         program++) {
        check_program(program);
        if (program->instructions.count > MOST_TIMED_INSTRUCTIONS)
            continue;
        confine_sources(program);
        Timing timing;
        timing_compute(&timing, program, &timing_options);
        check_timing(&timing);
        report_all(out, &diag, &timing, size % 11 < 5);
        timing_free(&timing);
    }
    program_list_free(&programs);
    fclose(out);
    free(bytes);
    return 0;
}

static void check_execution(const Execution *execution)
{
    const Profile *profile = &execution->profile;
    double count = 0, cycles = 0, by_context = 0;
    uint64_t by_cause = 0;
    for (uint32_t i = 0; i < execution->program.instructions.count; i++) {
        count += profile->instructions[i].count;
        cycles += profile->instructions[i].cycles;
    }
    for (uint32_t i = 0; i < profile->contexts.count; i++)
        by_context += profile->contexts.items[i].self;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        by_cause += execution->causes[cause];
    for (uint32_t f = 0; f < execution->program.functions.count; f++)
        REQUIRE(profile->functions[f].total_inclusive <= cycles);
    REQUIRE(count == (double)execution->instructions && cycles == (double)execution->cycles);
    REQUIRE(by_context == cycles && by_cause == execution->cycles &&
            execution->cycles == execution->whole_cycles);
}

void fuzz_run(const Input *input, RunOptions *options)
{
    ReadOptions reading = {.march = input->size % 3 ? MARCH_CELL : MARCH_CELLEDP, .no_files = true};
    FILE *out = fopen("/dev/null", "w");
    REQUIRE(out);
    Diagnostics diag = {.stream = out};
    ProgramList programs = {0};
    read_programs(input, &reading, &diag, &programs);
    options->max_cycles = MOST_RUN_CYCLES;
    for (uint32_t p = 0; p < programs.count; p++) {
        Program *program = &programs.items[p];
        confine_sources(program);
        bool is_called = !program->is_linked && program->functions.count;
        options->function =
            is_called ? program->functions.items[input->size % program->functions.count].name : NULL;
        Execution execution;
        if (run_program(&execution, program, reading.march, options, &diag) == RUN_DONE &&
            execution.program.instructions.count <= MOST_TIMED_INSTRUCTIONS) {
            check_program(&execution.program);
            check_execution(&execution);
            TimingOptions timing_options = {.machine.march = reading.march,
                                            .advice = true,
                                            .loop_details = true,
                                            .run = &execution.profile};
            Timing timing;
            timing_compute(&timing, &execution.program, &timing_options);
            timing.execution = &execution;
            report_all(out, &diag, &timing, input->size % 11 < 5);
            timing_free(&timing);
        }
        execution_free(&execution);
    }
    program_list_free(&programs);
    fclose(out);
}
