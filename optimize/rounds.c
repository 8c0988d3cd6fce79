/* Takes a program through the rounds, and hands what is known of it from each draft to the next. */
#include "optimize/rounds.h"

#include <stdlib.h>

#include "optimize/plan/cost.h"

/* Writes the wanted plans, without those that the checker rejects. False if none is left. */
static bool write_proved(Version *version, Original *from, bool *is_wanted, const Round *round)
{
    for (;;) {
        uint32_t count = from->program->functions.count, wanted = 0, rejected = 0;
        for (uint32_t f = 0; f < count; f++)
            wanted += is_wanted[f];
        if (!wanted)
            return false;
        bool is_fit = version_draft(version, from, is_wanted, round->check);
        for (uint32_t f = 0; is_fit && f < count; f++) {
            rejected += version->faults[f] && is_wanted[f];
            is_wanted[f] &= !version->faults[f];
        }
        for (uint32_t f = 0; is_fit && f < count; f++)
            is_fit = !version->faults[f];
        if (is_fit)
            return true;
        version_free(version);
        if (!rejected)
            return false;
    }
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

static void inherit_function(Draft *draft, const Original *from, uint32_t index, const Round *round,
                             Arena *arena)
{
    Original *to = &draft->original;
    const Function *old = &from->program->functions.items[index], *new = &to->program->functions.items[index];
    const Plan *plan = draft->version.plans[index];
    RoundNotes *notes = &to->rounds[index];
    *notes = from->rounds[index];
    for (uint32_t i = 0; i < new->count; i++) {
        uint32_t source = !plan ? old->first + i : i < plan->word_count ? plan->origins[i] : NO_INDEX;
        to->input_of[new->first + i] = source < old->first + old->count ? from->input_of[source] : NO_INDEX;
    }
    if (plan) {
        plan_guides(plan, whole_of(plan), to->guides + new->first);
        notes->unseen_gain += plan->unseen_gain;
        if (!notes->remark)
            notes->remark = round->remark;
        else if (!strstr(notes->remark, round->remark))
            notes->remark = arena_printf(arena, "%s; %s", notes->remark, round->remark);
    } else if (old->count == new->count) {
        memcpy(to->guides + new->first, from->guides + old->first, old->count * sizeof(Guide));
    }
    const FunctionTiming *timed = &from->input->plain.functions[index];
    for (uint32_t l = timed->first_loop; l < timed->first_loop + timed->loop_count; l++) {
        uint32_t offset = from->header_of[l] - old->first;
        if (plan)
            offset = plan_piece(plan, plan->body.region_of[offset])->start;
        to->header_of[l] = new->first + MINIMUM(offset, new->count - 1);
    }
}

/* What the survey warns of has been said of the input. */
static void survey_draft(Draft *draft, const Original *from, const Round *round)
{
    Original *original = &draft->original;
    Arena *arena = &draft->version.program.arena;
    original_init(original, &draft->version.program, from->options);
    original->input = from->input;
    original->header_of = alloc_zeroed(from->input->plain.loops.count, sizeof(uint32_t));
    for (uint32_t f = 0; f < from->program->functions.count; f++) {
        inherit_function(draft, from, f, round, arena);
        if (original->rounds[f].remark)
            original->rounds[f].remark = arena_printf(arena, "%s", original->rounds[f].remark);
    }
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
    Plan *started = alloc_zeroed(count, sizeof *started);
    for (uint32_t f = 0; f < count; f++) {
        if (from->plans[f].pieces.count && !skips_rounds[f]) {
            started[f] = plan_save(&from->plans[f]);
            is_wanted[f] = round->edit(&from->plans[f]);
        }
    }
    Draft *draft = alloc_zeroed(1, sizeof *draft);
    if (write_proved(&draft->version, from, is_wanted, round)) {
        survey_draft(draft, from, round);
    } else {
        free(draft);
        draft = NULL;
    }
    for (uint32_t f = 0; f < count; f++)
        if (started[f].pieces.count)
            plan_restore(&from->plans[f], &started[f]);
    free(started);
    free(is_wanted);
    return draft;
}

Draft *run_rounds(Original *input, const Round *rounds, size_t count, const bool *skips_rounds)
{
    Draft *latest = NULL;
    for (size_t i = 0; i < count; i++) {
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
