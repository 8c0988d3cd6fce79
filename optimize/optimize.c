/* Plans every function, and then keeps the plans that the checker proves and the timing of the whole output
 * shows to be gains. */
#include <stdlib.h>

#include "optimize/growth.h"
#include "optimize/legality/legality.h"
#include "optimize/rounds.h"

/* Bounds the search for the plans that upset other code: each version is a reading of the whole file. */
enum { MAX_VERSIONS = 48 };
/* How often the rounds are run, each time without the functions that they did not help. */
enum { MAX_DRAFTS = 3 };
/* In instructions: one draft of it takes seconds. */
enum { LARGE_FILE = 16384 };

/* Packing the functions tightly may cost this share of the cycles. */
static const double price_of_space = 0.002;
/* As a share of the cycles of the loop or function that loses, and of what is gained beside it. */
static const double bearable_loss = 0.05;
/* Of a function's cycles: a loss that is not put up with, whatever the others gain. */
static const double grave_loss = 0.15;

typedef struct {
    Original input;
    Draft *draft;       /* null if the rounds changed nothing */
    Original *original; /* what is scheduled: the draft, or else the input */
    Optimized *result;
    bool *is_wanted;
    Version kept;
    bool is_large;
    bool is_tight; /* the functions must be packed, to fit the limit on growth */
    uint32_t versions;
} Optimizer;

/* Where room is short, a cold loop may lose a little to packing, so long as its function gains far more. */
static bool is_bearable(const Original *original, const Version *version, uint32_t index, double loss)
{
    const LoopTiming *loop = &original->timing.loops.items[index];
    const Plan *plan = version->plans[loop->function];
    const FunctionProfile *old = &original->input->timing.estimate.functions[loop->function];
    double gain = old->self - version->timing.estimate.functions[loop->function].self;
    return plan && plan->is_short_of_room && loss <= bearable_loss * loop->steady.cycles &&
           loss * original->timing.estimate.loops[index].iterations <= bearable_loss * gain * old->calls;
}

/* Below 0 if the function is faster, above if it is slower in any way. A pipelined loop makes the one pass
 * through its function longer, so that counts only where there is no loop. */
static int compare_function(const Original *original, const Version *version, uint32_t index)
{
    const FunctionTiming *old = &original->timing.functions[index], *new = &version->timing.functions[index];
    int call = ORDER(version->timing.estimate.functions[index].self,
                     original->timing.estimate.functions[index].self);
    int pass = old->loop_count && version->plans[index] ? 0 : ORDER(new->totals.cycles, old->totals.cycles);
    for (uint32_t l = old->first_loop; l < old->first_loop + old->loop_count; l++) {
        const LoopTiming *loop = &original->timing.loops.items[l];
        double loss = loop->has_inner_loops ? 0 : version_loop_cycles(version, l) - loop->steady.cycles;
        if (loss > 0 && !is_bearable(original, version, l, loss))
            return 1;
    }
    return call > 0 || pass > 0 ? 1 : call + pass;
}

/* Packing a large file moves hundreds of functions within their fetch lines, and to put each back would undo
 * it. */
static bool is_only_moved(const Optimizer *optimizer, const Version *version, uint32_t index)
{
    const Timing *old = &optimizer->original->timing, *new = &version->timing;
    const FunctionTiming *timed = &old->functions[index];
    double most = 1 + bearable_loss;
    bool is_slight = optimizer->is_large && optimizer->is_tight && !version->plans[index] &&
                     new->estimate.functions[index].self <= most * old->estimate.functions[index].self;
    for (uint32_t l = timed->first_loop; is_slight && l < timed->first_loop + timed->loop_count; l++)
        is_slight = old->loops.items[l].has_inner_loops ||
                    version_loop_cycles(version, l) <= most * old->loops.items[l].steady.cycles;
    return is_slight;
}

typedef enum { VERDICT_GOOD, VERDICT_BAD_PLANS, VERDICT_BAD_WHOLE } Verdict;

/* A function may be slower only because packing moved it within a fetch line. Has the rewritten function
 * before it undo that, and says whether there is one. */
static bool restore_line(const Original *original, const Version *version, uint32_t index)
{
    const Function *old = original->program->functions.items, *function = &old[index];
    if ((version->program.functions.items[index].address - function->address) % LINE_BYTES == 0)
        return false;
    while (index--) {
        Plan *plan = version->plans[index];
        if (plan && old[index].section == function->section && old[index].address < function->address) {
            bool is_new = !plan->keeps_line;
            plan->keeps_line = true;
            return is_new;
        }
    }
    return false;
}

/* The same for a function and for those that it calls, whose place decides what a miss costs it. */
static bool restore_lines(const Original *original, const Version *version, uint32_t index)
{
    const Program *program = original->program;
    const Function *function = &program->functions.items[index];
    if (restore_line(original, version, index))
        return true;
    bool found = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *code = &program->instructions.items[i];
        uint32_t callee =
            opcode_is_branch(code->opcode) ? function_at_address(program, code->immediate) : NO_INDEX;
        found |= callee != NO_INDEX && restore_line(original, version, callee);
    }
    return found;
}

