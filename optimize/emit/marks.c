/* Marks are local symbols that tell a later reading of the output how its loops and branches were timed.
 * program.h has their form. */
#include <math.h>

#include "optimize/emit/function.h"

/* The label keeps the mark's number taken, should this output be optimized again. */
static void begin_mark(Emitter *emitter)
{
    uint32_t number = emitter->next_label++;
    fprintf(emitter->out, OPTIMIZER_LABEL "%u:%s" OPTIMIZER_MARK "%u", number, emitter->newline, number);
}

/* Trips that an option gave are left to that option. */
static void put_trips(FILE *out, const Plan *plan, const LoopTiming *loop)
{
    bool is_given = loop->trips_basis == BASIS_GIVEN ||
                    (loop->trips_basis == BASIS_ASSUMED && plan->options->timing->default_trips);
    double whole = 0, part = is_given ? 0 : modf(loop->passes, &whole);
    fprintf(out, "_n%.0f", whole);
    if (part > 0)
        fprintf(out, "_f%.0f", part * MARKED_CERTAINTY);
    if (whole > 0 && loop->trips_basis == BASIS_ASSUMED)
        fprintf(out, "_a%d", 1 + loop->trips_are_guessed);
}

/* It shares its number with the kernel's label. */
void mark_kernel(FunctionWriter *writer, uint32_t piece)
{
    const Plan *plan = writer->plan;
    const Piece *kernel = plan_piece(plan, piece);
    FILE *out = writer->emitter->out;
    fprintf(out, OPTIMIZER_MARK "%s_p%u", writer->labels[piece].start + strlen(OPTIMIZER_LABEL),
            kernel->start - plan_piece(plan, kernel->region)->start);
    put_trips(out, plan, plan->regions[kernel->region].loop);
    fprintf(out, "%s:%s", plan->options->run ? "_r1" : "", writer->emitter->newline);
}

/* A loop that is not pipelined gets its count only if a later reading would not find that by itself. */
void mark_loop(FunctionWriter *writer, uint32_t region)
{
    const Plan *plan = writer->plan;
    const LoopTiming *loop = plan->regions[region].loop;
    Emitter *emitter = writer->emitter;
    if (emitter->spacing == SPACING_DRAFT || !plan->regions[region].is_header || loop->mark ||
        loop->is_fallback || plan_loop_start(plan, region) != region)
        return;
    begin_mark(emitter);
    fputs("_l1", emitter->out);
    if (plan->marks_ways)
        put_trips(emitter->out, plan, loop);
    fprintf(emitter->out, "%s:%s", plan->options->run ? "_r1" : "", emitter->newline);
}

/* A test for overlap is marked when it is made, and keeps that mark. */
void mark_branch(FunctionWriter *writer, const Piece *piece, const Op *op)
{
    Emitter *emitter = writer->emitter;
    bool tests_overlap = op->code.flags & INSTRUCTION_TESTS_OVERLAP;
    bool needs_way =
        writer->plan->marks_ways && piece->role == ROLE_REGION && op->code.opcode->kind == KIND_COND;
    if (tests_overlap ? op->origin != NO_INDEX : !needs_way)
        return;
    begin_mark(emitter);
    fprintf(emitter->out, "_t%d", op->taken);
    if (op->has_probability)
        fprintf(emitter->out, "_w%.0f", op->probability * MARKED_CERTAINTY);
    fprintf(emitter->out, "%s:%s", tests_overlap ? "_o1" : "", emitter->newline);
}
