/* A rewrite changes a function's length. What follows must keep its alignment, and jump tables move behind
 * the code. */
#include "optimize/emit/function.h"
#include "optimize/legality/legality.h"

/* The word that a label names, or the last that a directive fills. */
static uint32_t word_of(const Statement *statement)
{
    return statement->address - (statement->kind == STATEMENT_LABEL ? 0 : 4);
}

bool is_of_jump_table(const FunctionWriter *writer, const Statement *statement)
{
    if (statement->section != writer->function->section ||
        !program_table_word(writer->program, statement->section, word_of(statement)))
        return false;
    while (statement->kind == STATEMENT_LABEL)
        statement++;
    return statement->directive == DIRECTIVE_DATA;
}

/* Each table keeps its place in a quadword. Gives the address after them. */
static uint32_t put_tables(FunctionWriter *writer, uint32_t address)
{
    for (uint32_t i = 0, old_end = 0; i < writer->tables.count; i++) {
        const Statement *statement = &writer->statements[writer->tables.items[i]];
        if (word_of(statement) >= old_end) {
            uint32_t start = word_of(statement);
            while (program_table_word(writer->program, statement->section, start - 4))
                start -= 4;
            uint32_t padding = (start - address) % QUADWORD_BYTES;
            if (padding)
                emit_line(writer->emitter, writer->range.first, ".space\t%u", padding);
            for (old_end = start; program_table_word(writer->program, statement->section, old_end);)
                old_end += 4;
            address += padding + old_end - start;
        }
        emit_statement(writer->emitter, writer->tables.items[i]);
    }
    return address;
}

/* Whether execution runs off the section's end, as it does in each piece of .init. The linker puts the next
 * piece there, and fills any gap before it with zeros, which are `stop`. So the section's size may change
 * only by a multiple of any alignment that the next piece is likely to have. */
static bool section_is_open_ended(const Program *program, int32_t section)
{
    uint32_t position = program_first_function(program, section + 1, 0);
    const Function *function = &program->functions.items[program->functions_by_address.items[position - 1]];
    const Instruction *last = last_before_nops(program, function);
    /* A function with a .size is whole, so a call or a stop at its end does not come back. */
    const Symbol *name = program_label_at(program, section, function->address);
    bool may_not_return = opcode_links(last->opcode) || last->opcode->kind == KIND_STOP;
    return !opcode_ends_flow(last->opcode) && !(may_not_return && name && name->size);
}

/* What follows a function moves by a multiple of this. */
static uint32_t unit_of_shift(const FunctionWriter *writer, uint32_t old_end, bool runs_on)
{
    const Section *section = &writer->program->sections.items[writer->function->section];
    uint32_t least = (writer->emitter->spacing != SPACING_LINES && !writer->plan->keeps_line) || runs_on
                         ? QUADWORD_BYTES
                         : LINE_BYTES;
    if (section_is_open_ended(writer->program, writer->function->section))
        least = LINE_BYTES;
    else if (section->size - old_end < section->alignment && section->data_end <= old_end)
        least = 1; /* nothing follows */
    return MAXIMUM(section->alignment, least);
}

void put_ending(FunctionWriter *writer, const Ops *words)
{
    uint32_t old_end = writer->statements[writer->range.last].address + 4;
    bool runs_on = !words->count || !opcode_ends_flow(words->items[words->count - 1].code.opcode);
    uint32_t *shift = &writer->emitter->sections[writer->function->section].shift;
    *shift = put_tables(writer, writer->address + 4 * words->count) - old_end;
    uint32_t padding = -*shift % unit_of_shift(writer, old_end, runs_on);
    *shift += padding;
    if (padding && !runs_on)
        emit_line(writer->emitter, writer->range.first, ".space\t%u\t# keeps the alignment of what follows",
                  padding);
    for (; padding && runs_on; padding -= 4)
        emit_line(writer->emitter, writer->range.first, "%s", padding % 8 ? "lnop" : "nop");
}

void pad_draft(FunctionWriter *writer, Ops *words)
{
    Plan *plan = writer->plan;
    uint32_t old_end = writer->statements[writer->range.last].address + 4, count = words->count;
    uint32_t unit = MAXIMUM(writer->program->sections.items[writer->function->section].alignment, LINE_BYTES);
    bool has_tables = plan->regions[plan->region_count - 1].last->address !=
                      writer->function->address + 4 * (writer->function->count - 1);
    while (!has_tables && (writer->function->address + 4 * words->count - old_end) % unit)
        ops_insert(words, words->count - 1, op_make(OP_LNOP));
    FOR_EACH_PIECE (id, plan, whole_of(plan)) {
        Piece *piece = plan_piece(plan, id);
        piece->start = piece->start == count ? words->count : piece->start;
        piece->end = piece->end == count ? words->count : piece->end;
    }
    plan->word_count = words->count;
    plan->origins = ARENA_NEW(&plan->flow.arena, uint32_t, words->count);
    for (uint32_t i = 0; i < words->count; i++)
        plan->origins[i] = words->items[i].origin;
}
