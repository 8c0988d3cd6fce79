/* Writes one plan. Labels and directives stay at their positions in their region; comments and .loc lines go
 * with their instructions. */
#include "optimize/emit/function.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "optimize/emit/instruction.h"
#include "optimize/legality/section_ends.h"
#include "optimize/plan/plan.h"

typedef struct {
    const char *start, *branch;
    bool is_start_new, is_branch_new;
} PieceLabels;

typedef struct {
    Emitter *emitter;
    const Program *program;
    const Statement *statements;
    Plan *plan;
    const Function *function;
    StatementRange range;
    uint32_t address;    /* of the new code */
    uint32_t next;       /* the first statement that is not yet passed */
    uint32_t loc;        /* the .loc in force */
    PieceLabels *labels; /* by piece */
    IndexVector tables;  /* the statements of jump tables, which are written after the code */
    Arena arena;
} FunctionWriter;

static void put_line(FunctionWriter *writer, const char *text)
{
    emit_indent(writer->emitter, writer->range.first);
    fprintf(writer->emitter->out, "%s%s", text, writer->emitter->newline);
}

static void put_label(FunctionWriter *writer, const char *name)
{
    fprintf(writer->emitter->out, "%s:%s", name, writer->emitter->newline);
}

static const Instruction *instruction_at(const FunctionWriter *writer, uint32_t index)
{
    return &writer->program->instructions.items[index];
}

/* A numeric label means another one from elsewhere, and some names need quotes. */
static bool is_plain_name(const char *name)
{
    const unsigned char *at = (const unsigned char *)name;
    while (isalnum(*at) || *at == '_' || *at == '.' || *at == '$' || *at > 127)
        at++;
    return !*at && *name && !isdigit((unsigned char)*name);
}

/* Returns the user's label for an instruction if it has a suitable one, and otherwise a new name. */
static const char *label_for(FunctionWriter *writer, const Instruction *old, bool *is_new)
{
    const Symbol *label =
        old ? program_label_at(writer->program, writer->function->section, old->address) : NULL;
    *is_new = !label || label->is_assigned || label->is_weak || !is_plain_name(label->name);
    return *is_new ? arena_printf(&writer->arena, OPTIMIZER_LABEL "%u", writer->emitter->next_label++)
                   : label->name;
}

static void name_start(FunctionWriter *writer, uint32_t piece)
{
    const Plan *plan = writer->plan;
    PieceLabels *labels = &writer->labels[piece];
    if (labels->start)
        return;
    labels->start = label_for(
        writer, piece < plan->region_count ? instruction_at(writer, plan->regions[piece].first) : NULL,
        &labels->is_start_new);
    uint32_t iterations = plan_piece(writer->plan, piece)->iterations;
    if (iterations > 1)
        labels->start = arena_printf(&writer->arena, "%s_x%u", labels->start, iterations);
}

static bool has_new_target(const FunctionWriter *writer, const Op *op)
{
    if (!opcode_is_branch(op->code.opcode) || op->piece == NO_INDEX)
        return false;
    const Plan *plan = writer->plan;
    return op->origin == NO_INDEX ||
           op->piece != plan->regions[flow_block_of(&plan->flow, op->origin)].target;
}

static void name_labels(FunctionWriter *writer, const Ops *words)
{
    const Plan *plan = writer->plan;
    for (const Op *op = words->items; op < words->items + words->count; op++) {
        if (has_new_target(writer, op))
            name_start(writer, op->piece);
        if (op->code.opcode->kind != KIND_HINT)
            continue;
        const Piece *piece = plan_piece(plan, op->piece);
        const Region *region = &plan->regions[piece->region];
        PieceLabels *labels = &writer->labels[op->piece];
        if (branch_of(piece)->piece != NO_INDEX)
            name_start(writer, branch_of(piece)->piece);
        bool keeps_place = piece->role == ROLE_REGION && region->count > 1;
        if (!labels->branch)
            labels->branch = label_for(writer, keeps_place ? region->last : NULL, &labels->is_branch_new);
    }
}

