/* Hints that are wrong whatever they cost. */
#include "sched/advice/findings.h"

static bool is_hinted_between(const Instruction *first, const Instruction *branch)
{
    for (const Instruction *at = branch; at > first && branch - at < HINT_RANGE;)
        if ((--at)->opcode->kind == KIND_HINT && at->hinted_branch == branch->address)
            return true;
    return false;
}

/* Like GCC, this takes a hinted branch to end the run. */
bool may_hang(const Program *program, const Function *function, uint32_t target)
{
    const Instruction *code = program->instructions.items;
    unsigned prefetches = 0;
    if (target + HANG_RUN > function->first + function->count)
        return false;
    for (uint32_t i = 0; i < HANG_RUN; i++) {
        const Instruction *at = &code[target + i];
        if (opcode_is_branch(at->opcode) &&
            (!opcode_is_conditional(at->opcode) || is_hinted_between(code + function->first, at)))
            return false;
        if (at->opcode->kind == KIND_PREFETCH &&
            i <= (prefetches ? SECOND_PREFETCH_WITHIN : FIRST_PREFETCH_WITHIN))
            prefetches++;
    }
    return prefetches < 2;
}

static void check_aim(Timing *timing, uint32_t function, uint32_t index)
{
    const Program *program = timing->program;
    const Instruction *hint = &program->instructions.items[index];
    uint32_t branch =
        program_instruction_in(program, program->functions.items[function].section, hint->hinted_branch);
    Advice advice = {.function = function, .instruction = index, .related = branch, .cycles = 1};
    advice.estimated_cycles = timing_profile(timing)->instructions[index].count;
    if (!hint_reaches(hint->address, hint->hinted_branch)) {
        advice.kind = ADVICE_HINT_OUT_OF_RANGE;
        advice.problem = "this hint cannot reach its branch";
        advice.cure = "move it to within 255 instructions of the branch";
    } else if (branch == NO_INDEX || !opcode_is_branch(program->instructions.items[branch].opcode)) {
        advice.kind = ADVICE_HINT_NO_BRANCH;
        advice.problem = "this hint names no branch, and only replaces the hint before it";
        advice.cure = "put its first label directly before the branch; a branch over 255 instructions away "
                      "is out of its reach";
    } else {
        return;
    }
    VECTOR_PUSH(timing->advice, advice);
}

void advise_on_hint_faults(Timing *timing, uint32_t function)
{
    const Program *program = timing->program;
    const Function *whole = &program->functions.items[function];
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        const Instruction *hint = &program->instructions.items[i];
        if (hint->opcode->kind != KIND_HINT || (timing->run && timing->run->instructions[i].count == 0))
            continue;
        check_aim(timing, function, i);
        uint32_t target = instruction_at_address(program, hint->immediate);
        if (target == NO_INDEX || program_function_of(program, target) != function ||
            !may_hang(program, whole, target))
            continue;
        const char *problem =
            arena_printf(&timing->arena,
                         "48 instructions run in line from this hint's target at %s, which may hang an SPU",
                         describe_place(timing, target));
        VECTOR_PUSH(
            timing->advice,
            (Advice){ADVICE_HANG, function, i, target, .problem = problem,
                     .cure =
                         "as GCC does, put one hbrp within 6 instructions of the target and one within 22"});
    }
}
