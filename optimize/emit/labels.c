/* Chooses the labels that new branches and hints name. */
#include <ctype.h>

#include "optimize/emit/function.h"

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
    labels->start =
        label_for(writer, piece < plan->region_count ? &plan->code[plan->regions[piece].first] : NULL,
                  &labels->is_start_new);
    uint32_t iterations = plan_piece(writer->plan, piece)->iterations;
    if (iterations > 1)
        labels->start = arena_printf(&writer->arena, "%s_x%u", labels->start, iterations);
}

bool has_new_target(const FunctionWriter *writer, const Op *op)
{
    if (!opcode_is_branch(op->code.opcode) || op->piece == NO_INDEX)
        return false;
    const Plan *plan = writer->plan;
    return op->origin == NO_INDEX ||
           op->piece != plan->regions[flow_block_of(&plan->flow, op->origin)].target;
}

void name_labels(FunctionWriter *writer, const Ops *words)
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
