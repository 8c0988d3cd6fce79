/* Each doubt has a trail, and is settled when the program acts on that or when it runs out. */
#include "doubts.h"

#include <stdlib.h>

#include "load_purpose.h"
#include "trails.h"

/* No pipelined loop runs further ahead of its exit. */
enum { MOST_LOADS_AHEAD = 16 };

typedef struct {
    Claim claim;
    Instruction instruction;
    uint32_t address;
    Backtrace backtrace;
    Arena arena;
    uint64_t forks;    /* as they stood */
    TrailSet statuses; /* that showed the get over, though the program had yet to test it */
} EarlyLoad;

typedef struct {
    uint32_t tag;
    LatestCommand latest;
} IdleTag;

struct Doubts {
    Spu *spu;
    Races *races;
    Trails trails; /* the exact ones are those of statuses */
    TrailSet open, ignored;
    uint64_t forks; /* conditional branches that ran while any was open */
    EarlyLoad loads[MAX_TRAILS];
    IdleTag tags[MAX_TRAILS];
};

Doubts *doubts_new(Spu *spu, Races *races)
{
    Doubts *doubts = alloc_zeroed(1, sizeof *doubts);
    doubts->spu = spu;
    doubts->races = races;
    doubts->trails.registers = spu->registers;
    return doubts;
}

/* There must be room. */
static unsigned open_doubt(Doubts *doubts)
{
    TrailSet room = ~doubts->open;
    unsigned trail = trail_set_take(&room);
    doubts->open |= trail_set_of(trail);
    doubts->spu->has_doubts = true;
    return trail;
}

static void close_doubt(Doubts *doubts, unsigned trail)
{
    TrailSet others = ~trail_set_of(trail);
    trails_erase(&doubts->trails, trail);
    arena_free(&doubts->loads[trail].arena);
    doubts->loads[trail].arena = (Arena){0};
    doubts->trails.exact &= others;
    doubts->trails.partial &= others;
    doubts->ignored &= others;
    doubts->open &= others;
    for (TrailSet left = doubts->open; left;)
        doubts->loads[trail_set_take(&left)].statuses &= others;
    doubts->spu->has_doubts = doubts->open;
}

/* Statuses */

void doubts_add_status(Doubts *doubts, unsigned number, uint32_t other, uint32_t tag,
                       const LatestCommands *latest)
{
    LatestCommand command = latest->lanes[tag];
    Quadword bits = {{doubts->spu->registers[number].word[0] ^ other}};
    bool is_news = !races_has_seen(doubts->races, tag, command);
    /* If an earlier command of the tag were not over, this status would show that too. */
    for (TrailSet left = doubts->trails.exact; left;) {
        unsigned trail = trail_set_take(&left);
        if (doubts->tags[trail].tag != tag)
            continue;
        trails_mark(&doubts->trails, trail, number, bits);
        is_news &= doubts->tags[trail].latest.number != command.number;
    }
    if (is_news && !~doubts->open) {
        races_see_end(doubts->races, tag, command);
    } else if (is_news) {
        unsigned trail = open_doubt(doubts);
        doubts->tags[trail] = (IdleTag){tag, command};
        doubts->trails.exact |= trail_set_of(trail);
        trails_mark(&doubts->trails, trail, number, bits);
    }
}

static TrailSet find_statuses(const Doubts *doubts, const Claim *claim)
{
    TrailSet found = 0;
    for (TrailSet left = doubts->trails.exact; left;) {
        unsigned trail = trail_set_take(&left);
        const IdleTag *idle = &doubts->tags[trail];
        if (claim->number <= (idle->tag == claim->lane ? idle->latest.number : idle->latest.after_all))
            found |= trail_set_of(trail);
    }
    return found;
}

/* Loads */

static bool has_room_for(const Doubts *doubts, const Instruction *load)
{
    unsigned count = 0;
    for (TrailSet left = doubts->open & ~doubts->trails.exact; left;)
        count += doubts->loads[trail_set_take(&left)].instruction.address == load->address;
    return ~doubts->open && count < MOST_LOADS_AHEAD;
}

