/* Tells accesses apart: by their offsets if they have one base, and otherwise by their provenance. */
#include "alias.h"

#include "tracked_run.h"

void describe_accesses(const Aliases *aliases, CodeRun run, MemoryAccess *accesses)
{
    TrackedRun tracked;
    track_run(&tracked, aliases, run);
    for (uint32_t i = 0; i < run.count; i++) {
        if (!instruction_accesses_memory(&run.code[i]))
            continue;
        MemoryAccess *access = &accesses[i];
        *access = (MemoryAccess){tracker_address(&tracked.tracker, tracked.start + i),
                                 .is_store = run.code[i].opcode->kind == KIND_STORE};
        Induction induction = {0};
        access->has_step = run.is_loop && tracker_induction(&tracked.tracker, 0, access->address, &induction);
        access->step = induction.step;
        if (aliases && run.origins[i] != NO_INDEX)
            access->provenance = aliases->provenance[run.origins[i] - aliases->flow->function->first];
    }
    tracked_run_free(&tracked);
}

/* restrict keeps bytes apart, not quadwords. A merge loads a quadword and stores it back with its neighbours'
 * bytes, so no other store may pass either half of it. A plain load may: the bytes that it needs are the same
 * before and after. The stack shares no quadword with another root. */
static bool restrict_separates(const MemoryAccess *first, const MemoryAccess *second)
{
    Provenance a = first->provenance, b = second->provenance;
    if (!a.points_to || !b.points_to || (a.points_to & b.depends_on) || (b.points_to & a.depends_on))
        return false;
    return a.is_stack || b.is_stack ||
           !((first->is_store && b.may_be_merged) || (second->is_store && a.may_be_merged));
}

static bool are_separate(const MemoryAccess *first, const MemoryAccess *second, bool is_restrict)
{
    Provenance a = first->provenance, b = second->provenance;
    if (a.is_constant != b.is_constant && !(a.is_constant ? first : second)->is_store)
        return true;
    return (is_restrict || a.is_own_frame || b.is_own_frame || (a.is_variable && b.is_variable)) &&
           restrict_separates(first, second);
}

uint32_t conflict_distance(const MemoryAccess *earlier, const MemoryAccess *later, bool is_restrict,
                           uint32_t least, uint32_t limit)
{
    if (earlier->address.base != later->address.base)
        return are_separate(earlier, later, is_restrict) ? NO_INDEX : least;
    for (uint32_t distance = least; distance < limit; distance++) {
        /* Addresses wrap round at the end of the local store. */
        uint32_t gap = later->address.offset + distance * later->step - earlier->address.offset;
        if ((distance && !later->has_step) ||
            (gap + QUADWORD_BYTES - 1) % LOCAL_STORE_SIZE < 2 * QUADWORD_BYTES - 1)
            return distance;
    }
    return NO_INDEX;
}
