/* Finds the functions that cannot be rewritten safely: those that depend on where their instructions lie. */
#include <ctype.h>
#include <stdlib.h>

#include "optimize/script.h"

static const char own_address[] = "it depends on its own address";
static const char entered[] = "it may be entered at a computed address";

typedef struct {
    const char *name;
    uint32_t function;
} InnerLabel;

typedef struct {
    const Script *script;
    const Program *program;
    const char **reasons;
    bool *is_entered;
    bool *moves_return;              /* by function: it calculates with its return address */
    VECTOR(InnerLabel) inner_labels; /* by name */
} Survey;

static void forbid(const Survey *survey, uint32_t function, const char *reason)
{
    if (function != NO_INDEX && !survey->reasons[function])
        survey->reasons[function] = reason;
}

static uint32_t function_at(const Survey *survey, Immediate address)
{
    return program_function_at(survey->program, address.section, (uint32_t)address.value);
}

static bool is_start(const Survey *survey, uint32_t function, Immediate address)
{
    return survey->program->functions.items[function].address == (uint32_t)address.value;
}

/* Names in the text */

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const InnerLabel *)left)->name, ((const InnerLabel *)right)->name);
}

static void list_inner_labels(Survey *survey)
{
    const Program *program = survey->program;
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        Immediate address = {(int32_t)label->address, label->section, NO_INDEX};
        uint32_t function = function_at(survey, address);
        if (function == NO_INDEX || is_start(survey, function, address))
            continue;
        VECTOR_PUSH(survey->inner_labels, (InnerLabel){label->name, function});
        uint32_t index = program_instruction_at(program, &program->functions.items[function], label->address);
        if (label->is_global && index != NO_INDEX)
            survey->is_entered[index] = true;
    }
    sort_items(survey->inner_labels.items, survey->inner_labels.count, sizeof(InnerLabel), compare_labels);
}

