/* The order of the passes: the rounds, then all blocks, then loops and hints from the hottest region down, so
 * that the hottest branch gets the best place for its hint. */
#include "optimize/passes.h"

#include <math.h>
#include <stdlib.h>

#include "optimize/block/invariants.h"
#include "optimize/block/order.h"
#include "optimize/block/regions.h"
#include "optimize/block/stretch.h"
#include "optimize/branches/branches.h"
#include "optimize/check/paths.h"
#include "optimize/hints/hints.h"
#include "optimize/memory/redundancy.h"
#include "optimize/memory/saves.h"
#include "optimize/memory/versioning.h"
#include "optimize/modulo/loop.h"

Draft *transform(Original *input, const bool *skips_rounds)
{
    static const Round rounds[] = {
        {"repeated work dropped", drop_redundancy, check_paths},
        {"registers saved on the stack", save_registers_for_branches, check_paths},
        {"branches made selects", make_selects, check_paths},
        {"exits of a loop merged", merge_exits, check_paths},
        {"likely paths straightened", straighten_paths, check_paths},
        {"a loop rotated", rotate_loops, check_paths},
        {"work moved above branches", hoist_work, check_paths},
        {"invariant work moved out", move_invariants, check_paths},
        {"registers saved on the stack", save_registers, check_paths},
        {"pointers tested for overlap", version_loops, check_paths},
    };
    /* A round moves code across blocks, so it could not keep to a stretch. */
    return input->options->stretch.end ? NULL : run_rounds(input, rounds, COUNT_OF(rounds), skips_rounds);
}

void improve_plan(Plan *plan, uint32_t *loops_tried, void (*advance)(void *context, uint32_t instructions),
                  void *context)
{
    const Body *body = &plan->body;
    schedule_regions(plan);
    restore_hints(plan);

    int32_t *coldness = alloc_zeroed(body->count, sizeof *coldness);
    for (uint32_t i = 0; i < body->count; i++)
        coldness[i] = -ilogb(body->regions[i].weight);
    uint32_t *order = order_by(coldness, body->count);
    for (uint32_t i = 0; i < body->count; i++) {
        if (!is_within_stretch(plan, order[i]))
            continue;
        improve_hint(plan, window_around(plan, order[i]), order[i]);
        pipeline_loop(plan, order[i], loops_tried);
        advance(context, body->regions[order[i]].count);
    }
    free(order);
    free(coldness);
}
