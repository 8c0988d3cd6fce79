/* Writes one plan. Labels and directives stay at their positions in their region; comments and .loc lines go
 * with their instructions. */
#include <ctype.h>
#include <stdlib.h>

#include "optimize/emit/emit.h"
#include "optimize/plan/layout.h"

typedef struct {
    const char *start, *branch;
    bool is_start_new, is_branch_new;
} Labels;

typedef struct {
    Emitter *emitter;
    const Script *script;
    Plan *plan;
    const Function *function;
    Extent extent;
    uint32_t next; /* the first statement that is not yet passed */
    uint32_t loc;  /* the .loc in force */
    Slice indent;
    Wording wording;
    Labels *labels; /* by piece */
    Arena arena;
} Writer;

static void put_line(Writer *writer, const char *text)
{
    emit_slice(writer->emitter, writer->indent);
    fprintf(writer->emitter->out, "%s%s", text, writer->emitter->newline);
}

static void put_label(Writer *writer, const char *name)
{
    fprintf(writer->emitter->out, "%s:%s", name, writer->emitter->newline);
}

static const Instruction *instruction_at(const Writer *writer, uint32_t index)
{
    return &writer->script->program->instructions.items[index];
}

/* The user's label for an instruction, if it can be named from anywhere; else a new one. */
static const char *label_for(Writer *writer, const Instruction *old, bool *is_new)
{
    const Symbol *label =
        old ? program_label_at(writer->script->program, writer->function->section, old->address) : NULL;
    Slice name = label ? (Slice){label->name, strlen(label->name)} : (Slice){"", 0};
    *is_new = !label || isdigit((unsigned char)label->name[0]) || !slice_is(next_word(&name), label->name);
    return *is_new ? emit_new_label(writer->emitter, &writer->arena) : label->name;
}

static void name_start(Writer *writer, uint32_t piece)
{
    const Body *body = &writer->plan->body;
    Labels *labels = &writer->labels[piece];
    if (labels->start)
        return;
    labels->start =
        label_for(writer, piece < body->count ? instruction_at(writer, body->regions[piece].first) : NULL,
                  &labels->is_start_new);
    uint32_t iterations = writer->plan->pieces.items[piece].iterations;
    if (iterations > 1)
        labels->start = arena_printf(&writer->arena, "%s_x%u", labels->start, iterations);
}

static bool has_new_target(const Writer *writer, const Op *op)
{
    if (!opcode_is_branch(op->code.opcode) || op->piece == NO_INDEX)
        return false;
    const Body *body = &writer->plan->body;
    return op->origin == NO_INDEX ||
           op->piece != body->regions[body->region_of[op->origin - writer->function->first]].target;
}

static void name_labels(Writer *writer, const Ops *words)
{
    const Plan *plan = writer->plan;
    for (const Op *op = words->items; op < words->items + words->count; op++) {
        if (has_new_target(writer, op))
            name_start(writer, op->piece);
        if (op->code.opcode->kind != KIND_HINT)
            continue;
        const Piece *piece = &plan->pieces.items[op->piece];
        const Region *region = &plan->body.regions[piece->region];
        Labels *labels = &writer->labels[op->piece];
        if (branch_of(piece)->piece != NO_INDEX)
            name_start(writer, branch_of(piece)->piece);
        bool keeps_place = piece->role == ROLE_REGION && region->count > 1;
        if (!labels->branch)
            labels->branch = label_for(writer, keeps_place ? region_last(&plan->body, region) : NULL,
                                       &labels->is_branch_new);
    }
}

/* A view number belongs to one place, so only the original line may define it. */
static Slice without_view(const Statement *loc)
{
    Slice rest = text_of(loc), word = next_word(&rest);
    while (word.length && !slice_is(word, "view"))
        word = next_word(&rest);
    return (Slice){loc->text, (size_t)(word.at - loc->text)};
}

static bool numbers_file(const Statement *statement)
{
    Slice rest = text_of(statement);
    next_word(&rest);
    return statement_is(statement, ".file") && isdigit((unsigned char)rest.at[strspn(rest.at, " \t")]);
}

