/* Finds the functions that cannot be rewritten safely: those that depend on where their instructions lie. */
#include <ctype.h>
#include <stdlib.h>

#include "code_addresses.h"
#include "optimize/emit/source_text.h"
#include "optimize/legality/data_offsets.h"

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
    AddressUses uses;
    const char **section_reasons;    /* by section: why nothing in it may move */
    const char **group_reasons;      /* the same by the first function of a group */
    uint32_t *group_of;              /* by function: the latest that is declared, up to itself */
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

/* Addresses that lead to other addresses */

static void find_groups(const Survey *survey)
{
    const Program *program = survey->program;
    uint32_t group = NO_INDEX;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        uint32_t index = program->functions_by_address.items[i];
        const Function *function = &program->functions.items[index];
        Immediate start = {(int32_t)function->address, function->section, NO_INDEX};
        if (group == NO_INDEX || program->functions.items[group].section != function->section ||
            kind_of_address(program, start) == HOLDS_DECLARED)
            group = index;
        survey->group_of[index] = group;
    }
}

/* An offset is taken to stay between two declared functions, unless it starts from one: then it may pick from
 * a row of them. */
static void forbid_around(const Survey *survey, Immediate address, const char *reason)
{
    address.value &= ~3;
    uint32_t function = function_at(survey, address);
    if (function == NO_INDEX || kind_of_address(survey->program, address) == HOLDS_DECLARED)
        survey->section_reasons[address.section] = reason;
    else
        survey->group_reasons[survey->group_of[function]] = reason;
}

static void check_taken_address(const Survey *survey, Immediate address)
{
    uint32_t function = function_at(survey, address);
    if (function != NO_INDEX && !is_start(survey, function, address))
        forbid(survey, function, entered);
    if ((kind_of_address(survey->program, address) & survey->uses.calculated) ||
        (survey->uses.jumps_blindly && address.section >= 0))
        forbid_around(survey, address, "it may be entered at a computed address, from one near it");
}

/* Instructions */

static void check_call(const Survey *survey, uint32_t from, const Instruction *call)
{
    int32_t section = survey->program->functions.items[from].section;
    uint32_t to = function_at(survey, call->immediate);
    bool callee_moves = opcode_is_indirect(call->opcode) ? survey->uses.any_moves_return
                                                         : to != NO_INDEX && survey->uses.moves_return[to];
    if (!instruction_is_call(call, section)) {
        forbid(survey, from, own_address);
        check_taken_address(survey, call->immediate);
    } else if (callee_moves || (survey->uses.calculated & HOLDS_LINK)) {
        forbid(survey, from, "code may calculate with the return address of one of its calls");
        survey->group_reasons[survey->group_of[from]] = "a call near it may return to a computed address";
    }
}

static void check_branch(const Survey *survey, uint32_t from, const Instruction *branch)
{
    const Program *program = survey->program;
    Immediate target = branch->immediate;
    uint32_t to = function_at(survey, target);
    if (opcode_links(branch->opcode))
        check_call(survey, from, branch);
    if (to == NO_INDEX)
        return;
    uint32_t index = program_instruction_at(program, &program->functions.items[to], (uint32_t)target.value);
    if (index == NO_INDEX || target.symbol == NO_INDEX ||
        program->symbols.items[target.symbol].address != (uint32_t)target.value)
        forbid(survey, to, to == from ? own_address : entered);
    else if (to != from || branch->opcode->kind == KIND_CALL)
        survey->is_entered[index] = true;
}

static void check_instructions(const Survey *survey, uint32_t index)
{
    const Program *program = survey->program;
    const Function *function = &program->functions.items[index];
    const Instruction *first = &program->instructions.items[function->first], *end = first + function->count;
    bool is_reached = true;
    for (const Instruction *at = first; at < end; at++) {
        uint32_t statement = survey->script->statement_of[at - program->instructions.items];
        bool is_hint = at->opcode->kind == KIND_HINT, is_branch = opcode_is_branch(at->opcode);
        is_reached |= program_label_at(program, function->section, at->address) != NULL;
        if (at->flags & INSTRUCTION_FROM_DATA)
            forbid(survey, index, "it has instructions that are written as data");
        if (!is_reached && !opcode_is_nop(at->opcode) && at->opcode->unit != UNIT_HBR)
            forbid(survey, index, "it has code that only a computed address can reach");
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
        else if (!instruction_accesses_memory(at))
            check_taken_address(survey, at->immediate);
        else if (kind_of_address(program, at->immediate))
            forbid_around(survey, at->immediate, "code in or near it is read or written as data");
    }
}

void find_obstacles(const Script *script, const char **reasons, bool *is_entered)
{
    const Program *program = script->program;
    Survey survey = {.script = script, .program = program, .reasons = reasons};
    survey.is_entered = is_entered;
    survey.uses = find_address_uses(program);
    survey.section_reasons = alloc_zeroed(program->sections.count, sizeof(char *));
    survey.group_reasons = alloc_zeroed(program->functions.count, sizeof(char *));
    survey.group_of = alloc_zeroed(program->functions.count, sizeof(uint32_t));
    find_groups(&survey);
    list_inner_labels(&survey);
    for (uint32_t f = 0; f < program->functions.count; f++)
        check_instructions(&survey, f);
    for (uint32_t i = 0; i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        check_taken_address(&survey,
                            (Immediate){(int32_t)pointer->target, pointer->target_section, NO_INDEX});
    }
    check_directives(&survey);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        check_text(&survey, f);
        forbid(&survey, f, survey.group_reasons[survey.group_of[f]]);
        forbid(&survey, f, survey.section_reasons[program->functions.items[f].section]);
    }
    forbid_crossed_functions(program, reasons);
    free(survey.uses.moves_return);
    free((void *)survey.section_reasons);
    free((void *)survey.group_reasons);
    free(survey.group_of);
    free(survey.inner_labels.items);
}