/* The word that a label names, or the last that a directive fills. */
static uint32_t word_of(const Statement *statement)
{
    return statement->address - (statement->kind == STATEMENT_LABEL ? 0 : 4);
}

static bool is_of_jump_table(const FunctionWriter *writer, const Statement *statement)
{
    if (statement->section != writer->function->section ||
        !program_table_word(writer->program, statement->section, word_of(statement)))
        return false;
    while (statement->kind == STATEMENT_LABEL)
        statement++;
    return statement->directive == DIRECTIVE_DATA;
}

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
            const Opcode *opcode =
                instruction_at(writer,
                               program_instruction_at(writer->program, writer->function, statement->address))
                    ->opcode;
            if (opcode_is_nop(opcode) || opcode->unit == UNIT_HBR)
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
        put_line(writer, "# pipelined: start the first iterations");
    if (piece->role == ROLE_KERNEL && before != ROLE_KERNEL)
        put_line(writer, arena_printf(&writer->arena, "# pipelined: each pass is %u iteration%s",
                                      piece->iterations, piece->iterations == 1 ? "" : "s"));
    if (piece->role == ROLE_EPILOGUE && before != ROLE_EPILOGUE && piece->ops.count)
        put_line(writer, "# pipelined: finish the iterations that are due");
}

/* The fields of a mark that give a loop's trips. Those that an option gave are left to that option. */
static const char *count_fields(FunctionWriter *writer, const LoopTiming *loop)
{
    bool is_given = loop->trips_basis == BASIS_GIVEN ||
                    (loop->trips_basis == BASIS_ASSUMED && writer->plan->options->timing->default_trips);
    double whole = 0, part = is_given ? 0 : modf(loop->passes, &whole);
    const char *fields = arena_printf(&writer->arena, "_n%.0f", whole);
    if (part > 0)
        fields = arena_printf(&writer->arena, "%s_f%.0f", fields, part * MARKED_CERTAINTY);
    if (whole > 0 && loop->trips_basis == BASIS_ASSUMED)
        fields = arena_printf(&writer->arena, "%s_a%d", fields, 1 + loop->trips_are_guessed);
    return fields;
}

static void put_mark(FunctionWriter *writer, const char *label, const char *fields)
{
    put_label(writer,
              arena_printf(&writer->arena, OPTIMIZER_MARK "%s%s", label + strlen(OPTIMIZER_LABEL), fields));
}

/* The label keeps the mark's number taken, should this output be optimized again. */
static void put_label_and_mark(FunctionWriter *writer, const char *fields)
{
    const char *label = arena_printf(&writer->arena, OPTIMIZER_LABEL "%u", writer->emitter->next_label++);
    put_label(writer, label);
    put_mark(writer, label, fields);
}

/* Tells later readings what the kernel stands for; program.h has the form. */
static void put_kernel_mark(FunctionWriter *writer, const Piece *kernel, const char *label)
{
    const Plan *plan = writer->plan;
    put_mark(writer, label,
             arena_printf(&writer->arena, "_p%u%s%s", kernel->start - plan_piece(plan, kernel->region)->start,
                          count_fields(writer, plan->regions[kernel->region].loop),
                          plan->options->run ? "_r1" : ""));
}

/* A loop that is not pipelined gets its count only if a later reading would not find that by itself. */
static void put_loop_mark(FunctionWriter *writer, uint32_t index)
{
    const Plan *plan = writer->plan;
    const Region *region = &plan->regions[index];
    const LoopTiming *loop = region->loop;
    if (writer->emitter->spacing == SPACING_DRAFT || !region->is_header || loop->mark || loop->is_fallback ||
        plan_loop_start(plan, index) != index)
        return;
    put_label_and_mark(writer, arena_printf(&writer->arena, "_l1%s%s",
                                            plan->marks_ways ? count_fields(writer, loop) : "",
                                            plan->options->run ? "_r1" : ""));
}

