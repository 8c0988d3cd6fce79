/* A place in code may be named in four ways that survive a rewrite: by a branch or hint to a label, as the
 * plain address of a function's start or of an entry, in a .size, and in a table for debugging or unwinding.
 * Any other expression pins the code that it names or measures, whether it is data, an operand, a condition
 * or a repeat count. */
#include "optimize/legality/references.h"

#include <stdlib.h>

#include "optimize/legality/data_offsets.h"

/* The latest address in a section that an operand has named. */
typedef struct {
    const WrittenOperand *operand;
    uint32_t address;
} NamedAddress;

typedef struct {
    Pins *pins;
    Entries *entries;
    const Program *program;
    const AddressUses *uses;
    NamedAddress *latest; /* by section */
} ReferenceCheck;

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

void check_taken_address(Pins *pins, const AddressUses *uses, Immediate address, uint32_t line)
{
    if (!is_in_code(pins->program, address))
        return;
    if ((kind_of_address(pins->program, address) & uses->calculated) || uses->jumps_blindly)
        pin_around(pins, address,
                   (Obstacle){"it may be entered at a computed address, from one near it", line});
}

/* A label after the last code of a section, or before padding, names nothing but the end of that code. Its
 * address is good only for measuring the code or copying it. */
static void check_end_label(const ReferenceCheck *check, Immediate address, uint32_t line)
{
    const Program *program = check->program;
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
        pin_group(check->pins, before, (Obstacle){"the address of its end is taken", line});
}

/* Returns whether the operand has named another address in that section. */
static bool check_distance(const ReferenceCheck *check, const WrittenOperand *operand, Immediate address,
                           uint32_t line)
{
    NamedAddress *latest = &check->latest[address.section];
    bool is_second = latest->operand == operand;
    uint32_t place = (uint32_t)MAXIMUM(address.value, 0);
    if (is_second)
        pin_between(check->pins, address.section, latest->address, place,
                    (Obstacle){"other code or data depends on its length", line});
    *latest = (NamedAddress){operand, place};
    return is_second;
}

static void check_mention(const ReferenceCheck *check, const Statement *statement, const Mention *mention,
                          const Instruction *instruction)
{
    const Program *program = check->program;
    Immediate address = mention->value;
    if (!mention->name)
        pin_function(check->pins,
                     statement->kind == STATEMENT_INSTRUCTION ? function_at_address(program, address)
                                                              : function_around(program, address),
                     (Obstacle){"it depends on its own address", statement->line});
    if (instruction && opcode_is_branch(instruction->opcode))
        return;
    /* An assignment takes a label's value as it stands, so the symbol might not follow a table that moves. */
    uint32_t around = function_around(program, address);
    if (around != NO_INDEX && (statement->directive == DIRECTIVE_ASSIGNMENT ||
                               !admit_inner_address(check->entries, address, instruction)))
        pin_function(check->pins, around,
                     (Obstacle){"it may be entered at a computed address", statement->line});
    check_end_label(check, address, statement->line);
}

/* In `g - f` both addresses are named. In `f + 8` the second one is the value. */
static void check_operand(const ReferenceCheck *check, const Statement *statement,
                          const WrittenOperand *operand, const Instruction *instruction)
{
    const Mention *code_mention = NULL;
    bool is_distance = false;
    for (uint32_t i = 0; i < operand->mention_count; i++) {
        const Mention *mention = &check->program->mentions.items[operand->first_mention + i];
        if (!is_in_code(check->program, mention->value))
            continue;
        is_distance |= check_distance(check, operand, mention->value, statement->line);
        check_mention(check, statement, mention, instruction);
        code_mention = mention;
    }
    if (is_in_code(check->program, operand->value)) {
        check_distance(check, operand, operand->value, statement->line);
        if (code_mention && !immediate_equal(code_mention->value, operand->value))
            pin_function(check->pins, function_around(check->program, operand->value),
                         (Obstacle){"it may be entered at a computed address", statement->line});
        if (!instruction && statement->directive != DIRECTIVE_ASSIGNMENT) {
            check_taken_address(check->pins, check->uses, operand->value, statement->line);
            check_data_address(check->pins, check->entries, operand->value, statement->line);
        }
    } else if (code_mention && code_mention->name && !is_distance) {
        /* As in `.long f+8-.` in a data section, where we cannot tell which place is meant. */
        pin_around(check->pins, code_mention->value,
                   (Obstacle){"it may be entered at a computed address, from one near it", statement->line});
    }
}

