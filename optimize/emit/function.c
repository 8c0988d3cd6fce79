/* Writes one plan. Labels and directives stay at their positions in their region; comments and .loc lines go
 * with their instructions. */
#include "optimize/emit/function.h"

#include <stdlib.h>
#include <string.h>

#include "text.h"

/* Writes the statements up to an address. Instructions are written by the plan, and .loc lines with them; but
 * a .loc that defines a view number stays, since the number belongs to one place. */
static void pass_until(FunctionWriter *writer, uint32_t address)
{
    for (; writer->next <= writer->range.last; writer->next++) {
        const Statement *statement = &writer->statements[writer->next];
        bool is_here = statement->section == writer->function->section;
        bool is_loc = statement->directive == DIRECTIVE_LOC;
        if (is_here && statement->address > address)
            return;
        if (statement->kind == STATEMENT_INSTRUCTION) {
            uint32_t index = program_instruction_at(writer->program, writer->function, statement->address);
            if (instruction_is_inert(&writer->plan->code[index]))
                emit_lead(writer->emitter, writer->next);
        } else if (is_of_jump_table(writer, statement)) {
            VECTOR_PUSH(writer->tables, writer->next);
        } else if (statement->directive == DIRECTIVE_FILE_NUMBER ||
                   (is_here && statement->directive == DIRECTIVE_ALIGNMENT) ||
                   (is_loc && statement->head_length == statement->length)) {
            emit_lead(writer->emitter, writer->next);
        } else {
            emit_statement(writer->emitter, writer->next);
            writer->loc = is_loc ? writer->next : writer->loc;
        }
    }
}

static void put_loc(FunctionWriter *writer, uint32_t index)
{
    if (index == NO_INDEX || index == writer->loc)
        return;
    const Statement *loc = &writer->statements[index];
    bool is_repeat = writer->loc != NO_INDEX && writer->statements[writer->loc].length == loc->head_length &&
                     !memcmp(writer->statements[writer->loc].text, loc->text, loc->head_length);
    writer->loc = index;
    if (is_repeat)
        return;
    emit_indent(writer->emitter, index);
    fwrite(loc->text, 1, loc->head_length, writer->emitter->out);
    fputs(writer->emitter->newline, writer->emitter->out);
}

/* What replaces an instruction's last operand, or null. An `ila` of `.+8` names the end of its block. */
static const char *new_operand(FunctionWriter *writer, const Op *op)
{
    if (has_new_target(writer, op))
        return writer->labels[op->piece].start;
    Immediate address = op->code.immediate;
    if (!instruction_is(&op->code, OP_ILA) || address.section != writer->function->section ||
        address.symbol != NO_INDEX)
        return NULL;
    const Piece *piece = plan_piece(writer->plan, flow_block_of(&writer->plan->flow, op->origin));
    return arena_printf(&writer->arena, ".+%d",
                        (int32_t)(writer->address + 4 * piece->end - op->code.address));
}

static void put_copy(FunctionWriter *writer, const Op *op)
{
    Emitter *emitter = writer->emitter;
    uint32_t statement = emitter->index->statement_of[op->origin];
    emit_lead(emitter, statement);
    put_loc(writer, emitter->index->loc_of[op->origin]);
    emit_indent(emitter, statement);
    emit_instruction_text(emitter, op, new_operand(writer, op));
    emit_comment(emitter, statement);
}

static void put_made(FunctionWriter *writer, const Op *op)
{
    FILE *out = writer->emitter->out;
    const Instruction *code = &op->code;
    emit_indent(writer->emitter, writer->range.first);
    if (!instruction_is_inert(code) && !opcode_is_branch(code->opcode)) {
        emit_made_instruction(writer->emitter, writer->function->section, op);
        return;
    }
    fputs(code->opcode->mnemonic, out);
    if (code->opcode->kind == KIND_COND)
        fprintf(out, "\t$%u,%s", code->reads[0], writer->labels[op->piece].start);
    if (code->opcode->kind == KIND_JUMP)
        fprintf(out, "\t%s", writer->labels[op->piece].start);
    if (code->opcode->kind != KIND_HINT)
        return;
    const Op *branch = branch_of(plan_piece(writer->plan, op->piece));
    fprintf(out, "\t%s,", writer->labels[op->piece].branch);
    if (code->reads[0] != NO_REGISTER)
        fprintf(out, code->reads[0] == LINK_REGISTER ? "$lr" : "$%u", code->reads[0]);
    else if (branch->piece != NO_INDEX)
        fputs(writer->labels[branch->piece].start, out);
    else
        emit_last_operand(writer->emitter, branch);
}

