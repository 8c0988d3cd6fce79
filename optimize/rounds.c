/* Takes a program through the rounds, and hands what is known of it from each draft to the next. */
#include "optimize/rounds.h"

#include <stdlib.h>

#include "optimize/edits.h"
#include "optimize/plan/trial.h"

typedef struct {
    const char *remark; /* for the table */
    bool (*edit)(Plan *plan);
} Round;

static const Round rounds[] = {
    {"repeated work dropped", drop_redundancy},
    {"registers saved on the stack", save_registers_for_branches},
    {"branches made selects", make_selects},
    {"exits of a loop merged", merge_exits},
    {"likely paths straightened", straighten_paths},
    {"a loop rotated", rotate_loops},
    {"work moved above branches", hoist_work},
    {"invariant work moved out", move_invariants},
    {"registers saved on the stack", save_registers},
    {"pointers tested for overlap", version_loops},
};

/* Writes the wanted plans, without those that the checker rejects. False if none is left. */
static bool write_proved(Version *version, Original *from, bool *is_wanted)
{
    uint32_t count = from->program->functions.count;
    for (bool is_retried = true; is_retried && memchr(is_wanted, true, count);) {
        bool is_fit = version_write(version, from, is_wanted, SPACING_DRAFT), has_fault = false;
        is_retried = false;
        for (uint32_t f = 0; f < count; f++) {
            has_fault |= version->faults[f] != NULL;
            if (version->faults[f] && is_wanted[f]) {
                from->input->rounds[f].fault = version->faults[f];
                is_wanted[f] = false;
                is_retried = is_fit;
            }
        }
        if (is_fit && !has_fault)
            return true;
        version_free(version);
    }
    return false;
}

/* Messages name the lines of the user's file. An instruction that a round made has that of the one before. */
static void inherit_lines(Draft *draft)
{
    Program *program = &draft->version.program;
    const Instruction *input = draft->original.input->program->instructions.items;
    for (uint32_t i = 0, line = 0; i < program->instructions.count; i++) {
        uint32_t source = draft->original.input_of[i];
        program->instructions.items[i].line = line = source == NO_INDEX ? line : input[source].line;
    }
}

static void inherit_function(Draft *draft, const Original *from, uint32_t index, const Round *round)
{
    Original *to = &draft->original;
    const Function *old = &from->program->functions.items[index], *new = &to->program->functions.items[index];
    const Plan *plan = draft->version.plans[index];
    Arena *arena = &to->arena;
    RoundNotes *notes = &to->rounds[index];
    *notes = from->rounds[index];
    for (uint32_t i = 0; i < new->count; i++) {
        uint32_t source = !plan ? old->first + i : i < plan->word_count ? plan->origins[i] : NO_INDEX;
        to->input_of[new->first + i] = source < old->first + old->count ? from->input_of[source] : NO_INDEX;
    }
    if (plan) {
        notes->unseen_gain += plan->unseen_gain;
        if (!notes->remark)
            notes->remark = round->remark;
        else if (!strstr(notes->remark, round->remark))
            notes->remark = arena_printf(arena, "%s; %s", notes->remark, round->remark);
    }
    if (notes->remark) /* the earlier draft's arena will go */
        notes->remark = arena_printf(arena, "%s", notes->remark);
    carry_guides(&draft->version, from, index, to->guides);
    const FunctionTiming *timed = &from->input->plain.functions[index];
    for (uint32_t l = timed->first_loop; l < timed->first_loop + timed->loop_count; l++) {
        uint32_t offset = from->header_of[l] - old->first;
        if (plan)
            offset = plan_piece(plan, plan->flow.block_of[offset])->start;
        to->header_of[l] = new->first + MINIMUM(offset, new->count - 1);
    }
}

/* What the survey warns of has been said of the input. */
static void survey_draft(Draft *draft, const Original *from, const Round *round)
{
    Original *original = &draft->original;
    original_init(original, &draft->version.program, from->options);
    original->input = from->input;
    original->header_of = ARENA_NEW(&original->arena, uint32_t, from->input->plain.loops.count);
    for (uint32_t f = 0; f < from->program->functions.count; f++)
        inherit_function(draft, from, f, round);
    inherit_lines(draft);
    Optimized unheard = {0};
    original_survey(original, &unheard);
    for (uint32_t f = 0; f < from->program->functions.count; f++)
        if (original->reasons[f])
            original->reasons[f] =
                from->input->reasons[f] ? from->input->reasons[f] : "a round left it unfit";
    optimized_free(&unheard);
}

/* Leaves the plans of `from` as they were started. */
static Draft *run_round(Original *from, const Round *round, const bool *skips_rounds)
{
    uint32_t count = from->program->functions.count;
    bool *is_wanted = alloc_zeroed(count, sizeof *is_wanted);
    PlanSnapshot *started = alloc_zeroed(count, sizeof *started);
    for (uint32_t f = 0; f < count; f++) {
        if (from->plans[f].pieces.count && !skips_rounds[f]) {
            started[f] = plan_save(&from->plans[f], whole_of(&from->plans[f]));
            is_wanted[f] = round->edit(&from->plans[f]);
        }
    }
    Draft *draft = alloc_zeroed(1, sizeof *draft);
    if (write_proved(&draft->version, from, is_wanted)) {
        survey_draft(draft, from, round);
    } else {
        free(draft);
        draft = NULL;
    }
    for (uint32_t f = 0; f < count; f++) {
        if (started[f].pieces.count)
            plan_restore(&from->plans[f], &started[f]);
        snapshot_free(&started[f]);
    }
    free(started);
    free(is_wanted);
    return draft;
}

Draft *run_rounds(Original *input, const bool *skips_rounds)
{
    Draft *latest = NULL;
    /* A round moves code across blocks, so it could not keep to a stretch. */
    for (size_t i = 0; i < COUNT_OF(rounds) && !input->options->stretch.end; i++) {
        Draft *next = run_round(latest ? &latest->original : input, &rounds[i], skips_rounds);
        if (next) {
            draft_free(latest);
            latest = next;
        }
    }
    return latest;
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    original_free(&draft->original);
    version_free(&draft->version);
    free(draft);
}
