/* From each cut point, every path of the original is run up to the next, and what its branches found is
 * noted. That must decide each new select of the rewritten code. Whichever way its undecided branches go, it
 * must then arrive at the same cut point in the same state. */
#include "optimize/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "optimize/check/conditions.h"
#include "optimize/check/proofs.h"

enum { MAX_PATHS = 1024, MAX_FORKS = 32, MAX_STEPS = 4096 };

typedef struct {
    FunctionProof *function;
    const Program *before, *after;
    VECTOR(CutPoint) cuts; /* in order */
    uint32_t *partners;    /* by instruction of the function: for its nth call, the nth of the new code */
    bool watches_flags, reads_flags;
    int32_t stack_floor; /* from the stack pointer: nothing is kept below it; or INT32_MIN */
} PathProof;

/* One path through both versions. */
typedef struct {
    const PathProof *proof;
    TermTable table;
    PathConditions conditions;
    uint64_t ways; /* a bit for each branch that the conditions before it leave open: whether it is taken */
    uint32_t forks;
    uint32_t old_terms; /* those that the original's run made */
} SymbolicPath;

/* Where one version's run is. `at` is NO_INDEX after the function's last instruction. */
typedef struct {
    SymbolicState state;
    uint32_t at, last, steps;
} PathCursor;

static int compare_cuts(const void *left, const void *right)
{
    const CutPoint *a = left, *b = right;
    return a->before != b->before ? ORDER(a->before, b->before) : ORDER(a->after, b->after);
}

static const CutPoint *find_cut(const PathProof *proof, uint32_t before, uint32_t after)
{
    if (!proof->cuts.count)
        return NULL;
    return bsearch(&(CutPoint){before, after, 0}, proof->cuts.items, proof->cuts.count, sizeof(CutPoint),
                   compare_cuts);
}

static uint32_t next_in(const Function *function, uint32_t at)
{
    return at + 1 < function->first + function->count ? at + 1 : NO_INDEX;
}

/* By the ABI, no other function keeps anything below the stack pointer, and one with a frame addresses its
 * variables within that. Code that is jumped to may be a part of another function, a handler has the stack
 * pointer of the code that it interrupts, and start-up code has none until it sets it. */
static int32_t find_stack_floor(const FunctionProof *proof)
{
    int32_t floor = 0;
    bool is_whole = proof->use->abi, has_frame = false, has_other_use = false;
    for (uint32_t i = proof->function->first; i < proof->function->first + proof->function->count; i++) {
        const Instruction *code = &proof->map->before->instructions.items[i];
        bool is_based =
            (instruction_is(code, OP_LQD) || instruction_is(code, OP_STQD) || instruction_is(code, OP_AI)) &&
            operand_decode(OPERAND_RA, code->word) == STACK_REGISTER &&
            code->immediate.section == SECTION_CONSTANT;
        is_whole &= !(proof->use->entries[i] & ENTRY_BY_JUMP) && code->opcode->kind != KIND_IRET &&
                    (has_frame || code->writes != STACK_REGISTER || instruction_reads(code, STACK_REGISTER));
        has_frame |= code->writes == STACK_REGISTER;
        for (size_t k = 0; k < COUNT_OF(code->reads); k++)
            has_other_use |= code->reads[k] == STACK_REGISTER && (!is_based || instruction_is(code, OP_AI));
        if (is_based && code->writes != STACK_REGISTER)
            floor = MINIMUM(floor, code->immediate.value);
    }
    return is_whole && (has_frame || !has_other_use) ? floor : INT32_MIN;
}

/* Whether it stores to the first quadword below the floor, where no one will look. */
static bool is_idle_store(const SymbolicPath *run, const PathCursor *cursor, const Instruction *code)
{
    if (!instruction_is(code, OP_STQD) || code->immediate.section != SECTION_CONSTANT ||
        code->immediate.value || run->proof->stack_floor == INT32_MIN)
        return false;
    const Term *address = &run->table.terms.items[cursor->state.registers[code->reads[1]]];
    const Term *stack = &run->table.terms.items[cursor->state.registers[STACK_REGISTER]];
    return address->base == stack->base && (int32_t)(address->offset - stack->offset) ==
                                               (run->proof->stack_floor & -QUADWORD_BYTES) - QUADWORD_BYTES;
}

