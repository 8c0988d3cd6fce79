/* Collects the findings and their cures. */
#include "sched/advice/findings.h"

#include <math.h>
#include <string.h>

/* A cure must save this share of its code's cycles; a loss this share, to be told without a cure. */
static const double least_gain = 0.01, least_loss = 0.1;
/* Where the odds of branches are guessed, a smaller gain may as well be a loss. */
static const double least_guessed_gain = 0.04;

const char *advice_key(AdviceKind kind)
{
    static const char *const keys[ADVICE_KIND_COUNT] = {
        [ADVICE_STALL] = "stall",
        [ADVICE_PAIR_ALIGNMENT] = "pair-alignment",
        [ADVICE_PAIR_ORDER] = "pair-order",
        [ADVICE_NO_HINT] = "no-hint",
        [ADVICE_HINT_LATE] = "hint-late",
        [ADVICE_HINT_TOO_NEAR] = "hint-too-near",
        [ADVICE_HINT_REPLACED] = "hint-replaced",
        [ADVICE_HINT_OUT_OF_RANGE] = "hint-out-of-range",
        [ADVICE_HINT_WRONG_TARGET] = "hint-wrong-target",
        [ADVICE_HINT_NOT_TAKEN] = "hint-not-taken",
        [ADVICE_HINT_NO_BRANCH] = "hint-no-branch",
        [ADVICE_HINT_IN_LOOP] = "hint-in-loop",
        [ADVICE_FETCH] = "fetch",
        [ADVICE_CHANNEL_RETRY] = "channel-retry",
        [ADVICE_HANG] = "hang",
        [ADVICE_BRANCH_MISS] = "branch-miss",
        [ADVICE_SINGLE_ISSUE] = "single-issue",
        [ADVICE_SMALL_LOSSES] = "small-losses",
        [ADVICE_SCALAR] = "scalar",
        [ADVICE_MULTIPLY] = "multiply",
        [ADVICE_DIVISION] = "division",
        [ADVICE_DOUBLE] = "double",
        [ADVICE_ACCUMULATOR] = "accumulator",
        [ADVICE_MEMORY_RECURRENCE] = "memory-recurrence",
        [ADVICE_CALL] = "call",
        [ADVICE_TWO_BUFFERS] = "two-buffers",
        [ADVICE_WAIT_LATER] = "wait-later",
        [ADVICE_LARGER_TRANSFERS] = "larger-transfers",
        [ADVICE_USE_LIST] = "use-list",
        [ADVICE_ALIGN_TRANSFERS] = "align-transfers",
        [ADVICE_TRANSFER_BOUND] = "transfer-bound",
    };
    return keys[kind];
}

const char *cure_key(CureKind kind)
{
    static const char *const keys[CURE_KIND_COUNT] = {
        [CURE_HINT] = "hint",         [CURE_PAD] = "pad",       [CURE_REORDER] = "reorder",
        [CURE_OPTIMIZE] = "optimize", [CURE_UNROLL] = "unroll", [CURE_RESTRICT] = "restrict",
        [CURE_SELECT] = "select",     [CURE_EXPECT] = "expect", [CURE_INLINE] = "inline",
        [CURE_SIMPLIFY] = "simplify",
    };
    return keys[kind];
}

static const char *file_and_line(Arena *arena, const char *path, uint32_t line)
{
    const char *slash = strrchr(path, '/');
    return arena_printf(arena, "%s:%u", slash ? slash + 1 : path, line);
}

const char *describe_place(Timing *timing, uint32_t instruction)
{
    const Program *program = timing->program;
    const Instruction *at = &program->instructions.items[instruction];
    const Function *function = function_holding(program, instruction);
    Arena *arena = &timing->arena;
    const char *place = at->body ? file_and_line(arena, at->body->path, at->body->line)
                        : at->line
                            ? file_and_line(arena, program->path, at->line)
                            : arena_printf(arena, "%s+0x%x", function->name, at->address - function->address);
    SourcePlace source = instruction_user_frame(program, at).source;
    if (!source.line)
        return place;
    return arena_printf(arena, "%s (%s)",
                        file_and_line(arena, program->source_files.items[source.file], source.line), place);
}

