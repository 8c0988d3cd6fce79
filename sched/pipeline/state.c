/* Sets up and compares the pipeline's states, for callers that time a piece of code by itself. */
#include "pipeline.h"

void pipeline_enter_section(Pipeline *pipeline, int32_t section)
{
    if (section != pipeline->section)
        pipeline->pair_open = false;
    pipeline->section = section;
}

void pipeline_shift_code(Pipeline *pipeline, uint32_t bytes)
{
    pipeline->shift = bytes;
}

void pipeline_assume_hint(Pipeline *pipeline, uint32_t id, uint32_t branch, Immediate target)
{
    pipeline->active = (Hint){.id = id, .branch = branch, .target = target};
}

void pipeline_assume_latency(Pipeline *pipeline, unsigned reg, int32_t cycles)
{
    pipeline->ready[reg] = pipeline->cycle + cycles;
}

int32_t pipeline_latency_left(const Pipeline *pipeline, unsigned reg)
{
    return (int32_t)MAXIMUM(pipeline->ready[reg] - pipeline->cycle, 0);
}

/* How far a cycle lies ahead of the state's own. All that lie more than `memory` behind count as one, since
 * no rule can tell them apart. */
static int64_t ahead(const Pipeline *pipeline, int64_t cycle, int64_t memory)
{
    return MAXIMUM(cycle - pipeline->cycle, -memory - 1);
}

static bool same_issue(const Pipeline *a, const Pipeline *b)
{
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        if (ahead(a, a->ready[r], 0) != ahead(b, b->ready[r], 0))
            return false;
    return a->pair_open == b->pair_open && (!a->pair_open || a->last_is_nop == b->last_is_nop) &&
           ahead(a, a->fp6_barred, 0) == ahead(b, b->fp6_barred, 0);
}

static bool same_hints(const Pipeline *a, const Pipeline *b)
{
    if (a->active.id != b->active.id || a->pending_count != b->pending_count)
        return false;
    for (size_t i = 0; i < a->pending_count; i++)
        if (a->pending[i].id != b->pending[i].id ||
            a->pending[i].serves_from - a->issued != b->pending[i].serves_from - b->issued)
            return false;
    int64_t stall = ahead(a, a->stall_until, 0);
    return stall == ahead(b, b->stall_until, 0) && (stall < 0 || a->stall_address == b->stall_address);
}

static bool same_fetch(const Pipeline *a, const Pipeline *b)
{
    if (a->redirected || b->redirected)
        return a->redirected == b->redirected;
    return a->next_address == b->next_address && a->missing_lines == b->missing_lines &&
           ahead(a, a->request_until, 0) == ahead(b, b->request_until, 0) &&
           ahead(a, a->port_taken_until, 1) == ahead(b, b->port_taken_until, 1);
}

static bool same_channels(const Pipeline *a, const Pipeline *b)
{
    const int64_t memory = CHANNEL_WINDOW + 1; /* the second of a pair issues before the state's cycle */
    for (size_t i = 0; i < CHANNEL_WINDOW; i++) {
        int64_t when = ahead(a, a->accesses[i].cycle, memory);
        if (when != ahead(b, b->accesses[i].cycle, memory) ||
            (when >= -memory && a->accesses[i].channel != b->accesses[i].channel))
            return false;
    }
    return true;
}

bool pipeline_equivalent(const Pipeline *a, const Pipeline *b)
{
    return same_hints(a, b) && same_fetch(a, b) && same_channels(a, b) && same_issue(a, b);
}