/* Writes the statements up to an address, other than instructions. */
static void pass_until(Writer *writer, uint32_t address)
{
    for (; writer->next <= writer->extent.last; writer->next++) {
        const Statement *statement = &writer->script->statements[writer->next];
        bool is_here = statement->section == writer->function->section,
             is_loc = statement_is(statement, ".loc");
        if (is_here && statement->address > address)
            return;
        if (statement->kind == STATEMENT_INSTRUCTION) {
            if (statement_is(statement, "nop lnop hbr*"))
                emit_lead(writer->emitter, writer->next);
        } else if (numbers_file(statement) || (is_here && statement_is(statement, ALIGNMENTS)) ||
                   (is_loc && without_view(statement).length == statement->length)) {
            emit_lead(writer->emitter, writer->next);
        } else {
            emit_statement(writer->emitter, writer->next);
            writer->loc = is_loc ? writer->next : writer->loc;
        }
    }
}

static void put_loc(Writer *writer, uint32_t loc)
{
    if (loc == NO_INDEX || loc == writer->loc)
        return;
    Slice text = without_view(&writer->script->statements[loc]);
    const Statement *last = writer->loc == NO_INDEX ? NULL : &writer->script->statements[writer->loc];
    writer->loc = loc;
    if (last && last->length == text.length && !memcmp(last->text, text.at, text.length))
        return;
    emit_slice(writer->emitter, script_indent(writer->script, loc));
    emit_slice(writer->emitter, text);
    fputs(writer->emitter->newline, writer->emitter->out);
}

static void put_copy(Writer *writer, const Op *op)
{
    uint32_t statement = writer->script->statement_of[op->origin];
    emit_lead(writer->emitter, statement);
    put_loc(writer, writer->script->loc_of[op->origin]);
    emit_slice(writer->emitter, script_indent(writer->script, statement));
    write_instruction(writer->emitter->out, &writer->wording, op,
                      has_new_target(writer, op) ? writer->labels[op->piece].start : NULL);
    emit_slice(writer->emitter, script_trail(writer->script, statement));
}

static void put_made(Writer *writer, const Op *op)
{
    FILE *out = writer->emitter->out;
    const Instruction *code = &op->code;
    emit_slice(writer->emitter, writer->indent);
    fputs(code->opcode->mnemonic, out);
    if (code->writes != NO_REGISTER)
        fprintf(out, "\t$%u,$%u,0", code->writes, code->reads[0]);
    if (code->opcode->kind == KIND_JUMP)
        fprintf(out, "\t%s", writer->labels[op->piece].start);
    if (code->opcode->kind != KIND_HINT)
        return;
    const Op *branch = branch_of(&writer->plan->pieces.items[op->piece]);
    fprintf(out, "\t%s,", writer->labels[op->piece].branch);
    if (code->reads[0] != NO_REGISTER)
        fprintf(out, code->reads[0] == LINK_REGISTER ? "$lr" : "$%u", code->reads[0]);
    else if (branch->piece != NO_INDEX)
        fputs(writer->labels[branch->piece].start, out);
    else
        write_last_operand(out, &writer->wording, branch);
}

static void find_unsettled(Writer *writer, uint32_t last_address)
{
    writer->wording.unsettled.count = 0;
    for (uint32_t i = writer->next; i <= writer->extent.last; i++) {
        const Statement *statement = &writer->script->statements[i];
        if (statement->section == writer->function->section && statement->address > last_address)
            return;
        Slice name = statement_assigns(statement);
        if (name.length)
            VECTOR_PUSH(writer->wording.unsettled, name);
    }
}

static void put_title(Writer *writer, const Piece *piece, Role before)
{
    if (piece->role == ROLE_PROLOGUE && before != ROLE_PROLOGUE && piece->ops.count)
        put_line(writer, "# pipelined: start the first iterations");
    if (piece->role == ROLE_KERNEL && before != ROLE_KERNEL)
        put_line(writer, arena_printf(&writer->arena, "# pipelined: each pass is %u iteration%s",
                                      piece->iterations, piece->iterations == 1 ? "" : "s"));
    if (piece->role == ROLE_EPILOGUE && before != ROLE_EPILOGUE && piece->ops.count)
        put_line(writer, "# pipelined: finish the iterations that are due");
}