static void forbid_named(const Survey *survey, Slice name)
{
    const InnerLabel *labels = survey->inner_labels.items;
    uint32_t low = 0, count = survey->inner_labels.count;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (strncmp(labels[middle].name, name.at, name.length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && slice_is(name, labels[low].name); low++)
        forbid(survey, labels[low].function, entered);
}

/* `function` is the one that the statement lies in, if any. */
static void check_words(const Survey *survey, const Statement *statement, uint32_t function,
                        bool may_name_labels)
{
    Slice text = text_of(statement);
    next_word(&text);
    for (Slice word; (word = next_word(&text)).length;) {
        bool is_numeric = isdigit((unsigned char)word.at[0]);
        if (slice_is(word, ".") || slice_is(word, "$"))
            forbid(survey, function, own_address);
        else if (!may_name_labels && (!is_numeric || strchr("bf", word.at[word.length - 1])))
            forbid_named(survey, (Slice){word.at, word.length - is_numeric});
    }
}

static void check_directives(const Survey *survey)
{
    const Script *script = survey->script;
    for (uint32_t i = 0; i < script->count; i++) {
        const Statement *at = &script->statements[i];
        const char *section = at->section >= 0 ? survey->program->sections.items[at->section].name : "";
        if (at->kind == STATEMENT_DIRECTIVE && strncmp(section, ".debug", 6) != 0 &&
            strcmp(section, ".eh_frame") != 0 &&
            !statement_is(
                at,
                ".loc .file .size .type .glob* .weak .hidden .local .section .asci* .string* .ident .stab*"))
            check_words(survey, at, NO_INDEX, false);
    }
}

/* The text between a function's instructions */

static void check_text(const Survey *survey, uint32_t index)
{
    const Script *script = survey->script;
    const Function *function = &survey->program->functions.items[index];
    Extent extent = script->extents[index];
    if (script->statement_of[function->first] != extent.first || extent.first == NO_INDEX) {
        forbid(survey, index, "it starts with padding or data");
        return;
    }
    uint32_t expected = function->address;
    for (const Statement *at = script->statements + extent.first; at <= script->statements + extent.last;
         at++) {
        bool is_here = at->section == function->section, is_instruction = at->kind == STATEMENT_INSTRUCTION;
        if (is_instruction &&
            (!is_here || program_function_at(survey->program, at->section, at->address) != index))
            forbid(survey, index, "other code lies within its text");
        if (!is_here)
            continue;
        if ((expected != NO_INDEX && at->address != expected) || statement_is(at, ".org .subsection"))
            forbid(survey, index, "data lies between its instructions");
        expected = statement_is(at, ALIGNMENTS) ? NO_INDEX : at->address + (is_instruction ? 4 : 0);
        if (at->kind == STATEMENT_DIRECTIVE && !statement_is(at, ".size .stab* .file"))
            check_words(survey, at, index, true);
    }
}

/* Instructions */

/* Whether the value that a register holds before `at` is added to or loaded from, in the text that follows.
 */
static bool is_calculated_with(const Instruction *at, const Instruction *end, uint8_t r)
{
    for (; at < end && r != NO_REGISTER; at++) {
        bool is_operand =
            at->reads[1] == r || at->reads[2] == r || (at->reads[0] == r && at->opcode->kind != KIND_STORE);
        if (is_operand && (is_memory(at) || is_named(at, "a") || is_named(at, "ai") || is_named(at, "sf")))
            return true;
        if (at->writes == r && !is_tied(at))
            break;
    }
    return false;
}

static void check_branch(const Survey *survey, uint32_t from, const Instruction *branch)
{
    const Program *program = survey->program;
    Immediate target = branch->immediate;
    uint32_t to = function_at(survey, target);
    if (branch->opcode->kind == KIND_CALL &&
        !instruction_is_call(branch, program->functions.items[from].section))
        forbid(survey, from, own_address);
    if (to == NO_INDEX)
        return;
    uint32_t index = program_instruction_at(program, &program->functions.items[to], (uint32_t)target.value);
    if (index == NO_INDEX || target.symbol == NO_INDEX ||
        program->symbols.items[target.symbol].address != (uint32_t)target.value)
        forbid(survey, to, to == from ? own_address : entered);
    else if (to != from || branch->opcode->kind == KIND_CALL)
        survey->is_entered[index] = true;
    if (branch->opcode->kind == KIND_CALL && survey->moves_return[to])
        forbid(survey, from, "a function that it calls calculates with the return address");
}

static void check_address(const Survey *survey, const Instruction *at, const Instruction *end,
                          bool jumps_by_register)
{
    uint32_t to = function_at(survey, at->immediate);
    if (to == NO_INDEX)
        return;
    if (is_memory(at))
        forbid(survey, to, "its code is read or written as data");
    else if (!is_start(survey, to, at->immediate) || jumps_by_register ||
             is_calculated_with(at + 1, end, at->writes))
        forbid(survey, to, entered);
}

static void check_instructions(const Survey *survey, uint32_t index)
{
    const Program *program = survey->program;
    const Function *function = &program->functions.items[index];
    const Instruction *first = &program->instructions.items[function->first], *end = first + function->count;
    bool jumps_by_register = false, is_reached = true;
    for (const Instruction *at = first; at < end; at++)
        jumps_by_register |= instruction_is_computed_jump(at);
    for (const Instruction *at = first; at < end; at++) {
        uint32_t statement = survey->script->statement_of[at - program->instructions.items];
        bool is_hint = at->opcode->kind == KIND_HINT, is_branch = opcode_is_branch(at->opcode);
        is_reached |= program_label_at(program, function->section, at->address) != NULL;
        if (at->flags & INSTRUCTION_FROM_DATA)
            forbid(survey, index, "it has instructions that are written as data");
        if (!is_reached && !opcode_is_nop(at->opcode) && at->opcode->unit != UNIT_HBR)
            forbid(survey, index, entered);
        is_reached &= !opcode_ends_flow(at->opcode);
        if (is_hint) {
            uint32_t named = program_function_at(program, function->section, at->hinted_branch);
            if (named != index && named != NO_INDEX) {
                forbid(survey, index, "it hints a branch of another function");
                forbid(survey, named, "another function hints a branch of it");
            }
            continue;
        }
        if (statement != NO_INDEX)
            check_words(survey, &survey->script->statements[statement], index, is_branch);
        if (is_branch)
            check_branch(survey, index, at);
        else
            check_address(survey, at, end, jumps_by_register);
    }
}

void find_obstacles(const Script *script, const char **reasons, bool *is_entered)
{
    const Program *program = script->program;
    Survey survey = {.script = script, .program = program, .reasons = reasons};
    survey.is_entered = is_entered;
    survey.moves_return = alloc_zeroed(program->functions.count, sizeof(bool));
    list_inner_labels(&survey);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Instruction *first = &program->instructions.items[program->functions.items[f].first];
        survey.moves_return[f] =
            is_calculated_with(first, first + program->functions.items[f].count, LINK_REGISTER);
    }
    for (uint32_t f = 0; f < program->functions.count; f++)
        check_instructions(&survey, f);
    for (uint32_t i = 0; i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        Immediate target = {(int32_t)pointer->target, pointer->target_section, NO_INDEX};
        uint32_t function = function_at(&survey, target);
        if (function != NO_INDEX && !is_start(&survey, function, target))
            forbid(&survey, function, entered);
    }
    check_directives(&survey);
    for (uint32_t f = 0; f < program->functions.count; f++)
        check_text(&survey, f);
    free(survey.moves_return);
    free(survey.inner_labels.items);
}
