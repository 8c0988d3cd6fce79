/* Finds where functions start, in one walk along the code of each section. */
#include "lexer/discover/discover.h"

#include <stdlib.h>

/* What the walk knows of the function that it is in. */
typedef struct {
    bool is_open;
    bool is_sized;
    bool is_nameless;
    bool is_called;
    bool has_computed_jump;
    uint32_t furthest_target; /* of its branches so far */
} OpenFunction;

/* Where a branch goes within its section. NO_INDEX for a call, a tail call, or a word that is no branch. */
static uint32_t local_target(const Discovery *discovery, const SectionWords *code, uint32_t index)
{
    const Instruction *instruction = &code->words[index];
    if (!(code->marks[index] & MARK_CODE) || !instruction->opcode || !opcode_is_branch(instruction->opcode))
        return NO_INDEX;
    WordRef target = branch_target_word(discovery, instruction);
    if (target.code != code || instruction_is_call(instruction, code->section))
        return NO_INDEX;
    unsigned marks = code->marks[target.index];
    bool is_tail_call = target.index > index && (marks & (MARK_DECLARED | MARK_CALLED));
    return is_tail_call ? NO_INDEX : target.index;
}

/* For each word, the lowest target of the branches from there on. */
static uint32_t *find_lowest_targets(const Discovery *discovery, const SectionWords *code)
{
    uint32_t *lowest = alloc_resize(NULL, code->count, sizeof *lowest), so_far = NO_INDEX;
    for (uint32_t i = code->count; i-- > 0;) {
        uint32_t target = local_target(discovery, code, i);
        so_far = lowest[i] = target < so_far ? target : so_far;
    }
    return lowest;
}

/* Whether a label starts a function, though nothing calls it and nothing falls into it. */
static bool label_starts(const Discovery *discovery, const OpenFunction *current, unsigned marks,
                         uint32_t index, uint32_t lowest_target)
{
    /* A branch before the label goes past it, and one after it comes back. */
    bool is_in_loop = current->furthest_target > index && lowest_target < index;
    if (is_in_loop)
        return false;
    if (marks & MARK_GLOBAL)
        return !(marks & MARK_COND_TARGET) || current->furthest_target < index;
    /* A case of a switch. */
    if ((marks & (MARK_POINTED_TO | MARK_ADDRESSED)) && current->has_computed_jump)
        return false;
    if (!(marks & MARK_BRANCHED_TO))
        return true;
    bool may_be_tail_call = discovery->image->lacks_symbol_types && !(marks & MARK_COND_TARGET);
    /* Only an earlier function branches here, past a subroutine. */
    bool is_outlying = current->is_called;
    return current->furthest_target < index &&
           (may_be_tail_call || is_outlying || !(marks & MARK_FORWARD_TARGET));
}

static bool starts_function(const Discovery *discovery, const OpenFunction *current, unsigned marks,
                            uint32_t index, uint32_t lowest_target)
{
    if (!current->is_open || (marks & MARK_DECLARED))
        return true;
    /* A function with a size keeps any padding that it runs into after its end. */
    if (current->is_sized)
        return !(marks & MARK_SIZED) &&
               (marks & (MARK_PADDING | MARK_FALLEN_INTO)) != (MARK_PADDING | MARK_FALLEN_INTO);
    if (marks & MARK_FALLEN_INTO)
        return false;
    if (marks & MARK_CALLED)
        return true;
    if (marks & MARK_LABEL)
        return label_starts(discovery, current, marks, index, lowest_target);
    /* In a stripped file, a function starts where the one before cannot come by a branch or a jump table. */
    return discovery->program->is_linked && current->is_nameless && current->furthest_target < index &&
           !((marks & MARK_POINTED_TO) && current->has_computed_jump);
}

static void find_in_section(const Discovery *discovery, const SectionWords *code)
{
    uint32_t *lowest = find_lowest_targets(discovery, code);
    OpenFunction current = {0};
    for (uint32_t i = 0; i < code->count; i++) {
        unsigned marks = code->marks[i];
        if (!(marks & MARK_CODE))
            continue;
        if (starts_function(discovery, &current, marks, i, lowest[i])) {
            code->marks[i] |= MARK_FUNCTION_START;
            current = (OpenFunction){.is_open = true,
                                     .is_sized = marks & MARK_SIZED,
                                     .is_nameless = !(marks & MARK_LABEL),
                                     .is_called = marks & MARK_CALLED,
                                     .furthest_target = i};
        }
        uint32_t target = local_target(discovery, code, i);
        if (target != NO_INDEX && target > current.furthest_target)
            current.furthest_target = target;
        current.has_computed_jump |= word_is_computed_jump(&code->words[i]);
    }
    free(lowest);
}

void find_function_starts(Discovery *discovery)
{
    mark_references_of_code(discovery);
    for (uint32_t i = 0; i < discovery->section_count; i++)
        find_in_section(discovery, &discovery->sections[i]);
}