/* Tells later readings what the kernel stands for; program.h has the form. */
static void put_kernel_mark(Writer *writer, const Piece *kernel, const char *label)
{
    const Piece *prologue = &writer->plan->pieces.items[kernel->region];
    put_label(writer,
              arena_printf(&writer->arena, KERNEL_MARK "%s_p%u_n%llu", label + strlen(OPTIMIZER_LABEL),
                           kernel->start - prologue->start, (unsigned long long)prologue->derived_trips));
}

static void put_region(Writer *writer, uint32_t index, const Ops *words)
{
    const Plan *plan = writer->plan;
    const Region *region = &plan->body.regions[index];
    uint32_t address = instruction_at(writer, region->first)->address,
             last = region_last(&plan->body, region)->address;
    pass_until(writer, address);
    find_unsettled(writer, last);
    Role before = ROLE_REGION;
    FOR_EACH_PIECE (id, plan, ((Window){index, index + 1, index})) {
        const Piece *piece = &plan->pieces.items[id];
        const Labels *labels = &writer->labels[id];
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
            (op->origin == NO_INDEX ? put_made : put_copy)(writer, op);
            fputs(writer->emitter->newline, writer->emitter->out);
            address += op->origin == NO_INDEX ? 0 : 4;
        }
    }
    pass_until(writer, last);
}

/* Pairs hold only if the linker keeps the code at a multiple of 8. */
static void put_heading(Writer *writer)
{
    const Statement *statements = writer->script->statements;
    bool is_aligned = writer->script->program->sections.items[writer->function->section].alignment >= 8;
    for (uint32_t i = writer->extent.first; i <= writer->extent.last; i++) {
        is_aligned &= !statement_is(&statements[i], ALIGNMENTS);
        if (numbers_file(&statements[i]))
            emit_statement(writer->emitter, i);
    }
    if (!is_aligned && writer->function->address % 8 == 0)
        put_line(writer, ".balign\t8");
}

/* Pads so that the code and data that follow move by a whole number of lines or of their alignment. */
static void keep_following(Writer *writer, const Ops *words)
{
    const Section *section = &writer->script->program->sections.items[writer->function->section];
    uint32_t old_end = writer->script->statements[writer->extent.last].address + 4;
    if (old_end == section->size)
        return;
    bool runs_on = !opcode_ends_flow(words->items[words->count - 1].code.opcode);
    uint32_t least = writer->emitter->has_data[writer->function->section] ? 16 : 8;
    uint32_t unit = MAXIMUM(section->alignment, writer->emitter->is_tight || runs_on ? least : LINE_BYTES);
    uint32_t *shift = &writer->emitter->shifts[writer->function->section];
    *shift += 4 * words->count - (old_end - writer->function->address);
    uint32_t padding = -*shift % unit;
    *shift += padding;
    if (padding && !runs_on)
        put_line(writer,
                 arena_printf(&writer->arena, ".space\t%u\t# keeps the alignment of what follows", padding));
    for (; padding && runs_on; padding -= 4)
        put_line(writer, padding % 8 ? "lnop" : "nop");
}

void emit_function(Emitter *emitter, Plan *plan, Extent extent)
{
    const Function *function = plan->body.function;
    Writer writer = {.emitter = emitter,
                     .script = emitter->script,
                     .plan = plan,
                     .function = function,
                     .extent = extent,
                     .next = extent.first,
                     .loc = emitter->script->loc_of[function->first],
                     .indent = script_indent(emitter->script, extent.first),
                     .wording = {emitter->script, function->section, {0}},
                     .labels = alloc_zeroed(plan->pieces.count, sizeof(Labels))};
    Ops words = lay_out(plan, whole_of(plan), function->address + emitter->shifts[function->section]);
    name_labels(&writer, &words);
    emit_lead(emitter, extent.first);
    put_heading(&writer);
    for (uint32_t i = 0; i < plan->body.count; i++)
        put_region(&writer, i, &words);
    keep_following(&writer, &words);
    free(words.items);
    free(writer.labels);
    free(writer.wording.unsettled.items);
    arena_free(&writer.arena);
}
