/* A place in code may be named in four ways that survive a rewrite: by a branch or hint to a label, as the
 * plain address of a function's start or of an entry, in a .size, and in a table for debugging or unwinding.
 * Any other expression pins the code that it names or measures, whether it is data, an operand, a condition
 * or a repeat count. */
#include "optimize/legality/rules.h"

static bool is_in_code(const Program *program, Immediate address)
{
    return address.section >= 0 && program->sections.items[address.section].is_code;
}

/* The function that holds an address other than at its start, or NO_INDEX. */
static uint32_t function_around(const Program *program, Immediate address)
{
    uint32_t function = program_function_at(program, address.section, (uint32_t)address.value & ~3U);
    return function != NO_INDEX && program->functions.items[function].address != (uint32_t)address.value
               ? function
               : NO_INDEX;
}

void check_taken_address(ObstacleSearch *search, Immediate address)
{
    if (!is_in_code(search->program, address))
        return;
    if ((kind_of_address(search->program, address) & search->uses.calculated) || search->uses.jumps_blindly)
        pin_around(search, address, "it may be entered at a computed address, from one near it");
}

/* The program may add any offset to such an address, and so reach other data of that section. The code
 * between the section's first data and its last must then keep its length. Example: with `table:` before a
 * function and more data after it, `ila $3,table; lqd $4,48($3)` reads across the function. */
void check_data_address(ObstacleSearch *search, Immediate address)
{
    const Program *program = search->program;
    /* An index stays within its jump table, and other data within a function pins that function already. */
    if (address.section < 0 || is_in_jump_table(search, address) ||
        program_function_at(program, address.section, (uint32_t)address.value & ~3U) != NO_INDEX)
        return;
    const Section *section = &program->sections.items[address.section];
    pin_between(search, address.section, section->data_start, section->data_end,
                "data after it may be reached by an offset across code; move the data to .rodata");
}

/* A label after the last code of a section, or before padding, names nothing but the end of that code. Its
 * address is good only for measuring the code or copying it. */
static void check_end_label(ObstacleSearch *search, Immediate address)
{
    const Program *program = search->program;
    const Section *section = &program->sections.items[address.section];
    uint32_t end = (uint32_t)address.value;
    uint32_t before = program_function_at(program, address.section, end - 4);
    uint32_t after = program_function_at(program, address.section, end);
    if (before == NO_INDEX || address.symbol == NO_INDEX)
        return;
    const Symbol *label = &program->symbols.items[address.symbol];
    bool names_data = after == NO_INDEX && end >= section->data_start && end < section->data_end;
    bool names_function = after != NO_INDEX && (label->type == SYMBOL_FUNCTION || label->is_assigned ||
                                                label == program_label_at(program, address.section, end));
    if (!names_data && !names_function)
        pin_group(search, before, "the address of its end is taken");
}

/* Two addresses in one operand, as in `end - start`, pin the code between them. Says whether this is a
 * second. */
static bool check_distance(ObstacleSearch *search, const WrittenOperand *operand, Immediate address)
{
    NamedAddress *latest = &search->latest[address.section];
    bool is_second = latest->operand == operand;
    uint32_t place = (uint32_t)MAXIMUM(address.value, 0);
    if (is_second)
        pin_between(search, address.section, latest->address, place,
                    "other code or data depends on its length");
    *latest = (NamedAddress){operand, place};
    return is_second;
}

static void check_mention(ObstacleSearch *search, const Statement *statement, const Mention *mention,
                          const Instruction *instruction)
{
    const Program *program = search->program;
    Immediate address = mention->value;
    if (!mention->name)
        pin_function(search,
                     statement->kind == STATEMENT_INSTRUCTION ? function_at_address(program, address)
                                                              : function_around(program, address),
                     "it depends on its own address");
    if (instruction && opcode_is_branch(instruction->opcode))
        return;
    /* An assignment takes a label's value as it stands, so the symbol might not follow a table that moves. */
    uint32_t around = function_around(program, address);
    if (around != NO_INDEX &&
        (statement->directive == DIRECTIVE_ASSIGNMENT || !admit_inner_address(search, address, instruction)))
        pin_function(search, around, "it may be entered at a computed address");
    check_end_label(search, address);
}

