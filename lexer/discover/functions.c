/* Finds where functions start, in one walk along the code of each section. */
#include "lexer/discover/discover.h"

#include <stdlib.h>

/* What the walk knows of the function that it is in. */
typedef struct {
    bool is_open;
    bool is_sized;
    bool is_nameless;
    bool has_computed_jump;
    uint32_t reach; /* the furthest word that its branches go to */
} Current;

/* The word that a branch goes to, unless it is a call, a tail call or leaves the section; or NO_INDEX. */
static uint32_t local_target(const Survey *survey, const Strip *strip, uint32_t index)
{
    const Instruction *instruction = &strip->words[index];
    if (!(strip->marks[index] & MARK_CODE) || !instruction->opcode || !opcode_is_branch(instruction->opcode))
        return NO_INDEX;
    Spot target = survey_target(survey, instruction);
    if (target.strip != strip || instruction_is_call(instruction, strip->section))
        return NO_INDEX;
    unsigned marks = strip->marks[target.index];
    bool is_tail_call = target.index > index && (marks & (MARK_DECLARED | MARK_CALLED));
    return is_tail_call ? NO_INDEX : target.index;
}

/* For each word, the lowest that a branch at or after it goes to. */
static uint32_t *find_lowest_targets(const Survey *survey, const Strip *strip)
{
    uint32_t *lowest = alloc_resize(NULL, strip->count, sizeof *lowest), so_far = NO_INDEX;
    for (uint32_t i = strip->count; i-- > 0;) {
        uint32_t target = strip->is_plain[i] ? NO_INDEX : local_target(survey, strip, i);
        so_far = lowest[i] = target < so_far ? target : so_far;
    }
    return lowest;
}

/* For a label that nothing calls or runs into. */
static bool label_starts(const Survey *survey, const Current *current, unsigned marks, uint32_t index,
                         uint32_t lowest_target)
{
    bool is_in_loop = current->reach > index && lowest_target < index;
    if (is_in_loop)
        return false;
    if (marks & MARK_GLOBAL)
        return !(marks & MARK_COND_TARGET) || current->reach < index;
    if ((marks & (MARK_POINTED_TO | MARK_ADDRESSED)) && current->has_computed_jump)
        return false;
    if (!(marks & MARK_BRANCHED_TO))
        return true;
    bool may_be_tail_call = survey->image->lacks_symbol_types && !(marks & MARK_COND_TARGET);
    return current->reach < index && (may_be_tail_call || !(marks & MARK_FROM_BEFORE));
}

static bool starts_function(const Survey *survey, const Current *current, unsigned marks, uint32_t index,
                            uint32_t lowest_target)
{
    if (!current->is_open || (marks & MARK_DECLARED))
        return true;
    if (current->is_sized)
        return !(marks & MARK_SIZED) &&
               (marks & (MARK_FILLER | MARK_RUN_INTO)) != (MARK_FILLER | MARK_RUN_INTO);
    if (marks & MARK_RUN_INTO)
        return false;
    if (marks & MARK_CALLED)
        return true;
    if (marks & MARK_LABEL)
        return label_starts(survey, current, marks, index, lowest_target);
    /* In a stripped file, code that the function before it does not lead to. */
    return survey->program->is_linked && current->is_nameless && current->reach < index &&
           !((marks & MARK_POINTED_TO) && current->has_computed_jump);
}

static void find_in_strip(const Survey *survey, const Strip *strip)
{
    uint32_t *lowest = find_lowest_targets(survey, strip);
    Current current = {0};
    for (uint32_t i = 0; i < strip->count; i++) {
        unsigned marks = strip->marks[i];
        if (!(marks & MARK_CODE))
            continue;
        if (starts_function(survey, &current, marks, i, lowest[i])) {
            strip->marks[i] |= MARK_START;
            current = (Current){.is_open = true,
                                .is_sized = marks & MARK_SIZED,
                                .is_nameless = !(marks & MARK_LABEL),
                                .reach = i};
        }
        if (strip->is_plain[i])
            continue;
        uint32_t target = local_target(survey, strip, i);
        if (target != NO_INDEX && target > current.reach)
            current.reach = target;
        current.has_computed_jump |= is_computed_jump(&strip->words[i]);
    }
    free(lowest);
}

void survey_find_functions(Survey *survey)
{
    survey_mark_references(survey, MARK_CODE);
    for (uint32_t i = 0; i < survey->strip_count; i++)
        find_in_strip(survey, &survey->strips[i]);
}