static void put_way_mark(FunctionWriter *writer, const Op *branch)
{
    const char *fields = branch->taken ? "_t1" : "_t0";
    if (branch->has_probability)
        fields = arena_printf(&writer->arena, "%s_w%.0f", fields, branch->probability * MARKED_CERTAINTY);
    put_label_and_mark(writer, arena_printf(&writer->arena, "%s%s", fields,
                                            branch->code.flags & INSTRUCTION_TESTS_OVERLAP ? "_o1" : ""));
}

/* A test for overlap is marked when it is made, and keeps that mark. */
static bool needs_way_mark(const Plan *plan, const Piece *piece, const Op *op)
{
    if (op->code.flags & INSTRUCTION_TESTS_OVERLAP)
        return op->origin == NO_INDEX;
    return plan->marks_ways && piece->role == ROLE_REGION && op->code.opcode->kind == KIND_COND;
}

static void put_region(FunctionWriter *writer, uint32_t index, const Ops *words)
{
    const Plan *plan = writer->plan;
    const Region *region = &plan->regions[index];
    uint32_t address = instruction_at(writer, region->first)->address, last = region->last->address;
    pass_until(writer, address);
    find_changing_symbols(writer, last);
    put_loop_mark(writer, index);
    Role before = ROLE_REGION;
    FOR_EACH_PIECE (id, plan, ((Window){index, index + 1, index})) {
        const Piece *piece = plan_piece(plan, id);
        const PieceLabels *labels = &writer->labels[id];
        put_title(writer, piece, before);
        if (piece->role == ROLE_KERNEL && before != ROLE_KERNEL)
            put_kernel_mark(writer, piece, labels->start);
        before = piece->role;
        if (labels->is_start_new)
            put_label(writer, labels->start);
        for (const Op *op = words->items + piece->start; op < words->items + piece->end; op++) {
            bool is_branch = ends_region(&op->code);
            if (address < last || (is_branch && piece->role == ROLE_REGION))
                pass_until(writer, is_branch && piece->role == ROLE_REGION ? last : address);
            if (is_branch && labels->is_branch_new)
                put_label(writer, labels->branch);
            if (needs_way_mark(plan, piece, op))
                put_way_mark(writer, op);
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
            put_line(writer, arena_printf(&writer->arena, ".balign\t%u,,1\t# keeps the section's alignment",
                                          writer->program->sections.items[section].alignment));
            emitted->repeats_alignment = true;
        }
    }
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
                put_line(writer, arena_printf(&writer->arena, ".space\t%u", padding));
            for (old_end = start; program_table_word(writer->program, statement->section, old_end);)
                old_end += 4;
            address += padding + old_end - start;
        }
        emit_statement(writer->emitter, writer->tables.items[i]);
    }
    return address;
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

static void keep_following(FunctionWriter *writer, const Ops *words)
{
    uint32_t old_end = writer->statements[writer->range.last].address + 4;
    bool runs_on = !words->count || !opcode_ends_flow(words->items[words->count - 1].code.opcode);
    uint32_t *shift = &writer->emitter->sections[writer->function->section].shift;
    *shift = put_tables(writer, writer->address + 4 * words->count) - old_end;
    uint32_t padding = -*shift % unit_of_shift(writer, old_end, runs_on);
    *shift += padding;
    if (padding && !runs_on)
        put_line(writer,
                 arena_printf(&writer->arena, ".space\t%u\t# keeps the alignment of what follows", padding));
    for (; padding && runs_on; padding -= 4)
        put_line(writer, padding % 8 ? "lnop" : "nop");
}

/* Nops before the last word make a draft as long as the original, but for whole lines. */
static void pad_draft(FunctionWriter *writer, Ops *words)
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

void emit_function(Emitter *emitter, Plan *plan, StatementRange range)
{
    const Function *function = plan->function;
    FunctionWriter writer = {.emitter = emitter,
                             .program = emitter->index->program,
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
    keep_following(&writer, &words);
    free(words.items);
    free(writer.labels);
    free(writer.tables.items);
    arena_free(&writer.arena);
}