/* A select that the original has too stays a term, since it is one there. */
static void run_plain(SymbolicPath *run, PathCursor *cursor, const Program *program)
{
    const Instruction *code = &program->instructions.items[cursor->at];
    uint32_t *registers = cursor->state.registers;
    Truth mask = program == run->proof->after && instruction_is(code, OP_SELB)
                     ? truth_of_mask(&run->conditions, registers[code->reads[2]])
                     : TRUTH_UNKNOWN;
    uint32_t chosen = registers[code->reads[mask == TRUTH_NONZERO]], terms = run->table.terms.count;
    run_straight(&run->table, &cursor->state, program, cursor->at, cursor->at + 1);
    if (code->writes == NO_REGISTER)
        return;
    if (mask != TRUTH_UNKNOWN && registers[code->writes] >= run->old_terms)
        registers[code->writes] = chosen;
    else if (registers[code->writes] >= terms)
        conditions_note_maker(&run->conditions, registers[code->writes], code);
}

/* Whether a branch is taken. One that is not yet decided is a fork, and both its ways get a path. */
static Truth way_of(SymbolicPath *run, const PathCursor *cursor, const Instruction *branch)
{
    if (branch->opcode->kind == KIND_JUMP)
        return TRUTH_NONZERO;
    Condition test = {cursor->state.registers[branch->reads[0]], instruction_has(branch, OPCODE_ON_HALFWORD),
                      TRUTH_UNKNOWN};
    test.truth = truth_of(&run->conditions, test.term, test.on_halfword);
    if (test.truth == TRUTH_UNKNOWN) {
        if (run->forks == MAX_FORKS)
            return TRUTH_UNKNOWN;
        test.truth = run->ways >> run->forks++ & 1 ? TRUTH_NONZERO : TRUTH_ZERO;
        VECTOR_PUSH(run->conditions.known, test);
    }
    return (test.truth == TRUTH_NONZERO) == instruction_has(branch, OPCODE_ON_NONZERO) ? TRUTH_NONZERO
                                                                                       : TRUTH_ZERO;
}

typedef enum { STEP_DONE, STEP_HANDS_OVER, STEP_LOST } StepResult;

static bool is_conditional(const Instruction *code)
{
    return code->opcode->kind == KIND_COND || code->opcode->kind == KIND_COND_IND;
}

/* A conditional return or jump to other code hands over only on the path that takes it. */
static StepResult step(SymbolicPath *run, PathCursor *cursor, const Program *program,
                       const Function *function)
{
    const Instruction *code = &program->instructions.items[cursor->at];
    uint32_t target = target_in(program, function, code);
    Truth taken = TRUTH_ZERO;
    if (target != NO_INDEX || is_conditional(code)) {
        taken = way_of(run, cursor, code);
        if (target == NO_INDEX && taken == TRUTH_NONZERO)
            return STEP_HANDS_OVER;
    } else if (hands_over(code)) {
        return STEP_HANDS_OVER;
    } else if (program == run->proof->before ||
               !(is_idle_store(run, cursor, code) || accesses_idle_stack(code, run->proof->stack_floor))) {
        run_plain(run, cursor, program);
    }
    cursor->last = cursor->at;
    cursor->at = taken == TRUTH_NONZERO ? target : next_in(function, cursor->at);
    return taken == TRUTH_UNKNOWN || ++cursor->steps > MAX_STEPS ? STEP_LOST : STEP_DONE;
}

