/* Proves a rewritten loop of one block for every trip count, by induction.
 *
 * The new code is a prologue P, a kernel K that holds U exit tests and branches back to itself, and a way
 * out from each test. With B for the original body, and from any state:
 *  - the nth test of P then K tests what the nth of B does, and its way out ends in the state of B n times;
 *  - P then K ends in the same state as B U times then P.
 * So each pass of K starts as the first one does, U iterations later. The idea is that of Tristan and
 * Leroy's validator for software pipelining. */
#include <stdlib.h>

#include "optimize/check/proof.h"

/* What tells brz from brnz, and brhz from brhnz. */
enum { WORD_NEGATION = 0x01000000 };

typedef struct {
    Algebra *algebra;
    const Stretch *stretch;
    const Program *before, *after;
    const Instruction *branch; /* the original's */
    uint32_t kernel, kernel_end;
    VECTOR(State) iterations; /* the original's state after each number of them */
    const char *fault;
} Induction;

static const State *after_iterations(Induction *loop, uint32_t count)
{
    while (loop->iterations.count <= count) {
        State state = state_copy(&loop->iterations.items[loop->iterations.count - 1]);
        run_straight(loop->algebra, &state, loop->before, loop->stretch->first, loop->stretch->end);
        VECTOR_PUSH(loop->iterations, state);
    }
    return &loop->iterations.items[count];
}

/* The instruction that a branch of the new code goes to; new_end for the code after it; or NO_INDEX. */
static uint32_t destination(const Induction *loop, const Instruction *branch)
{
    const Subject *subject = loop->algebra->subject;
    const Stretch *stretch = loop->stretch;
    if (opcode_is_indirect(branch->opcode) || branch->immediate.section != subject->function->section)
        return NO_INDEX;
    uint32_t address = (uint32_t)branch->immediate.value;
    if (address == loop->after->instructions.items[stretch->new_end - 1].address + 4)
        return stretch->new_end;
    uint32_t index = program_instruction_at(loop->after, subject->new_function, address);
    return index >= stretch->new_first && index < stretch->new_end ? index : NO_INDEX;
}

static bool find_kernel(Induction *loop)
{
    for (uint32_t i = loop->stretch->new_first; i < loop->stretch->new_end; i++) {
        const Instruction *instruction = &loop->after->instructions.items[i];
        if (instruction->opcode->kind == KIND_COND && destination(loop, instruction) <= i) {
            loop->kernel = destination(loop, instruction);
            loop->kernel_end = i + 1;
            return true;
        }
    }
    return false;
}

static const char *check_way_out(Induction *loop, const State *from, uint32_t at, uint32_t iterations)
{
    uint32_t end = loop->stretch->new_end;
    State state = state_copy(from);
    while (at < end && (at = run_straight(loop->algebra, &state, loop->after, at, end)) < end) {
        const Instruction *jump = &loop->after->instructions.items[at];
        uint32_t to = jump->opcode->kind == KIND_JUMP ? destination(loop, jump) : NO_INDEX;
        at = to > at ? to : NO_INDEX;
    }
    const char *fault = "an exit of the loop does not lead to the code after it";
    if (at == end)
        fault = state_difference(after_iterations(loop, iterations), &state, loop->stretch->live_out);
    state_free(&state);
    return fault;
}

/* The kernel's last test stays in the loop by branching, like the original; all others by running on. */
static const char *check_test(Induction *loop, const State *state, uint32_t at, uint32_t iterations)
{
    const Instruction *test = &loop->after->instructions.items[at];
    bool is_last = at + 1 == loop->kernel_end;
    if (test->opcode->base_word != (loop->branch->opcode->base_word ^ (is_last ? 0 : WORD_NEGATION)) ||
        state->registers[test->reads[0]] !=
            after_iterations(loop, iterations)->registers[loop->branch->reads[0]])
        return "an exit test differs";
    return check_way_out(loop, state, is_last ? at + 1 : destination(loop, test), iterations);
}

/* Runs code in which every test says to stay, and gives their number. Checks them, unless `passed`, the
 * number of earlier tests, is NO_INDEX. */
static uint32_t stay(Induction *loop, State *state, uint32_t at, uint32_t end, uint32_t passed)
{
    uint32_t tests = 0;
    for (; (at = run_straight(loop->algebra, state, loop->after, at, end)) < end; at++) {
        tests++;
        if (passed != NO_INDEX && !loop->fault)
            loop->fault = check_test(loop, state, at, passed + tests);
    }
    return tests;
}

static State run_prologue(Induction *loop, uint32_t iterations, uint32_t *tests)
{
    State state = state_like(loop->algebra, after_iterations(loop, iterations), loop->stretch->live_in);
    *tests = stay(loop, &state, loop->stretch->new_first, loop->kernel, iterations ? NO_INDEX : 0);
    return state;
}

static void prove(Induction *loop)
{
    uint32_t tests;
    State first = run_prologue(loop, 0, &tests), second = state_copy(&first);
    uint32_t unrolled = stay(loop, &second, loop->kernel, loop->kernel_end, NO_INDEX);
    State shifted = run_prologue(loop, unrolled, &tests);

    /* A register that does not repeat must not matter: the kernel is checked with anything in it. */
    bool repeats[REGISTER_COUNT];
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        repeats[r] = second.registers[r] == shifted.registers[r];
    State general = state_like(loop->algebra, &first, repeats);
    stay(loop, &general, loop->kernel, loop->kernel_end, tests);
    if (!loop->fault && state_difference(&shifted, &general, repeats))
        loop->fault = "the kernel does not repeat the state that it starts from";
    state_free(&first);
    state_free(&second);
    state_free(&shifted);
    state_free(&general);
}

const char *check_loop(Algebra *algebra, const Stretch *stretch)
{
    const Places *places = algebra->subject->places;
    Induction loop = {.algebra = algebra,
                      .stretch = stretch,
                      .before = places->before,
                      .after = places->after,
                      .branch = &places->before->instructions.items[stretch->end - 1]};
    if (!find_kernel(&loop))
        return "the loop is gone";
    VECTOR_PUSH(loop.iterations, state_at(algebra, stretch));
    prove(&loop);
    for (uint32_t i = 0; i < loop.iterations.count; i++)
        state_free(&loop.iterations.items[i]);
    free(loop.iterations.items);
    return loop.fault;
}