static void add_load(Doubts *doubts, const Instruction *instruction, uint32_t address, const Claim *claim)
{
    const Profiler *profiler = doubts->spu->profiler;
    unsigned trail = open_doubt(doubts);
    EarlyLoad *load = &doubts->loads[trail];
    *load = (EarlyLoad){*claim, *instruction, address, .forks = doubts->forks,
                        .statuses = find_statuses(doubts, claim)};
    load->backtrace = call_stack_backtrace(&profiler->stack, profiler->instruction, &load->arena);
    uint8_t bytes[QUADWORD_BYTES];
    for (unsigned i = 0, offset = address % MFC_LINE; i < QUADWORD_BYTES; i++, offset++)
        bytes[i] = claim->first <= offset && offset < claim->end ? UINT8_MAX : 0;
    trails_mark(&doubts->trails, trail, instruction->writes, quadword_load(bytes));
    doubts->trails.partial |= claim->end - claim->first < QUADWORD_BYTES ? trail_set_of(trail) : 0;
    doubts->trails.may_be_scalar[instruction->writes] = false;
}

void doubts_check_load(Doubts *doubts, const Instruction *load, uint32_t address)
{
    Claim gets[QUADWORD_BYTES];
    for (uint32_t i = 0, count = races_find_gets(doubts->races, address, gets); i < count; i++) {
        if (has_room_for(doubts, load))
            add_load(doubts, load, address, &gets[i]);
        else if (races_is_new_place(doubts->races, doubts->spu->profiler->instruction))
            races_report_load(doubts->races, address, &gets[i], spu_backtrace(doubts->spu));
    }
}

static void report(Doubts *doubts, const EarlyLoad *load)
{
    Backtrace backtrace = load->backtrace;
    if (!races_is_new_place(doubts->races, backtrace.instructions[0]))
        return;
    backtrace.instructions =
        arena_copy(&doubts->spu->execution->arena, backtrace.instructions, backtrace.count, sizeof(uint32_t));
    races_report_load(doubts->races, load->address, &load->claim, backtrace);
}

/* Settling */

static void heed_statuses(Doubts *doubts, TrailSet used)
{
    for (TrailSet left = used & doubts->trails.exact; left;) {
        unsigned trail = trail_set_take(&left);
        races_see_end(doubts->races, doubts->tags[trail].tag, doubts->tags[trail].latest);
        for (TrailSet loads = doubts->open & ~doubts->trails.exact; loads;) {
            unsigned load = trail_set_take(&loads);
            if (doubts->loads[load].statuses & trail_set_of(trail))
                close_doubt(doubts, load);
        }
        close_doubt(doubts, trail);
    }
}

/* A load that came to nothing was speculative if a branch may have turned away from its use. If not, the
 * program read those bytes on purpose. */
static void settle_unused(Doubts *doubts, unsigned trail)
{
    const EarlyLoad *load = &doubts->loads[trail];
    if (!((doubts->trails.exact | doubts->ignored) & trail_set_of(trail)) &&
        (load->forks == doubts->forks || !load_may_be_used(doubts->spu, &load->instruction)))
        report(doubts, load);
    close_doubt(doubts, trail);
}

void doubts_follow(Doubts *doubts, const Instruction *instruction, const Operation *operation)
{
    doubts->forks += opcode_is_conditional(instruction->opcode);
    if (!trails_meet(&doubts->trails, instruction))
        return;
    TrailUse use = trails_step(&doubts->trails, instruction, operation);
    doubts->ignored |= use.ignored;
    heed_statuses(doubts, use.used);
    for (TrailSet left = use.used & doubts->open; left;) {
        unsigned trail = trail_set_take(&left);
        const EarlyLoad *load = &doubts->loads[trail];
        if (!load_watches_flag(doubts->spu, &load->instruction, instruction))
            report(doubts, load);
        else if (!operation_passes_test(operation, instruction))
            races_see_flag(doubts->races, load->address, &load->claim);
        close_doubt(doubts, trail);
    }
    for (TrailSet left = doubts->open; left;) {
        unsigned trail = trail_set_take(&left);
        if (!doubts->trails.items[trail].register_count)
            settle_unused(doubts, trail);
    }
}

void doubts_finish(Doubts *doubts)
{
    TrailUse result = trails_use_scalar(&doubts->trails, FIRST_ARGUMENT_REGISTER);
    /* A result may as well be a vector. */
    if (doubts->spu->execution->end == END_RETURNED)
        result.used |= result.ignored & ~doubts->trails.partial;
    else
        result.used = 0;
    doubts->ignored |= result.ignored;
    heed_statuses(doubts, result.used);
    for (TrailSet left = doubts->open; left;) {
        unsigned trail = trail_set_take(&left);
        if (result.used & trail_set_of(trail))
            report(doubts, &doubts->loads[trail]);
        settle_unused(doubts, trail);
    }
    free(doubts);
}