/* `.size f,.-f` follows a rewrite, and `.size f,24` does not. */
static void check_size(const ReferenceCheck *check, const Statement *statement)
{
    const WrittenOperand *subject = &check->program->written_operands.items[statement->first_operand - 1];
    const WrittenOperand *size = subject + 1;
    const Mention *mentions = &check->program->mentions.items[size->first_mention];
    Immediate start = subject->value;
    if (size->mention_count == 2 && immediate_equal(mentions[1].value, start) &&
        mentions[0].value.value - start.value == size->value.value &&
        function_around(check->program, start) == NO_INDEX)
        return;
    if (is_in_code(check->program, start))
        pin_between(check->pins, start.section, (uint32_t)start.value,
                    (uint32_t)start.value + (uint32_t)size->value.value,
                    (Obstacle){"its .size would not follow a rewrite", statement->line});
    check_operand(check, statement, size, NULL);
}

/* These directives name a place without an expression. */
static void check_directive(const ReferenceCheck *check, const Statement *statement)
{
    Pins *pins = check->pins;
    if (statement->directive == DIRECTIVE_ORG)
        pin_between(pins, statement->section, 0, statement->address,
                    (Obstacle){"a .org after it depends on its length", statement->line});
    if (statement->directive == DIRECTIVE_RELOC)
        pin_between(pins, statement->section, 0, UINT32_MAX,
                    (Obstacle){"a .reloc names a place in its section", statement->line});
    if (statement->directive == DIRECTIVE_BRINFO)
        pin_between(pins, statement->section, statement->address, statement->address + 4,
                    (Obstacle){"a .brinfo describes one of its instructions", statement->line});
}

static void admit_handlers(const ReferenceCheck *check, const Statement *statement)
{
    const Program *program = check->program;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const WrittenOperand *operand = &program->written_operands.items[statement->first_operand + i];
        for (uint32_t m = 0; m < operand->mention_count; m++)
            admit_exception_label(check->entries, &program->mentions.items[operand->first_mention + m]);
    }
}

static void check_statement(const ReferenceCheck *check, const Statement *statement)
{
    const Program *program = check->program;
    if (statement->section >= 0) {
        if (statement->directive == DIRECTIVE_DATA &&
            section_describes_code(&program->sections.items[statement->section]))
            return;
        if (section_lists_handlers(&program->sections.items[statement->section])) {
            admit_handlers(check, statement);
            return;
        }
        check_directive(check, statement);
    }
    if (statement->directive == DIRECTIVE_SIZE) {
        check_size(check, statement);
        return;
    }
    uint32_t index = statement->kind == STATEMENT_INSTRUCTION
                         ? program_instruction_in(program, statement->section, statement->address)
                         : NO_INDEX;
    const Instruction *instruction = index == NO_INDEX ? NULL : &program->instructions.items[index];
    if (instruction && (instruction->opcode->kind == KIND_HINT || check->entries->is_load_offset[index]))
        return;
    for (uint32_t i = 0; i < statement->operand_count; i++)
        check_operand(check, statement, &program->written_operands.items[statement->first_operand + i],
                      instruction);
}

void check_references(Pins *pins, Entries *entries, const AddressUses *uses)
{
    const Program *program = pins->program;
    ReferenceCheck check = {pins, entries, program, uses,
                            alloc_zeroed(program->sections.count, sizeof(NamedAddress))};
    for (uint32_t i = 0; i < program->statements.count; i++)
        check_statement(&check, &program->statements.items[i]);
    free(check.latest);
}
