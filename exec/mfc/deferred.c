/* A deferred check taints its value. It is settled when the program acts on a tainted bit, or when no
 * register holds one any more. */
#include "deferred.h"

#include <stdlib.h>

#include "load_purpose.h"
#include "taint.h"

/* No pipelined loop has more results of one load waiting in registers. */
enum { MOST_LOADS_AHEAD = 16 };

typedef struct {
    LineClaim claim;
    Instruction instruction;
    uint32_t address;
    Backtrace backtrace;
    Arena arena;
    uint64_t branches; /* their count at the load */
    TaintSet statuses; /* tag statuses that say that the get is over, read but not yet tested */
} EarlyLoad;

typedef struct {
    uint32_t tag;
    LatestCommand latest;
} IdleTag;

struct DeferredChecks {
    Spu *spu;
    Races *races;
    Taints taints; /* the exact ones are those of statuses */
    TaintSet open, ignored;
    uint64_t branches; /* the conditional ones that ran while any check was open */
    EarlyLoad loads[MAX_TAINTS];
    IdleTag tags[MAX_TAINTS];
};

DeferredChecks *deferred_new(Spu *spu, Races *races)
{
    DeferredChecks *deferred = alloc_zeroed(1, sizeof *deferred);
    deferred->spu = spu;
    deferred->races = races;
    deferred->taints.registers = spu->registers;
    return deferred;
}

/* There must be room. */
static unsigned open_check(DeferredChecks *deferred)
{
    TaintSet room = ~deferred->open;
    unsigned taint = taint_set_take(&room);
    deferred->open |= taint_set_of(taint);
    deferred->spu->has_deferred_checks = true;
    return taint;
}

static void close_check(DeferredChecks *deferred, unsigned taint)
{
    TaintSet others = ~taint_set_of(taint);
    taints_erase(&deferred->taints, taint);
    arena_free(&deferred->loads[taint].arena);
    deferred->taints.exact &= others;
    deferred->taints.partial &= others;
    deferred->ignored &= others;
    deferred->open &= others;
    for (TaintSet left = deferred->open; left;)
        deferred->loads[taint_set_take(&left)].statuses &= others;
    deferred->spu->has_deferred_checks = deferred->open;
}

/* Statuses */

void deferred_add_status(DeferredChecks *deferred, unsigned number, uint32_t other, uint32_t tag,
                         const LatestCommands *latest)
{
    LatestCommand command = latest->lanes[tag];
    Quadword bits = {{deferred->spu->registers[number].word[0] ^ other}};
    bool is_news = !races_has_seen(deferred->races, tag, command);
    /* If an earlier command of the tag were not over, this status would show that too. */
    for (TaintSet left = deferred->taints.exact; left;) {
        unsigned taint = taint_set_take(&left);
        if (deferred->tags[taint].tag != tag)
            continue;
        taints_mark(&deferred->taints, taint, number, bits);
        is_news &= deferred->tags[taint].latest.number != command.number;
    }
    if (is_news && !~deferred->open) {
        races_see_end(deferred->races, tag, command);
    } else if (is_news) {
        unsigned taint = open_check(deferred);
        deferred->tags[taint] = (IdleTag){tag, command};
        deferred->taints.exact |= taint_set_of(taint);
        taints_mark(&deferred->taints, taint, number, bits);
    }
}

static TaintSet find_statuses(const DeferredChecks *deferred, const LineClaim *claim)
{
    TaintSet found = 0;
    for (TaintSet left = deferred->taints.exact; left;) {
        unsigned taint = taint_set_take(&left);
        const IdleTag *idle = &deferred->tags[taint];
        if (claim->number <= (idle->tag == claim->lane ? idle->latest.number : idle->latest.after_all))
            found |= taint_set_of(taint);
    }
    return found;
}

/* Loads */

static bool has_room_for(const DeferredChecks *deferred, const Instruction *load)
{
    unsigned count = 0;
    for (TaintSet left = deferred->open & ~deferred->taints.exact; left;)
        count += deferred->loads[taint_set_take(&left)].instruction.address == load->address;
    return ~deferred->open && count < MOST_LOADS_AHEAD;
}