/* Both are at an instruction after which other code runs. If that comes back, it must be to a cut point. */
static const char *check_handover(const PathProof *proof, const PathCursor *old, const PathCursor *new)
{
    const FunctionProof *function = proof->function;
    const Instruction *code = &proof->before->instructions.items[old->at];
    const char *fault = state_difference(&old->state, &new->state, live_at_end(function->use, old->at));
    if (!fault)
        fault = check_ending(function->map, code, &old->state, &proof->after->instructions.items[new->at],
                             &new->state);
    if (opcode_links(code->opcode) && proof->partners[old->at - function->function->first] != new->at)
        return "its calls stand in another order";
    uint32_t old_next = next_in(function->function, old->at),
             new_next = next_in(function->new_function, new->at);
    if (fault || opcode_ends_flow(code->opcode) || is_conditional(code) ||
        (old_next == NO_INDEX && new_next == NO_INDEX))
        return fault;
    return find_cut(proof, old_next, new_next) ? NULL : "a call returns to another place";
}

/* Each loop has a path that goes backward. The new code may not stand still on that, or it could leave a loop
 * that never ends. */
static bool has_arrived(const PathProof *proof, CutPoint from, const PathCursor *old, const PathCursor *new)
{
    return find_cut(proof, old->at, new->at) && (new->steps || old->at > from.before);
}

/* A cut point's invariants are assumed on the way from it, and so must be shown on each way to it. */
static const char *check_invariants(SymbolicPath *run, const CutPoint *cut, const SymbolicState *state)
{
    if (!cut || !cut->invariants)
        return NULL;
    SymbolicState again = state_copy(state);
    run_straight(&run->table, &again, run->proof->after, cut->after - cut->invariants, cut->after);
    bool holds = !memcmp(again.registers, state->registers, REGISTER_COUNT * sizeof(uint32_t));
    state_free(&again);
    return holds ? NULL : "what was moved out of a loop is not invariant";
}

/* Invariants are plain arithmetic, so no call returns to their end. Nor may other code come in there. */
static bool may_assume(const PathProof *proof, CutPoint cut)
{
    if (cut.invariants > cut.after - proof->function->new_function->first)
        return false;
    for (uint32_t i = cut.after - cut.invariants; i < cut.after; i++) {
        const Instruction *code = &proof->after->instructions.items[i];
        if (!instruction_is_inert(code) &&
            (code->opcode->kind != KIND_PLAIN || instruction_has(code, OPCODE_SPECIAL_REGISTER)))
            return false;
    }
    return !cut.invariants || !proof->function->use->entries[cut.before];
}

static const char *follow(SymbolicPath *run, CutPoint from, PathCursor *old, PathCursor *new)
{
    const PathProof *proof = run->proof;
    const FunctionProof *function = proof->function;
    StepResult old_end, new_end = STEP_DONE;
    do
        old_end = step(run, old, proof->before, function->function);
    while (old_end == STEP_DONE && old->at != NO_INDEX && function->map->cut_at[old->at] == NO_INDEX);
    if (old_end == STEP_LOST)
        return "a path between its cut points is too long";
    run->old_terms = run->table.terms.count;
    while (new_end == STEP_DONE && new->at != NO_INDEX &&
           !(old_end == STEP_DONE && has_arrived(proof, from, old, new)))
        new_end = step(run, new, proof->after, function->new_function);
    if (new_end != old_end || (old->at == NO_INDEX) != (new->at == NO_INDEX))
        return "a path goes elsewhere";
    if (old_end == STEP_HANDS_OVER)
        return check_handover(proof, old, new);
    const char *fault = check_invariants(run, find_cut(proof, old->at, new->at), &new->state);
    if (fault)
        return fault;
    return state_difference(&old->state, &new->state,
                            old->at == NO_INDEX ? live_at_end(function->use, old->last)
                                                : function->use->live_in[old->at]);
}

