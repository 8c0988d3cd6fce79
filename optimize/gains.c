/* The table of what was gained, and the notes on what its figures assume. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "optimize/growth.h"
#include "optimize/modulo/loop.h"

static const char *join(Arena *arena, const char *first, const char *second)
{
    if (!first || !second)
        return first || second ? arena_printf(arena, "%s", first ? first : second) : NULL;
    return arena_printf(arena, "%s; %s", first, second);
}

static const char *block_remark(Arena *arena, const Plan *plan)
{
    uint32_t proved = 0, wanted = 0, count = 0;
    for (uint32_t i = 0; i < plan->region_count; i++) {
        if (plan_piece(plan, i)->role != ROLE_REGION)
            continue;
        count++;
        proved += plan->notes[i].is_proved;
        wanted = MAXIMUM(wanted, plan->notes[i].registers_wanted);
    }
    const char *order = proved < count
                            ? arena_printf(arena, "%u of %u blocks in a proved best order", proved, count)
                            : "every block in a proved best order";
    return join(arena, order, wanted ? "more scratch registers would shorten a block" : NULL);
}

static bool is_partly_timed(const Original *original, uint32_t function)
{
    return original->timing.estimate.functions[function].lower & (LOWER_CAPPED | LOWER_NOT_ANALYSED);
}

static OptimizeRow function_row(Arena *arena, const Original *original, const Version *version,
                                uint32_t index)
{
    const Timing *input = &original->input->timing;
    const FunctionTiming *old = &input->functions[index], *new = &version->timing.functions[index];
    const Plan *plan = &original->plans[index];
    OptimizeRow row = {.name = input->program->functions.items[index].display_name,
                       .unit = old->loop_count ? "call" : "pass",
                       .before = old->loop_count ? input->estimate.functions[index].self
                                                 : (double)old->totals.cycles,
                       .after = old->loop_count ? version->timing.estimate.functions[index].self
                                                : (double)new->totals.cycles};
    if (plan->region_count == 1 && !old->loop_count)
        row.bound = plan->notes[0].bound;
    const char *reason = original->reasons[index];
    if (!version->plans[index] && reason)
        row.remark = arena_printf(arena, "left alone: %s", reason);
    if (row.after == row.bound)
        row.remark = join(arena, row.remark, "proved the best possible");
    else if (version->plans[index])
        row.remark = block_remark(arena, plan);
    row.remark = join(arena, original->rounds[index].remark, row.remark);
    const char *fault = original->input->rounds[index].fault;
    if (fault)
        row.remark =
            join(arena, row.remark, arena_printf(arena, "the checker could not prove one step (%s)", fault));
    if (old->loop_count && is_partly_timed(original, index))
        row.remark = join(arena, row.remark, "lower estimates, as part of it could not be counted");
    return row;
}

/* An outer loop's share of its function's estimate, for each of its iterations. */
static double with_inner_loops(const Original *original, const Timing *timing, uint32_t loop,
                               uint32_t old_loop)
{
    double runs = original->timing.estimate.loops[old_loop].iterations;
    return runs > 0 ? timing->estimate.loops[loop].cost.cycles / runs
                    : timing->loops.items[loop].steady.cycles;
}

/* For a loop above its bound that no option would help: where the cycles of the result go. */
static const char *what_is_left(Arena *arena, const Version *version, uint32_t index)
{
    const Schedule *steady = &version->timing.loops.items[version->loop_of[index]].steady;
    const double *causes = steady->causes.cycles;
    double iterations = version->iterations[index], hints = 0;
    double lost = causes[CAUSE_HINT_WAIT] + causes[CAUSE_FETCH] + causes[CAUSE_BRANCH_MISS];
    for (uint32_t i = 0; i < steady->path.instruction_count; i++)
        hints += version->program.instructions.items[steady->instructions[i]].opcode->unit == UNIT_HBR;
    const char *text = "the search found no better schedule";
    if (lost > 0)
        text = arena_printf(arena, "%s; branches and fetch lose %.3g", text, lost / iterations);
    if (hints > 0)
        text = arena_printf(arena, "%s; hints and hbrp take %.3g in the odd pipe", text, hints / iterations);
    return text;
}

static bool is_pipelined(const Version *version, const LoopTiming *loop)
{
    const Plan *plan = version->plans[loop->function];
    return plan && plan_piece(plan, flow_block_of(&plan->flow, loop->header))->role == ROLE_PROLOGUE;
}

