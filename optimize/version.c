/* Makes a version. Nothing is taken over from the plans but where to look: all figures come from its text. */
#include "optimize/version.h"
#include "optimize/plan/cost.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "optimize/emit/program.h"
#include "optimize/legality/promises.h"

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

static bool is_proved(Version *version, const Original *original, FunctionCheck *check)
{
    const Program *before = original->program;
    Claim *claims = alloc_zeroed(before->functions.count, sizeof *claims);
    for (uint32_t f = 0; f < before->functions.count; f++) {
        const Plan *plan = version->plans[f];
        if (!plan)
            continue;
        FOR_EACH_PIECE (id, plan, whole_of(plan)) {
            const Piece *piece = plan_piece(plan, id);
            if (piece->stands_for != NO_INDEX)
                VECTOR_PUSH(claims[f],
                            (CutPoint){plan->body.regions[piece->stands_for].first + piece->skipped,
                                       version->program.functions.items[f].first + piece->start,
                                       piece->invariants
                                           ? piece->start - plan_piece(plan, piece->invariants)->start
                                           : 0});
        }
    }
    bool *no_alias = alloc_zeroed(before->functions.count, sizeof *no_alias);
    for (uint32_t f = 0; f < before->functions.count; f++)
        no_alias[f] = promises_no_alias(original->options, &before->functions.items[f]);
    Promises promises = {original->options->scratch, no_alias, original->options->abi};
    bool agrees = check_programs(before, &version->program, claims, promises, check, version->faults);
    for (uint32_t f = 0; f < before->functions.count; f++)
        free(claims[f].items);
    free(claims);
    free(no_alias);
    return agrees;
}

/* Fills the guides of one function, and leaves in `loop_of` the instructions at which its loops start. */
static void guide_function(Version *version, const Original *original, uint32_t index, Guide *guides)
{
    const Function *old = &original->program->functions.items[index],
                   *new = &version->program.functions.items[index];
    const FunctionTiming *timed = &original->timing.functions[index];
    const Plan *plan = version->plans[index];
    if (plan)
        plan_guides(plan, whole_of(plan), guides + new->first);
    else if (old->count == new->count)
        memcpy(guides + new->first, original->guides + old->first, old->count * sizeof *guides);
    for (uint32_t l = timed->first_loop; l < timed->first_loop + timed->loop_count; l++) {
        uint32_t offset = original->timing.loops.items[l].header - old->first;
        const Piece *start =
            plan ? &plan->pieces.items[plan_loop_start(plan, plan->body.region_of[offset])] : NULL;
        version->loop_of[l] = new->first + MINIMUM(start ? start->start : offset, new->count - 1);
        version->iterations[l] = start ? start->iterations : 1;
    }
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
    version->loop_of = alloc_zeroed(loops, sizeof(uint32_t));
    version->iterations = alloc_zeroed(loops, sizeof(uint32_t));
    for (uint32_t f = 0; f < original->program->functions.count; f++)
        guide_function(version, original, f, guides);
    timing_compute(&version->timing, &version->program,
                   &(TimingOptions){.machine = original->timing.machine, .guides = guides});
    for (uint32_t l = 0; l < loops; l++)
        version->loop_of[l] = version->timing.loop_of[version->loop_of[l]];
    bool is_final = !finds_new_paths(version, original, guides);
    free(guides);
    return is_final;
}

static bool write_and_prove(Version *version, Original *original, const bool *is_wanted, Spacing spacing,
                            FunctionCheck *check)
{
    uint32_t count = original->program->functions.count;
    *version = (Version){0};
    version->plans = alloc_zeroed(count, sizeof(Plan *));
    version->faults = alloc_zeroed(count, sizeof(char *));
    for (uint32_t f = 0; f < count; f++)
        version->plans[f] = is_wanted[f] ? &original->plans[f] : NULL;
    const OptimizeOptions *options = original->options;
    version->text =
        emit_program(&original->statements, version->plans, spacing, options->heading, &version->size);
    return version->text &&
           options->read(options->context, version->text, version->size, &version->program) &&
           has_same_functions(version, original->program) && is_proved(version, original, check);
}

bool version_draft(Version *version, Original *original, const bool *is_wanted, FunctionCheck *check)
{
    bool is_fit = write_and_prove(version, original, is_wanted, SPACING_DRAFT, check);
    for (uint32_t f = 0; f < original->program->functions.count; f++)
        if (version->faults[f] && is_wanted[f])
            original->input->rounds[f].fault = version->faults[f];
    return is_fit;
}

bool version_make(Version *version, Original *original, const bool *is_wanted, bool is_tight)
{
    if (!write_and_prove(version, original, is_wanted, is_tight ? SPACING_TIGHT : SPACING_LINES,
                         check_rewritten))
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
    free((void *)version->plans);
    free((void *)version->faults);
    free(version->loop_of);
    free(version->iterations);
    *version = (Version){0};
}

double version_loop_cycles(const Version *version, uint32_t loop)
{
    if (version->loop_of[loop] == NO_INDEX)
        return INFINITY;
    return version->timing.loops.items[version->loop_of[loop]].steady.cycles / version->iterations[loop];
}
