/* Seeded random loops: their causes add up, no bound exceeds their cycles, and both the steady state and the
 * recurrence equal what a long plain simulation gives. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "compute_timing.h"
#include "lexer.h"
#include "sched/paths/guess.h"

enum { LOOPS = 400, WARM_UP = 200, ITERATIONS = 840 /* a multiple of every period up to 8 */ };

static unsigned pick(unsigned short seed[3], unsigned limit)
{
    return (unsigned)nrand48(seed) % limit;
}

static void write_instruction(FILE *out, unsigned short seed[3], unsigned registers)
{
    static const char *const three[] = {"a",    "shl",    "fa",   "mpy", "lqx",
                                        "stqx", "rotqby", "addx", "lqx", "dfa"};
    static const char *const fixed[] = {"nop",           "lnop",          "hbrp",
                                        "wrch $ch16,$3", "hbrr back,top", "brz $4,.+8; nop"};
    if (!pick(seed, 5)) {
        fprintf(out, "%s\n", fixed[pick(seed, COUNT_OF(fixed))]);
        return;
    }
    fputs(three[pick(seed, COUNT_OF(three) - (pick(seed, 4) > 0))], out);
    for (int operand = 0; operand < 3; operand++)
        fprintf(out, "%c$%u", operand ? ',' : ' ', 3 + pick(seed, registers));
    fputc('\n', out);
}

static Input random_loop(unsigned short seed[3])
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "f: .rept %u; lnop; .endr\nhbrr back,top\ntop:\n", pick(seed, 32));
    unsigned registers = 2 + pick(seed, 12);
    for (unsigned left = pick(seed, pick(seed, 8) ? 10 : 100); left; left--)
        write_instruction(out, seed, registers);
    fputs("back: brnz $2,top\nbi $lr\n", out);
    fclose(out);
    return (Input){.path = "loop.s", .bytes = text, .size = size};
}

static double simulate(const Program *program, Machine machine, uint32_t header)
{
    const Instruction *instructions = program->instructions.items;
    uint32_t back = program->instructions.count - 2;
    Pipeline pipeline;
    pipeline_init(&pipeline, machine, program->functions.items[0].section, 0);
    int64_t start = 0;
    for (uint32_t iteration = 0; iteration < WARM_UP + ITERATIONS; iteration++) {
        start = iteration == WARM_UP ? pipeline.cycle : start;
        for (uint32_t i = iteration ? header : 0; i <= back; i++)
            guess_issue(&pipeline, &instructions[i], i, i == back, guess_target(&instructions[i]),
                        &(Slot){0});
    }
    return (double)(pipeline.cycle - start) / ITERATIONS;
}

/* With no limit on issue, the latest result falls behind by the recurrence in each iteration. */
static double simulate_dataflow(const Program *program, March march, uint32_t header)
{
    int32_t ready[REGISTER_COUNT + 1] = {0}, latest = 0, start = 0;
    for (uint32_t iteration = 0; iteration < WARM_UP + ITERATIONS; iteration++) {
        start = iteration == WARM_UP ? latest : start;
        for (uint32_t i = header; i < program->instructions.count; i++) {
            const Instruction *instruction = &program->instructions.items[i];
            if (instruction->writes == NO_REGISTER)
                continue;
            int32_t issue = 0;
            for (size_t r = 0; r < COUNT_OF(instruction->reads); r++)
                issue = MAXIMUM(issue, ready[instruction->reads[r]]);
            ready[instruction->writes] = issue + instruction->opcode->latency[march];
            latest = MAXIMUM(latest, ready[instruction->writes]);
        }
    }
    return (double)(latest - start) / ITERATIONS;
}

static void check_loop(const Program *program, Machine machine, const LoopTiming *loop)
{
    assert_null(loop->problem);
    assert_float_equal(loop->steady.cycles, simulate(program, machine, loop->header), 1e-4);
    double causes = 0, chain = 0;
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        causes += loop->steady.causes.cycles[cause];
    assert_float_equal(causes, loop->steady.cycles, 1e-4);

    const Bounds *bounds = &loop->bounds;
    for (unsigned kind = 0; kind < BOUND_COUNT; kind++)
        assert_true(bounds->cycles[kind] <= loop->steady.cycles + 1e-9);
    double recurrence = bounds->cycles[BOUND_RECURRENCE];
    bool passes_memory = false;
    for (uint32_t i = 0; i < bounds->chain_length; i++) {
        const Opcode *opcode = program->instructions.items[bounds->chain[i]].opcode;
        passes_memory |= opcode->kind == KIND_STORE;
        chain += opcode->kind == KIND_STORE ? 1 : opcode->latency[machine.march];
    }
    double in_registers = simulate_dataflow(program, machine.march, loop->header);
    if (passes_memory)
        assert_true(recurrence >= in_registers - 1e-4);
    else
        assert_float_equal(recurrence, in_registers, 1e-4);
    assert_float_equal(chain, (recurrence * bounds->chain_iterations), 1e-4);
    assert_true(loop->cheapest.cycles <= loop->steady.cycles && loop->steady.cycles <= loop->dearest.cycles);
}

static void random_loops(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (unsigned n = 0; n < LOOPS; n++) {
        Input input = random_loop(seed);
        TimingOptions options = {.machine.march = n % MARCH_COUNT, .loop_details = true, .advice = true};
        ProgramList programs = {0};
        assert_true(read_programs(&input, &(ReadOptions){0}, &(Diagnostics){.stream = stderr}, &programs));
        Timing timing;
        timing_compute(&timing, programs.items, &options);
        assert_int_equal(timing.loops.count, 1);
        check_loop(programs.items, options.machine, timing.loops.items);
        timing_free(&timing);
        program_list_free(&programs);
        free((char *)input.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_loops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