static OptimizeRow loop_row(Arena *arena, const Original *original, const Version *version,
                            uint32_t input_loop)
{
    const Original *input = original->input;
    uint32_t index = original_loop_of(original, input_loop);
    const LoopTiming *old = &input->timing.loops.items[input_loop],
                     *drafted = &original->timing.loops.items[index];
    OptimizeRow row = {
        .name = arena_printf(arena, "%s", old->name), .depth = old->depth, .unit = "iteration"};
    if (old->has_inner_loops) {
        row.before = with_inner_loops(input, &input->timing, input_loop, input_loop);
        row.after = with_inner_loops(input, &version->timing, version->loop_of[index], input_loop);
        row.remark = "estimated, with its inner loops";
        return row;
    }
    row.before = old->steady.cycles;
    row.after = version_loop_cycles(version, index);
    row.bound = loop_bound(original->program, drafted);
    const Plan *plan = &original->plans[old->function];
    uint32_t region = plan->pieces.count ? flow_block_of(&plan->flow, drafted->header) : NO_INDEX;
    if (is_pipelined(version, drafted))
        row.remark = version->iterations[index] == 1
                         ? "pipelined"
                         : arena_printf(arena, "pipelined, unrolled %u times", version->iterations[index]);
    if (row.after == row.bound)
        row.remark = join(arena, row.remark, "at its bound");
    else if (region != NO_INDEX && plan->notes[region].held_back)
        row.remark = join(arena, row.remark, plan->notes[region].held_back);
    else if (region != NO_INDEX && version->plans[old->function])
        row.remark = join(arena, row.remark, what_is_left(arena, version, index));
    uint32_t fallback = version->timing.loops.items[version->loop_of[index]].fallback;
    if (fallback != NO_INDEX)
        row.remark = join(arena, row.remark,
                          arena_printf(arena, "%.4g if its pointers overlap",
                                       version->timing.loops.items[fallback].steady.cycles));
    return row;
}

/* Of a function with a loop that more registers would help. A compiler's copy, such as f.constprop.0, has
 * no types even with -g. */
static bool lacks_result_types(const Original *original)
{
    for (uint32_t f = 0; original->options->abi && f < original->program->functions.count; f++) {
        const Plan *plan = &original->plans[f];
        for (uint32_t i = 0; i < plan->region_count && !plan->function->signature; i++)
            if (plan->notes[i].wants_registers && !strchr(plan->function->name, '.'))
                return true;
    }
    return false;
}

static void add_notes(Optimized *result, const Original *original, const Version *version)
{
    bool is_assumed = false, has_kernel = false;
    const Original *input = original->input;
    for (uint32_t l = 0; l < input->timing.loops.count; l++)
        is_assumed |= input->plain.loops.items[l].trips_basis == BASIS_ASSUMED;
    for (uint32_t l = 0; l < original->timing.loops.count; l++)
        has_kernel |= is_pipelined(version, &original->timing.loops.items[l]);
    Arena *arena = &result->arena;
    VECTOR_PUSH(result->notes, "Cycles are by the model, on the same paths before and after. Callees and "
                               "waits on channels are not counted.");
    if (input->options->run)
        VECTOR_PUSH(result->notes, "Trips and the branches' ways are those of the run.");
    else if (is_assumed)
        VECTOR_PUSH(result->notes, arena_printf(arena,
                                                "A loop whose count is not known is assumed to run %llu "
                                                "times, or as its code suggests; --trips gives a count.",
                                                (unsigned long long)original->timing.default_trips));
    if (lacks_result_types(original))
        VECTOR_PUSH(result->notes, "Without -g any of $3 to $74 may hold a function's result, and keeps its "
                                   "value. -g would free them.");
    bool has_fallback = false;
    for (uint32_t l = 0; l < version->timing.loops.count; l++)
        has_fallback |= version->timing.loops.items[l].is_fallback;
    if (has_fallback)
        VECTOR_PUSH(result->notes, "The pointers that are tested before a loop are assumed not to overlap.");
    if (has_kernel)
        VECTOR_PUSH(result->notes, "A pipelined loop can be slower for very few trips. It calculates ahead "
                                   "of its exit, which can set sticky floating-point flags.");
    unsigned long long before = code_size(input->program), after = code_size(&version->program);
    if (before != after)
        VECTOR_PUSH(result->notes,
                    arena_printf(arena, "The code was %llu bytes and is %llu.", before, after));
    result->size_before = before + data_size(original->program);
    result->size_after = after + data_size(&version->program);
}

void fill_rows(Optimized *result, const Original *original, const Version *version)
{
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        if (!function_is_selected(&original->program->functions.items[f], original->options->timing))
            continue;
        VECTOR_PUSH(result->rows, function_row(&result->arena, original, version, f));
        const Timing *input = &original->input->timing;
        const FunctionTiming *timed = &input->functions[f];
        for (uint32_t l = timed->first_loop; l < timed->first_loop + timed->loop_count; l++) {
            uint32_t drafted = original_loop_of(original, l);
            if (!input->loops.items[l].problem && drafted != NO_INDEX &&
                version->loop_of[drafted] != NO_INDEX &&
                !(input->loops.items[l].has_inner_loops && is_partly_timed(original, f)))
                VECTOR_PUSH(result->rows, loop_row(&result->arena, original, version, l));
        }
    }
    add_notes(result, original, version);
}

void optimized_free(Optimized *result)
{
    free(result->rows.items);
    free(result->warnings.items);
    free((void *)result->notes.items);
    arena_free(&result->arena);
}