static void find_changing_symbols(FunctionWriter *writer, uint32_t last_address)
{
    writer->emitter->changing.count = 0;
    for (uint32_t i = writer->next; i <= writer->range.last; i++) {
        const Statement *statement = &writer->statements[i];
        if (statement->section == writer->function->section && statement->address > last_address)
            return;
        if (statement->directive == DIRECTIVE_ASSIGNMENT)
            VECTOR_PUSH(writer->emitter->changing, statement->symbol);
    }
}

static void put_title(FunctionWriter *writer, const Piece *piece, Role before)
{
    if (piece->role == ROLE_PROLOGUE && before != ROLE_PROLOGUE && piece->ops.count)
        emit_line(writer->emitter, writer->range.first, "# pipelined: start the first iterations");
    if (piece->role == ROLE_KERNEL && before != ROLE_KERNEL)
        emit_line(writer->emitter, writer->range.first, "# pipelined: each pass is %u iteration%s",
                  piece->iterations, plural(piece->iterations));
    if (piece->role == ROLE_EPILOGUE && before != ROLE_EPILOGUE && piece->ops.count)
        emit_line(writer->emitter, writer->range.first, "# pipelined: finish the iterations that are due");
}

static void put_region(FunctionWriter *writer, uint32_t index, const Ops *words)
{
    const Plan *plan = writer->plan;
    const Region *region = &plan->regions[index];
    uint32_t address = writer->plan->code[region->first].address, last = region->last->address;
    pass_until(writer, address);
    find_changing_symbols(writer, last);
    mark_loop(writer, index);
    Role before = ROLE_REGION;
    FOR_EACH_PIECE (id, plan, ((Window){index, index + 1, index})) {
        const Piece *piece = plan_piece(plan, id);
        const PieceLabels *labels = &writer->labels[id];
        put_title(writer, piece, before);
        if (piece->role == ROLE_KERNEL && before != ROLE_KERNEL)
            mark_kernel(writer, id);
        before = piece->role;
        if (labels->is_start_new)
            fprintf(writer->emitter->out, "%s:%s", labels->start, writer->emitter->newline);
        for (const Op *op = words->items + piece->start; op < words->items + piece->end; op++) {
            bool is_branch = ends_region(&op->code);
            if (address < last || (is_branch && piece->role == ROLE_REGION))
                pass_until(writer, is_branch && piece->role == ROLE_REGION ? last : address);
            if (is_branch && labels->is_branch_new)
                fprintf(writer->emitter->out, "%s:%s", labels->branch, writer->emitter->newline);
            mark_branch(writer, piece, op);
            (op->origin == NO_INDEX ? put_made : put_copy)(writer, op);
            fputs(writer->emitter->newline, writer->emitter->out);
            address += op->origin == NO_INDEX ? 0 : 4;
        }
    }
    pass_until(writer, last);
}

/* A .loc may move above the .file that numbers its file, so those come first. Alignment directives within the
 * function are dropped; one that can never pad keeps what they did to the section's alignment. */
static void put_heading(FunctionWriter *writer)
{
    int32_t section = writer->function->section;
    EmittedSection *emitted = &writer->emitter->sections[section];
    for (uint32_t i = writer->range.first; i <= writer->range.last; i++) {
        const Statement *statement = &writer->statements[i];
        if (statement->directive == DIRECTIVE_FILE_NUMBER)
            emit_statement(writer->emitter, i);
        if (statement->directive == DIRECTIVE_ALIGNMENT && statement->section == section &&
            !emitted->repeats_alignment) {
            emit_line(writer->emitter, writer->range.first, ".balign\t%u,,1\t# keeps the section's alignment",
                      writer->program->sections.items[section].alignment);
            emitted->repeats_alignment = true;
        }
    }
}

void emit_function(Emitter *emitter, Plan *plan, StatementRange range)
{
    const Function *function = plan->function;
    FunctionWriter writer = {.emitter = emitter,
                             .program = emitter->program,
                             .statements = emitter->index->statements,
                             .plan = plan,
                             .function = function,
                             .range = range,
                             .address = function->address + emitter->sections[function->section].shift,
                             .next = range.first,
                             .loc = emitter->index->loc_of[function->first],
                             .labels = alloc_zeroed(plan->pieces.count, sizeof(PieceLabels))};
    Ops words = lay_out(plan, whole_of(plan), writer.address);
    if (emitter->spacing == SPACING_DRAFT)
        pad_draft(&writer, &words);
    name_labels(&writer, &words);
    emit_lead(emitter, range.first);
    put_heading(&writer);
    for (uint32_t i = 0; i < plan->region_count; i++)
        put_region(&writer, i, &words);
    put_ending(&writer, &words);
    free(words.items);
    free(writer.labels);
    free(writer.tables.items);
    arena_free(&writer.arena);
}