/* With `rejects`, the plans that are to blame are given up. */
static Verdict judge(Optimizer *optimizer, const Version *version, bool rejects)
{
    Original *original = optimizer->original;
    bool has_bad_plan = false, harms_others = false;
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        int change = is_only_moved(optimizer, version, f) ? 0 : compare_function(original, version, f);
        bool is_slow = change > 0 || (change == 0 && version->plans[f]);
        if (is_slow && rejects && optimizer->is_tight && restore_lines(original, version, f)) {
            has_bad_plan = true;
        } else if (!version->plans[f]) {
            harms_others |= version->faults[f] || change > 0;
        } else if (version->faults[f] || change >= 0) {
            has_bad_plan = true;
            optimizer->is_wanted[f] &= !rejects;
            if (rejects)
                original->reasons[f] =
                    version->faults[f]
                        ? arena_printf(&optimizer->result->arena,
                                       "the checker could not prove the rewrite (%s)", version->faults[f])
                        : "no gain";
        }
    }
    return has_bad_plan ? VERDICT_BAD_PLANS : harms_others ? VERDICT_BAD_WHOLE : VERDICT_GOOD;
}

static bool keep_if_good(Optimizer *optimizer)
{
    Verdict verdict = VERDICT_BAD_PLANS;
    while (verdict == VERDICT_BAD_PLANS && optimizer->versions++ < MAX_VERSIONS) {
        Version version;
        verdict = version_make(&version, optimizer->original, optimizer->is_wanted, optimizer->is_tight)
                      ? judge(optimizer, &version, true)
                      : VERDICT_BAD_WHOLE;
        version_free(verdict == VERDICT_GOOD ? &optimizer->kept : &version);
        if (verdict == VERDICT_GOOD)
            optimizer->kept = version;
    }
    return verdict == VERDICT_GOOD;
}

/* Adds the plans of some functions to the kept version, halving the range until those to blame are found. */
static void settle(Optimizer *optimizer, uint32_t first, uint32_t end)
{
    Original *original = optimizer->original;
    uint32_t wanted = 0;
    for (uint32_t f = first; f < end; f++)
        wanted += optimizer->is_wanted[f] = original->plans[f].pieces.count && !original->reasons[f];
    if (!wanted || keep_if_good(optimizer))
        return;
    bool can_halve = wanted > 1 && optimizer->versions < MAX_VERSIONS;
    for (uint32_t f = first; f < end; f++) {
        if (optimizer->is_wanted[f] && !can_halve)
            original->reasons[f] =
                wanted > 1
                    ? "a rewrite of it or its neighbours would be out of range, or change or slow other code"
                    : "a rewrite would be out of range, or change or slow other code";
        optimizer->is_wanted[f] = false;
    }
    if (can_halve) {
        settle(optimizer, first, (first + end) / 2);
        settle(optimizer, (first + end) / 2, end);
    }
}

static double total_of(const Version *version)
{
    double total = 0;
    for (uint32_t f = 0; f < version->program.functions.count; f++)
        total += version->timing.estimate.functions[f].self;
    return total;
}

static void pack(Optimizer *optimizer)
{
    for (uint32_t f = 0; f < optimizer->original->program->functions.count; f++)
        optimizer->is_wanted[f] = optimizer->kept.plans[f] != NULL;
    Version tight;
    bool is_good = version_make(&tight, optimizer->original, optimizer->is_wanted, true) &&
                   judge(optimizer, &tight, false) == VERDICT_GOOD &&
                   total_of(&tight) <= total_of(&optimizer->kept) * (1 + price_of_space);
    for (uint32_t l = 0; is_good && l < optimizer->original->timing.loops.count; l++)
        is_good = optimizer->original->timing.loops.items[l].has_inner_loops ||
                  version_loop_cycles(&tight, l) <= version_loop_cycles(&optimizer->kept, l);
    version_free(is_good ? &optimizer->kept : &tight);
    if (is_good)
        optimizer->kept = tight;
}

static bool is_too_large(const Optimizer *optimizer)
{
    return code_size(&optimizer->kept.program) > code_size_limit(&optimizer->input);
}

/* Packs the functions whatever that costs, and then gives up plans. False if the code is still too large. */
static bool fit(Optimizer *optimizer)
{
    for (uint32_t f = 0; f < optimizer->original->program->functions.count; f++)
        optimizer->is_wanted[f] = optimizer->kept.plans[f] != NULL;
    optimizer->is_tight = true;
    optimizer->versions = 0;
    keep_if_good(optimizer);
    while (is_too_large(optimizer)) {
        if (!shed_plans(optimizer->original, &optimizer->kept, optimizer->is_wanted))
            return false;
        /* Packing may slow the code that is left alone. */
        optimizer->is_tight = true;
        if (keep_if_good(optimizer))
            continue;
        optimizer->is_tight = false;
        if (!keep_if_good(optimizer))
            return false;
    }
    return true;
}