void advice_add_cure(Advice *advice, Cure cure)
{
    const double margin = 1.02; /* the simpler cures are tried first */
    uint32_t at = 0;
    while (at < advice->cure_count && advice->cures[at].kind != cure.kind)
        at++;
    if (at == advice->cure_count && at < MAX_CURES)
        advice->cure_count++;
    else if (advice->cures[at = MINIMUM(at, MAX_CURES - 1)].estimated_gain * margin >= cure.estimated_gain)
        return;
    for (; at && advice->cures[at - 1].estimated_gain < cure.estimated_gain; at--)
        advice->cures[at] = advice->cures[at - 1];
    advice->cures[at] = cure;
    advice->cure = advice->cures[0].text;
}

double gain_of_copy(FunctionCopy *copy)
{
    double gain = copy_gain(copy);
    arena_free(&copy->arena);
    return gain;
}

/* A hint may serve for many iterations, and the walk takes the ways in another order than a run did. Misses
 * that only the walk had are no gain. */
static double misses_of_walk_alone(const HotSpot *spot)
{
    double excess = 0;
    for (uint32_t i = 0; i < spot->blocks.count; i++) {
        uint32_t last = block_last(&spot->flow->blocks[spot->blocks.items[i]]);
        excess += spot->base->breakdowns[last - spot->flow->function->first].causes[CAUSE_BRANCH_MISS] -
                  cycles_lost(spot, last, CAUSE_BRANCH_MISS);
    }
    return MAXIMUM(excess, 0);
}

void try_cure(const HotSpot *spot, Advice *advice, FunctionCopy *copy, Cure cure)
{
    bool moves_hints = cure.kind == CURE_HINT || cure.kind == CURE_SELECT;
    cure.estimated_gain = round(copy_gain(copy) - (moves_hints ? misses_of_walk_alone(spot) : 0));
    cure.is_per_call = !spot->loop;
    cure.gain = cure.estimated_gain / spot->passes;
    double least = spot->has_choices && !spot->base->profile->is_run ? least_guessed_gain : least_gain;
    if (cure.estimated_gain > 0 && cure.estimated_gain >= least * spot->cycles) {
        if (cure.kind < CURE_OPTIMIZE) {
            copy_list_edits(copy, &spot->timing->arena, &cure);
            if (copy->padded_after != NO_INDEX)
                cure.text = SAY(spot, "%s; a nop after %s keeps the later pairs aligned", cure.text,
                                describe_place(spot->timing, copy->padded_after));
        }
        advice_add_cure(advice, cure);
    }
    arena_free(&copy->arena);
}

void advise(const HotSpot *spot, Advice advice)
{
    const Profile *profile = spot->base->profile;
    double runs = runs_of_instruction(spot, advice.instruction);
    bool is_mistake = advice.kind >= ADVICE_HINT_LATE && advice.kind <= ADVICE_CHANNEL_RETRY;
    /* The estimate's gap is that of the timed path, on which each instruction runs once. */
    if (advice.gap_cycles > 1e-9)
        advice.estimated_cycles = advice.kind == ADVICE_DIVISION
                                      ? spot->cycles
                                      : advice.gap_cycles * (profile->is_run ? spot->passes : runs);
    else if (!advice.cure_count &&
             !((profile->is_run || is_mistake) && advice.estimated_cycles >= least_loss * spot->cycles))
        return;
    if (advice.estimated_cycles <= 0)
        return;
    if (profile->is_run)
        advice.estimated_cycles = floor(advice.estimated_cycles + 1e-3);
    advice.function = spot->function;
    advice.cycles = advice.estimated_cycles / runs;
    advice.cure = advice.cure ? advice.cure : "";
    if (!profile->is_run)
        advice.basis = spot->has_choices ? BASIS_ASSUMED
                                         : basis_least_sure(spot->loop ? spot->loop->count_basis : BASIS_NONE,
                                                            profile->functions[spot->function].calls_basis);
    VECTOR_PUSH(spot->timing->advice, advice);
}

void advise_on_work(HotSpot *spot, Advice advice)
{
    if (!advice.cure_count)
        return;
    double claimed = MINIMUM(advice.cures[0].gain, spot->spare_bound / 2);
    spot->spare_bound -= claimed;
    advice.estimated_cycles = claimed * spot->passes;
    advise(spot, advice);
}
