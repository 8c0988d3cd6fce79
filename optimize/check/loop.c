/* Proves a rewritten loop of one block for every trip count, by induction.
 *
 * The new code is a prologue P, a kernel K that holds U exit tests and branches back to itself, and a way
 * out from each test. With B for the original body, and from any state:
 *  - the nth test of P then K tests what the nth of B does, and its way out ends in the state of B n times;
 *  - P then K ends in the same state as B U times then P.
 * So each pass of K starts as the first one does, U iterations later. The idea is that of Tristan and
 * Leroy's validator for software pipelining. */
#include "optimize/check/proofs.h"

#include <stdlib.h>

/* What tells brz from brnz, and brhz from brhnz. */
enum { WORD_NEGATION = 0x01000000 };

typedef struct {
    TermTable *table;
    const ProofBlock *block;
    const Program *before, *after;
    const Instruction *branch; /* the original's */
    uint32_t kernel, kernel_end;
    VECTOR(SymbolicState) iterations; /* the original's state after each number of them */
    const char *fault;
} LoopProof;

static const SymbolicState *after_iterations(LoopProof *loop, uint32_t count)
{
    while (loop->iterations.count <= count) {
        SymbolicState state = state_copy(&loop->iterations.items[loop->iterations.count - 1]);
        run_straight(loop->table, &state, loop->before, loop->block->first, loop->block->end);
        VECTOR_PUSH(loop->iterations, state);
    }
    return &loop->iterations.items[count];
}

/* The instruction that a branch of the new code goes to; new_end for the code after it; or NO_INDEX. */
static uint32_t destination(const LoopProof *loop, const Instruction *branch)
{
    const FunctionProof *proof = loop->table->proof;
    const ProofBlock *block = loop->block;
    if (opcode_is_indirect(branch->opcode) || branch->immediate.section != proof->function->section)
        return NO_INDEX;
    uint32_t address = (uint32_t)branch->immediate.value;
    if (address == loop->after->instructions.items[block->new_end - 1].address + 4)
        return block->new_end;
    uint32_t index = program_instruction_at(loop->after, proof->new_function, address);
    return index >= block->new_first && index < block->new_end ? index : NO_INDEX;
}

static bool find_kernel(LoopProof *loop)
{
    for (uint32_t i = loop->block->new_first; i < loop->block->new_end; i++) {
        const Instruction *instruction = &loop->after->instructions.items[i];
        if (instruction->opcode->kind == KIND_COND && destination(loop, instruction) <= i) {
            loop->kernel = destination(loop, instruction);
            loop->kernel_end = i + 1;
            return true;
        }
    }
    return false;
}

static const char *check_way_out(LoopProof *loop, const SymbolicState *from, uint32_t at, uint32_t iterations)
{
    uint32_t end = loop->block->new_end;
    SymbolicState state = state_copy(from);
    while (at < end && (at = run_straight(loop->table, &state, loop->after, at, end)) < end) {
        const Instruction *jump = &loop->after->instructions.items[at];
        uint32_t to = jump->opcode->kind == KIND_JUMP ? destination(loop, jump) : NO_INDEX;
        at = to > at ? to : NO_INDEX;
    }
    const char *fault = "an exit of the loop does not lead to the code after it";
    if (at == end)
        fault = state_difference(after_iterations(loop, iterations), &state, loop->block->live_out);
    state_free(&state);
    return fault;
}

/* The kernel's last test stays in the loop by branching, like the original; all others by running on. */
static const char *check_test(LoopProof *loop, const SymbolicState *state, uint32_t at, uint32_t iterations)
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
static uint32_t stay(LoopProof *loop, SymbolicState *state, uint32_t at, uint32_t end, uint32_t passed)
{
    uint32_t tests = 0;
    for (; (at = run_straight(loop->table, state, loop->after, at, end)) < end; at++) {
        tests++;
        if (passed != NO_INDEX && !loop->fault)
            loop->fault = check_test(loop, state, at, passed + tests);
    }
    return tests;
}

static SymbolicState run_prologue(LoopProof *loop, uint32_t iterations, uint32_t *tests)
{
    SymbolicState state = state_like(loop->table, after_iterations(loop, iterations), loop->block->live_in);
    *tests = stay(loop, &state, loop->block->new_first, loop->kernel, iterations ? NO_INDEX : 0);
    return state;
}

static void prove(LoopProof *loop)
{
    uint32_t tests;
    SymbolicState first = run_prologue(loop, 0, &tests), second = state_copy(&first);
    uint32_t unrolled = stay(loop, &second, loop->kernel, loop->kernel_end, NO_INDEX);
    SymbolicState shifted = run_prologue(loop, unrolled, &tests);

    /* A register that does not repeat must not matter: the kernel is checked with anything in it. */
    LiveSet repeats = {0};
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        set_live(&repeats, r, second.registers[r] == shifted.registers[r]);
    SymbolicState general = state_like(loop->table, &first, repeats);
    stay(loop, &general, loop->kernel, loop->kernel_end, tests);
    if (!loop->fault && state_difference(&shifted, &general, repeats))
        loop->fault = "the kernel does not repeat the state that it starts from";
    state_free(&first);
    state_free(&second);
    state_free(&shifted);
    state_free(&general);
}

const char *check_loop(TermTable *table, const ProofBlock *block)
{
    const AddressMap *map = table->proof->map;
    LoopProof loop = {.table = table,
                      .block = block,
                      .before = map->before,
                      .after = map->after,
                      .branch = &map->before->instructions.items[block->end - 1]};
    if (!find_kernel(&loop))
        return "the loop is gone";
    VECTOR_PUSH(loop.iterations, state_at(table, block));
    OverlapProof *overlap = prove_no_overlap(table, block, loop.iterations.items);
    prove(&loop);
    overlap_proof_free(overlap);
    for (uint32_t i = 0; i < loop.iterations.count; i++)
        state_free(&loop.iterations.items[i]);
    free(loop.iterations.items);
    return loop.fault;
}