/* In `g - f` both addresses are named. In `f + 8` the second one is the value. */
static void check_operand(ObstacleSearch *search, const Statement *statement, const WrittenOperand *operand,
                          const Instruction *instruction)
{
    const Mention *code_mention = NULL;
    bool is_distance = false;
    for (uint32_t i = 0; i < operand->mention_count; i++) {
        const Mention *mention = &search->program->mentions.items[operand->first_mention + i];
        if (!is_in_code(search->program, mention->value))
            continue;
        is_distance |= check_distance(search, operand, mention->value);
        check_mention(search, statement, mention, instruction);
        code_mention = mention;
    }
    if (is_in_code(search->program, operand->value)) {
        check_distance(search, operand, operand->value);
        if (code_mention && !immediate_equal(code_mention->value, operand->value))
            pin_function(search, function_around(search->program, operand->value),
                         "it may be entered at a computed address");
        if (!instruction && statement->directive != DIRECTIVE_ASSIGNMENT) {
            check_taken_address(search, operand->value);
            check_data_address(search, operand->value);
        }
    } else if (code_mention && code_mention->name && !is_distance) {
        /* As in `.long f+8-.` in a data section, where we cannot tell which place is meant. */
        pin_around(search, code_mention->value, "it may be entered at a computed address, from one near it");
    }
}

/* `.size f,.-f` follows a rewrite, and `.size f,24` does not. */
static void check_size(ObstacleSearch *search, const Statement *statement)
{
    const WrittenOperand *subject = &search->program->written_operands.items[statement->first_operand - 1];
    const WrittenOperand *size = subject + 1;
    const Mention *mentions = &search->program->mentions.items[size->first_mention];
    Immediate start = subject->value;
    if (size->mention_count == 2 && immediate_equal(mentions[1].value, start) &&
        mentions[0].value.value - start.value == size->value.value &&
        function_around(search->program, start) == NO_INDEX)
        return;
    if (is_in_code(search->program, start))
        pin_between(search, start.section, (uint32_t)start.value,
                    (uint32_t)start.value + (uint32_t)size->value.value,
                    "its .size would not follow a rewrite");
    check_operand(search, statement, size, NULL);
}

/* These directives name a place without an expression. */
static void check_directive(ObstacleSearch *search, const Statement *statement)
{
    if (statement->directive == DIRECTIVE_ORG)
        pin_between(search, statement->section, 0, statement->address,
                    "a .org after it depends on its length");
    if (statement->directive == DIRECTIVE_RELOC)
        pin_between(search, statement->section, 0, UINT32_MAX, "a .reloc names a place in its section");
    if (statement->directive == DIRECTIVE_BRINFO)
        pin_between(search, statement->section, statement->address, statement->address + 4,
                    "a .brinfo describes one of its instructions");
}

void check_references(ObstacleSearch *search, const Statement *statement)
{
    const Program *program = search->program;
    if (statement->section >= 0) {
        if (statement->directive == DIRECTIVE_DATA &&
            section_describes_code(&program->sections.items[statement->section]))
            return;
        if (section_lists_handlers(&program->sections.items[statement->section])) {
            admit_handlers(search, statement);
            return;
        }
        check_directive(search, statement);
    }
    if (statement->directive == DIRECTIVE_SIZE) {
        check_size(search, statement);
        return;
    }
    uint32_t index = statement->kind == STATEMENT_INSTRUCTION
                         ? program_instruction_in(program, statement->section, statement->address)
                         : NO_INDEX;
    const Instruction *instruction = index == NO_INDEX ? NULL : &program->instructions.items[index];
    if (instruction && (instruction->opcode->kind == KIND_HINT || search->is_load_offset[index]))
        return;
    for (uint32_t i = 0; i < statement->operand_count; i++)
        check_operand(search, statement, &program->written_operands.items[statement->first_operand + i],
                      instruction);
}