static void add_load(DeferredChecks *deferred, const Instruction *instruction, uint32_t address,
                     const LineClaim *claim)
{
    const Profiler *profiler = deferred->spu->profiler;
    unsigned taint = open_check(deferred);
    EarlyLoad *load = &deferred->loads[taint];
    *load = (EarlyLoad){*claim, *instruction, address, .branches = deferred->branches,
                        .statuses = find_statuses(deferred, claim)};
    load->backtrace = call_stack_backtrace(&profiler->stack, profiler->instruction, &load->arena);
    uint8_t bytes[QUADWORD_BYTES];
    for (unsigned i = 0, offset = address % MFC_LINE; i < QUADWORD_BYTES; i++, offset++)
        bytes[i] = claim->first <= offset && offset < claim->end ? UINT8_MAX : 0;
    taints_mark(&deferred->taints, taint, instruction->writes, quadword_load(bytes));
    deferred->taints.partial |= claim->end - claim->first < QUADWORD_BYTES ? taint_set_of(taint) : 0;
    deferred->taints.may_be_scalar[instruction->writes] = false;
}

void deferred_check_load(DeferredChecks *deferred, const Instruction *load, uint32_t address)
{
    LineClaim gets[QUADWORD_BYTES];
    for (uint32_t i = 0, count = races_find_gets(deferred->races, address, gets); i < count; i++) {
        if (has_room_for(deferred, load))
            add_load(deferred, load, address, &gets[i]);
        else if (races_is_new_place(deferred->races, deferred->spu->profiler->instruction))
            races_report_load(deferred->races, address, &gets[i], spu_backtrace(deferred->spu));
    }
}

static void report(DeferredChecks *deferred, const EarlyLoad *load)
{
    if (races_is_new_place(deferred->races, load->backtrace.instructions[0]))
        races_report_load(deferred->races, load->address, &load->claim,
                          spu_keep_backtrace(deferred->spu, load->backtrace));
}

/* Settling */

static void heed_statuses(DeferredChecks *deferred, TaintSet used)
{
    for (TaintSet left = used & deferred->taints.exact; left;) {
        unsigned taint = taint_set_take(&left);
        races_see_end(deferred->races, deferred->tags[taint].tag, deferred->tags[taint].latest);
        for (TaintSet loads = deferred->open & ~deferred->taints.exact; loads;) {
            unsigned load = taint_set_take(&loads);
            if (deferred->loads[load].statuses & taint_set_of(taint))
                close_check(deferred, load);
        }
        close_check(deferred, taint);
    }
}

/* The result of a load was never used. That is harmless if a branch skipped its use, as in the last trip of a
 * pipelined loop. Otherwise the program read those bytes on purpose, and it is reported. */
static void settle_unused(DeferredChecks *deferred, unsigned taint)
{
    const EarlyLoad *load = &deferred->loads[taint];
    if (!((deferred->taints.exact | deferred->ignored) & taint_set_of(taint)) &&
        (load->branches == deferred->branches || !load_may_be_used(deferred->spu, &load->instruction)))
        report(deferred, load);
    close_check(deferred, taint);
}

void deferred_follow(DeferredChecks *deferred, const Instruction *instruction, const Operation *operation)
{
    deferred->branches += opcode_is_conditional(instruction->opcode);
    if (!taints_meet(&deferred->taints, instruction))
        return;
    TaintUse use = taints_step(&deferred->taints, instruction, operation);
    deferred->ignored |= use.ignored;
    heed_statuses(deferred, use.used);
    for (TaintSet left = use.used & deferred->open; left;) {
        unsigned taint = taint_set_take(&left);
        const EarlyLoad *load = &deferred->loads[taint];
        if (!load_watches_flag(deferred->spu, &load->instruction, instruction))
            report(deferred, load);
        else if (!operation_passes_test(operation, instruction))
            races_see_flag(deferred->races, load->address, &load->claim);
        close_check(deferred, taint);
    }
    for (TaintSet left = deferred->open; left;) {
        unsigned taint = taint_set_take(&left);
        if (!deferred->taints.items[taint].register_count)
            settle_unused(deferred, taint);
    }
}

void deferred_finish(DeferredChecks *deferred)
{
    TaintUse result = taints_use_scalar(&deferred->taints, FIRST_ARGUMENT_REGISTER);
    /* The result may be a vector, so its other words count as used too. */
    if (deferred->spu->execution->end == END_RETURNED)
        result.used |= result.ignored & ~deferred->taints.partial;
    else
        result.used = 0;
    deferred->ignored |= result.ignored;
    heed_statuses(deferred, result.used);
    for (TaintSet left = deferred->open; left;) {
        unsigned taint = taint_set_take(&left);
        if (result.used & taint_set_of(taint))
            report(deferred, &deferred->loads[taint]);
        settle_unused(deferred, taint);
    }
    free(deferred);
}