/* Gives the number of forks on the path. */
static uint32_t check_path(PathProof *proof, CutPoint from, uint64_t ways, const char **fault)
{
    SymbolicPath run = {.proof = proof, .ways = ways};
    const ProofBlock anywhere = {0};
    term_table_init(&run.table, proof->function, &anywhere);
    run.table.forwards = true;
    run.table.watches_flags = proof->watches_flags;
    run.table.ignores_flags = !proof->reads_flags;
    run.conditions.table = &run.table;
    PathCursor old = {.state = state_at(&run.table, &anywhere), .at = from.before};
    PathCursor new = {.state = state_like(&run.table, &old.state, proof->function->use->live_in[from.before]),
                      .at = from.after};
    run_straight(&run.table, &new.state, proof->after, from.after - from.invariants, from.after);
    *fault = follow(&run, from, &old, &new);
    state_free(&old.state);
    state_free(&new.state);
    free(run.conditions.known.items);
    free((void *)run.conditions.makers.items);
    term_table_free(&run.table);
    return run.forks;
}

/* Goes through the paths depth first: the last fork that has gone only its first way goes the other. */
static const char *check_cut(PathProof *proof, CutPoint from)
{
    if (!may_assume(proof, from))
        return "more than arithmetic was moved out of a loop";
    const char *fault = NULL;
    uint64_t ways = 0;
    for (uint32_t paths = 0; paths < MAX_PATHS; paths++) {
        uint32_t forks = check_path(proof, from, ways, &fault);
        while (forks && ways >> (forks - 1) & 1)
            forks--;
        if (fault || !forks)
            return fault;
        uint64_t fork = UINT64_C(1) << (forks - 1);
        ways = (ways & (fork - 1)) | fork;
    }
    return "it has too many paths between its cut points";
}

/* The check of a table of exceptions relies on the order of the calls. */
static uint32_t *pair_calls(const PathProof *proof)
{
    const Function *old = proof->function->function, *new = proof->function->new_function;
    uint32_t *partners = alloc_zeroed(old->count, sizeof *partners), at = new->first;
    for (uint32_t i = 0; i < old->count; i++) {
        if (!opcode_links(proof->before->instructions.items[old->first + i].opcode))
            continue;
        while (at < new->first + new->count && !opcode_links(proof->after->instructions.items[at].opcode))
            at++;
        partners[i] = at++;
    }
    return partners;
}

static const char *check_cuts(PathProof *proof)
{
    const FunctionProof *function = proof->function;
    const Function *old = function->function, *new = function->new_function;
    if (!find_cut(proof, old->first, new->first))
        return "its start moved";
    for (uint32_t i = old->first; i < old->first + old->count; i++) {
        proof->watches_flags |=
            instruction_has(&proof->before->instructions.items[i], OPCODE_SPECIAL_REGISTER);
        proof->reads_flags |= instruction_is(&proof->before->instructions.items[i], OP_FSCRRD);
        if (function->use->entries[i] && function->map->cut_at[i] == NO_INDEX)
            return "code moved across an entry";
    }
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < proof->cuts.count; i++)
        fault = proof->cuts.items[i].after - new->first < new->count ? check_cut(proof, proof->cuts.items[i])
                                                                     : "a cut point lies outside it";
    return fault;
}

const char *check_paths(FunctionProof *function, bool no_alias)
{
    (void)no_alias; /* accesses keep their order */
    const CutPoints *claim = &function->map->claims[function->index];
    PathProof proof = {function, function->map->before, .after = function->map->after};
    proof.partners = pair_calls(&proof);
    proof.stack_floor = find_stack_floor(function);
    for (uint32_t i = 0; i < claim->count; i++)
        VECTOR_PUSH(proof.cuts, claim->items[i]);
    sort_items(proof.cuts.items, proof.cuts.count, sizeof(CutPoint), compare_cuts);
    const char *fault = check_outline(function);
    if (!fault)
        fault = check_cuts(&proof);
    if (!fault && !restores_are_idle(function, proof.stack_floor))
        fault = "a register is restored from a slot that may not hold it";
    free(proof.cuts.items);
    free(proof.partners);
    return fault;
}
