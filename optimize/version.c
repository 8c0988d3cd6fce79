/* Makes a version. Nothing is taken over from the plans but where to look: all figures come from its text. */
#include "optimize/version.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "optimize/check/check.h"
#include "optimize/legality/legality.h"
#include "optimize/plan/cost.h"

/* A mark rounds its fractions. */
static const double mark_precision = 1e-6;

/* The reader must have found each function where the layout put it. */
static bool has_same_functions(const Version *version, const Program *before)
{
    bool same = version->program.functions.count == before->functions.count;
    for (uint32_t f = 0; same && f < before->functions.count; f++) {
        const Plan *plan = version->plans[f];
        same = !plan || version->program.functions.items[f].count >= plan->word_count;
    }
    return same;
}

static CutPoints cut_points_of(const Plan *plan, const Function *rewritten)
{
    CutPoints cuts = {0};
    FOR_EACH_PIECE (id, plan, whole_of(plan)) {
        const Piece *piece = plan_piece(plan, id);
        uint32_t invariants =
            piece->invariants ? piece->start - plan_piece(plan, piece->invariants)->start : 0;
        if (piece->stands_for != NO_INDEX)
            VECTOR_PUSH(cuts, (CutPoint){plan->regions[piece->stands_for].first + piece->skipped,
                                         rewritten->first + piece->start, invariants});
    }
    return cuts;
}

static bool is_proved(Version *version, const Original *original, FunctionCheck *check)
{
    const Program *before = original->program;
    CutPoints *claims = ARENA_NEW(&version->arena, CutPoints, before->functions.count);
    bool *no_alias = ARENA_NEW(&version->arena, bool, before->functions.count);
    for (uint32_t f = 0; f < before->functions.count; f++) {
        if (version->plans[f])
            claims[f] = cut_points_of(version->plans[f], &version->program.functions.items[f]);
        no_alias[f] = promises_no_alias(original->options, &before->functions.items[f]);
    }
    Promises promises = {original->options->scratch, no_alias, original->options->abi};
    bool agrees = check_programs(before, &version->program, claims, promises, check, version->faults);
    for (uint32_t f = 0; f < before->functions.count; f++)
        free(claims[f].items);
    return agrees;
}

void carry_guides(const Version *version, const Original *original, uint32_t function, Guide *guides)
{
    const Function *old = &original->program->functions.items[function],
                   *new = &version->program.functions.items[function];
    const Plan *plan = version->plans[function];
    if (plan)
        plan_guides(plan, whole_of(plan), guides + new->first);
    else if (old->count == new->count)
        memcpy(guides + new->first, original->guides + old->first, old->count * sizeof *guides);
}

static void find_counterpart(Version *version, const Original *original, uint32_t index)
{
    const LoopTiming *loop = &original->timing.loops.items[index];
    const Function *new = &version->program.functions.items[loop->function];
    const Plan *plan = version->plans[loop->function];
    const Piece *start =
        plan ? plan_piece(plan, plan_loop_start(plan, flow_block_of(&plan->flow, loop->header))) : NULL;
    uint32_t offset =
        start ? start->start : loop->header - original->program->functions.items[loop->function].first;
    version->loop_of[index] = version->timing.loop_of[new->first + MINIMUM(offset, new->count - 1)];
    version->iterations[index] = start ? start->iterations : 1;
}

/* A later reading has no guides, but for the trips that an option gives. Says whether it would then take
 * other paths through a function, or count other trips. Such a plan is told to mark its branches and loops.
 * It clears the guides. */
static bool finds_new_paths(const Version *version, const Original *original, Guide *guides)
{
    memset(guides, 0, version->program.instructions.count * sizeof *guides);
    for (uint32_t l = 0; l < original->plain.loops.count; l++) {
        if (original->plain.loops.items[l].trips_basis != BASIS_GIVEN || version->loop_of[l] == NO_INDEX)
            continue;
        uint32_t loop = version->loop_of[l];
        guides[version->timing.loops.items[loop].header].passes = version->timing.estimate.loops[loop].trips;
    }
    Timing unguided;
    timing_compute(&unguided, &version->program,
                   &(TimingOptions){.machine = version->timing.machine,
                                    .guides = guides,
                                    .default_trips = original->options->timing->default_trips});
    bool found = false;
    for (uint32_t f = 0; f < version->program.functions.count; f++) {
        Plan *plan = version->plans[f];
        double self = version->timing.estimate.functions[f].self;
        if (plan && !plan->marks_ways &&
            fabs(unguided.estimate.functions[f].self - self) > mark_precision * self)
            found = plan->marks_ways = true;
    }
    timing_free(&unguided);
    return found;
}

/* False if the text must be written again, with marks. */
static bool time_version(Version *version, const Original *original)
{
    uint32_t loops = original->timing.loops.count;
    Guide *guides = alloc_zeroed(version->program.instructions.count, sizeof *guides);
    version->loop_of = ARENA_NEW(&version->arena, uint32_t, loops);
    version->iterations = ARENA_NEW(&version->arena, uint32_t, loops);
    for (uint32_t f = 0; f < original->program->functions.count; f++)
        carry_guides(version, original, f, guides);
    timing_compute(&version->timing, &version->program,
                   &(TimingOptions){.machine = original->timing.machine, .guides = guides});
    for (uint32_t l = 0; l < loops; l++)
        find_counterpart(version, original, l);
    bool is_final = !finds_new_paths(version, original, guides);
    free(guides);
    return is_final;
}

bool version_write(Version *version, Original *original, const bool *is_wanted, Spacing spacing)
{
    uint32_t count = original->program->functions.count;
    *version = (Version){0};
    version->plans = ARENA_NEW(&version->arena, Plan *, count);
    version->faults = ARENA_NEW(&version->arena, const char *, count);
    for (uint32_t f = 0; f < count; f++)
        version->plans[f] = is_wanted[f] ? &original->plans[f] : NULL;
    const OptimizeOptions *options = original->options;
    version->text =
        emit_program(&original->statements, version->plans, spacing, options->heading, &version->size);
    return version->text &&
           options->read(options->context, version->text, version->size, &version->program) &&
           has_same_functions(version, original->program) &&
           is_proved(version, original, spacing == SPACING_DRAFT ? check_paths : check_rewritten);
}

bool version_make(Version *version, Original *original, const bool *is_wanted, bool is_tight)
{
    if (!version_write(version, original, is_wanted, is_tight ? SPACING_TIGHT : SPACING_LINES))
        return false;
    if (time_version(version, original))
        return true;
    version_free(version);
    return version_make(version, original, is_wanted, is_tight);
}

void version_free(Version *version)
{
    timing_free(&version->timing);
    program_free(&version->program);
    free(version->text);
    arena_free(&version->arena);
    *version = (Version){0};
}

double version_loop_cycles(const Version *version, uint32_t loop)
{
    if (version->loop_of[loop] == NO_INDEX)
        return INFINITY;
    return version->timing.loops.items[version->loop_of[loop]].steady.cycles / version->iterations[loop];
}