/* Raising a section's alignment could make the linker put a gap into running code, so that is left to the
 * user. */
static void note_loose_alignment(Optimizer *optimizer)
{
    const Program *program = optimizer->original->program;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Section *section = &program->sections.items[program->functions.items[f].section];
        if (optimizer->kept.plans[f] && section->alignment < 8) {
            VECTOR_PUSH(optimizer->result->notes,
                        arena_printf(&optimizer->result->arena,
                                     "The cycles hold only if the linker puts %.80s at a multiple of 8; "
                                     "'.align 3' in the input would make sure of that.",
                                     section->name));
            return;
        }
    }
}

/* Marks the functions that the rounds edited in vain, and says whether the draft must be made again without
 * them. Since that takes as long again, `is_content` puts up with losses that are small, for each function
 * and against the whole gain. */
static bool finds_losers(const Optimizer *optimizer, bool *skips_rounds, bool is_content)
{
    const Timing *before = &optimizer->input.timing, *after = &optimizer->kept.timing;
    bool found = false, is_grave = false;
    double gains = 0, losses = 0;
    for (uint32_t f = 0; f < optimizer->input.program->functions.count; f++) {
        const RoundNotes *notes = &optimizer->original->rounds[f];
        double cycles = before->estimate.functions[f].self, calls = function_calls(&optimizer->input, f);
        double gain = cycles - after->estimate.functions[f].self + notes->unseen_gain;
        if (!notes->remark || (optimizer->kept.plans[f] && gain > 0)) {
            gains += gain * calls;
            continue;
        }
        found = skips_rounds[f] = true;
        losses -= gain * calls;
        is_grave |= -gain > grave_loss * cycles;
    }
    return found && (!is_content || is_grave || losses > bearable_loss * gains);
}

/* False if not even the unchanged text can be kept. */
static bool schedule(Optimizer *optimizer, Original *original)
{
    optimizer->original = original;
    optimizer->versions = 0;
    optimizer->is_tight = false;
    memset(optimizer->is_wanted, 0, original->program->functions.count * sizeof(bool));
    plan_within_limit(original);
    if (!keep_if_good(optimizer))
        return false;
    settle(optimizer, 0, original->program->functions.count);
    if (!is_too_large(optimizer)) {
        pack(optimizer);
        return true;
    }
    if (fit(optimizer))
        return true;
    optimizer->versions = 0;
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        optimizer->is_wanted[f] = false;
        if (optimizer->kept.plans[f])
            original->reasons[f] = "there is no room under --max-growth";
    }
    return keep_if_good(optimizer);
}

/* A function that a round has edited is slower than the input's unless it is scheduled too. With little room
 * to grow many cannot be, so a large file then gets no draft. */
static int most_drafts(const Optimizer *optimizer)
{
    uint64_t size = code_size(optimizer->input.program);
    if (!optimizer->is_large)
        return MAX_DRAFTS;
    return code_size_limit(&optimizer->input) < size + size / 4 ? 0 : MAX_DRAFTS - 1;
}

static bool transform_and_schedule(Optimizer *optimizer)
{
    bool *skips_rounds = alloc_zeroed(optimizer->input.program->functions.count, sizeof *skips_rounds);
    int drafts = most_drafts(optimizer);
    for (int i = 0; i < drafts && (optimizer->draft = run_rounds(&optimizer->input, skips_rounds)); i++) {
        bool is_scheduled = schedule(optimizer, &optimizer->draft->original);
        bool has_losers = is_scheduled && finds_losers(optimizer, skips_rounds, i > 0 || optimizer->is_large);
        if (is_scheduled && !has_losers && !is_too_large(optimizer))
            break;
        version_free(&optimizer->kept);
        draft_free(optimizer->draft);
        optimizer->draft = NULL;
        if (!has_losers) /* the next draft would be the same */
            break;
    }
    free(skips_rounds);
    return optimizer->draft || schedule(optimizer, &optimizer->input);
}

void optimize(Optimized *result, const Program *program, const OptimizeOptions *options)
{
    *result = (Optimized){.text = program->text, .size = program->text_size};
    Optimizer optimizer = {.result = result,
                           .is_large = program->instructions.count > LARGE_FILE,
                           .is_wanted = alloc_zeroed(program->functions.count, sizeof(bool))};
    OptimizeOptions believed = *options;
    believed.abi = options->abi && may_follow_abi(program, result);
    original_init(&optimizer.input, program, &believed);
    original_survey(&optimizer.input, result);
    if (transform_and_schedule(&optimizer)) {
        result->text = arena_string(&result->arena, optimizer.kept.text, optimizer.kept.size);
        result->size = optimizer.kept.size;
        fill_rows(result, optimizer.original, &optimizer.kept);
        note_loose_alignment(&optimizer);
    } else {
        VECTOR_PUSH(result->notes,
                    "The input does not read the same way twice, so it is written out unchanged.");
    }
    version_free(&optimizer.kept);
    draft_free(optimizer.draft);
    original_free(&optimizer.input);
    free(optimizer.is_wanted);
}
