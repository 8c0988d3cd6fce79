#include "optimize/plan/cost.h"

#include <stdlib.h>

#include "optimize/plan/memo.h"

/* Code off the timed path counts a little, through the one pass. */
static const double one_pass_weight = 0.05;
/* A loop's copy for overlapping pointers is weighed as if it ran this many iterations for each test, and more
 * where words are dear. So it earns a hint, and no other room. */
static const double fallback_iterations = 0.5;

void plan_guides(const Plan *plan, Window window, Guide *guides)
{
    FOR_EACH_PIECE (id, plan, window) {
        const Piece *piece = plan_piece(plan, id);
        if (piece->passes > 0 && piece->start < plan->word_count)
            guides[piece->start].passes = piece->passes;
        const Op *branch = branch_of(piece);
        if (!branch)
            continue;
        /* The path must not leave a window before it has reached the focus. */
        bool escapes = branch->piece != NO_INDEX && plan_piece(plan, branch->piece)->stamp != plan->stamp &&
                       piece->region < window.focus;
        Guide *guide = &guides[piece->end - 1];
        guide->has_way = true;
        guide->taken = branch->taken && !escapes;
        guide->has_probability = branch->has_probability || escapes;
        guide->probability = escapes ? 0 : branch->probability;
    }
}

static void weigh_fallbacks(const Plan *plan, Window window, Guide *guides)
{
    double iterations = fallback_iterations * MAXIMUM(plan->word_price, 1);
    FOR_EACH_PIECE (id, plan, window) {
        const Piece *piece = plan_piece(plan, id);
        const Op *test = branch_of(piece);
        if (test && test->code.flags & INSTRUCTION_TESTS_OVERLAP && test->piece != NO_INDEX &&
            plan_piece(plan, test->piece)->stamp == plan->stamp)
            guides[piece->end - 1].probability =
                MINIMUM(iterations / MAXIMUM(plan_piece(plan, test->piece)->passes, 1), 0.5);
    }
}

/* `loop_start` is the word at which the focus's loop starts, or NO_INDEX. */
static TimedCode time_code(const Plan *plan, const Program *program, const Guide *guides, uint32_t loop_start)
{
    uint32_t function = program_function_of(plan->program, plan->function->first);
    uint64_t hash = memo_hash(program, guides, (uint64_t)function << 32 | loop_start);
    TimedCode *known = &plan->memo->slots[hash % plan->memo->count];
    if (known->hash == hash)
        return *known;
    Timing timing;
    timing_compute(&timing, program,
                   &(TimingOptions){.machine = plan->machine, .guides = guides, .cycles_only = true});
    const FunctionTiming *timed = timing.functions;
    uint32_t loop = loop_start < program->instructions.count ? timing.loop_of[loop_start] : NO_INDEX;
    *known = (TimedCode){hash,
                         timing.estimate.functions[0].self +
                             (timed->loop_count ? one_pass_weight : 1) * (double)timed->totals.cycles,
                         loop == NO_INDEX ? 0 : timing.loops.items[loop].steady.cycles};
    timing_free(&timing);
    return *known;
}

/* By rule H3 a branch keeps its hint if the next hint is under 8 instructions old. One measured loop
 * supports that, and if it is off, every iteration misses. So no change may add such an overlap to a loop. */
static uint32_t count_overlaps(const Plan *plan, const Ops *words)
{
    uint32_t count = 0;
    for (const Op *hint = words->items; hint < words->items + words->count; hint++) {
        if (hint->code.opcode->kind != KIND_HINT || hint->code.hinted_branch == NO_INDEX)
            continue;
        const Piece *hinted = plan_piece(plan, hint->piece);
        if (!plan->regions[hinted->region].loop)
            continue;
        for (uint32_t i = hinted->end - MINIMUM(hinted->end, HINT_LEAD); i < hinted->end; i++)
            count += words->items[i].code.opcode->kind == KIND_HINT && words->items[i].piece != hint->piece;
    }
    return count;
}

static int compare_targets(const void *left, const void *right)
{
    return ORDER(((const CodePointer *)left)->target, ((const CodePointer *)right)->target);
}

/* Gives the window's code the function's jump tables, as far as their cases lie in it. */
static void add_jump_tables(Program *program, const Plan *plan, uint32_t address)
{
    const Program *whole = plan->program;
    for (uint32_t i = program_first_pointer(whole, plan->function->section, plan->function->address + 1);
         i < whole->code_pointers.count; i++) {
        CodePointer pointer = whole->code_pointers.items[i];
        uint32_t target = program_instruction_at(whole, plan->function, pointer.target);
        if (pointer.target_section != plan->function->section || target == NO_INDEX)
            break;
        const Piece *piece = plan_piece(plan, flow_block_of(&plan->flow, target));
        pointer.target = address + 4 * piece->start;
        if (piece->stamp == plan->stamp)
            VECTOR_PUSH(program->code_pointers, pointer);
    }
    sort_items(program->code_pointers.items, program->code_pointers.count, sizeof(CodePointer),
               compare_targets);
}

PlanCost plan_cost(Plan *plan, Window window)
{
    const Program *original = plan->program;
    uint32_t address = original->instructions.items[plan->regions[window.first].first].address;
    Ops words = lay_out(plan, window, window.first ? address & ~7U : address);
    if (!words.count) {
        free(words.items);
        return (PlanCost){0};
    }
    Arena arena = {0};
    Instruction *code = ARENA_NEW(&arena, Instruction, words.count);
    Guide *guides = ARENA_NEW(&arena, Guide, words.count);
    for (uint32_t i = 0; i < words.count; i++) {
        code[i] = words.items[i].code;
        code[i].source.line = 0;
    }
    plan_guides(plan, window, guides);
    weigh_fallbacks(plan, window, guides);

    Program program = *program_of_code(&arena, original, plan->function->section, code, words.count);
    add_jump_tables(&program, plan, code->address);
    const Piece *start = plan_piece(plan, plan_loop_start(plan, window.focus));
    TimedCode timed = time_code(plan, &program, guides, start->passes > 0 ? start->start : NO_INDEX);
    PlanCost cost = {timed.cycles + plan->word_price * words.count, timed.loop_cycles / start->iterations,
                     count_overlaps(plan, &words)};
    free(program.code_pointers.items);
    arena_free(&arena);
    free(words.items);
    return cost;
}
