/* Each 128-byte line of both memories has a list of the claims on it. Claims that no longer hold are dropped
 * when their line is next looked at, so the work and the memory go with the lines and not with the commands.
 */
#include "races.h"

#include <stdlib.h>
#include <string.h>

enum { STORE_LINES = LOCAL_STORE_SIZE / MFC_LINE, NO_CLAIM = 0 };

/* The bytes that a command touches in one memory. */
typedef struct {
    const MainBuffer *buffer; /* null for the local store */
    uint64_t address;
    uint32_t size;
    bool is_write, is_of_list;
} Footprint;

struct Races {
    Spu *spu;
    const MainMemory *memory;
    VECTOR(LineClaim) claims; /* the first is not used */
    uint32_t free_claim;
    uint32_t local_lines[STORE_LINES];
    uint32_t **main_lines; /* by buffer, from its first use */
    /* The commands up to these numbers are known to have ended: in each lane, and in those of all tags. */
    uint64_t seen[ATOMIC_LANE + 1], seen_all;
    uint64_t barred; /* the latest barrier command comes after those up to this number */

    bool *is_reported; /* by instruction */
    PairIndex places, reported_places;
};

Races *races_new(Spu *spu, const MainMemory *memory)
{
    Races *races = alloc_zeroed(1, sizeof *races);
    races->spu = spu;
    races->memory = memory;
    races->main_lines = (uint32_t **)alloc_zeroed(memory->count, sizeof(uint32_t *));
    races->is_reported =
        alloc_zeroed((size_t)spu->profiler->code.program->instructions.count + STORE_WORDS, sizeof(bool));
    VECTOR_PUSH(races->claims, (LineClaim){0});
    return races;
}

void races_free(Races *races)
{
    for (uint32_t i = 0; i < races->memory->count; i++)
        free(races->main_lines[i]);
    free((void *)races->main_lines);
    free(races->claims.items);
    free(races->is_reported);
    pair_index_free(&races->places);
    pair_index_free(&races->reported_places);
    free(races);
}

/* Claims */

static uint32_t *line_at(Races *races, const MainBuffer *buffer, uint64_t address)
{
    if (!buffer)
        return &races->local_lines[address / MFC_LINE % STORE_LINES];
    uint32_t **lines = &races->main_lines[buffer - races->memory->items];
    if (!*lines)
        *lines = alloc_zeroed(buffer->size / MFC_LINE + 1, sizeof(uint32_t));
    return &(*lines)[(address - buffer->address) / MFC_LINE];
}

static void drop(Races *races, uint32_t *link)
{
    uint32_t index = *link;
    *link = races->claims.items[index].next;
    races->claims.items[index].next = races->free_claim;
    races->free_claim = index;
}

static bool holds(const Races *races, const LineClaim *claim)
{
    return claim->number > races->seen[claim->lane] &&
           (claim->lane == ATOMIC_LANE || claim->number > races->seen_all);
}

/* The first claim from a link on that still holds, or null. */
static LineClaim *holding(Races *races, uint32_t *link)
{
    while (*link != NO_CLAIM) {
        LineClaim *claim = &races->claims.items[*link];
        if (holds(races, claim))
            return claim;
        drop(races, link);
    }
    return NULL;
}

static void add(Races *races, uint32_t *line, LineClaim claim)
{
    claim.next = *line;
    if (races->free_claim == NO_CLAIM) {
        *line = races->claims.count;
        VECTOR_PUSH(races->claims, claim);
    } else {
        *line = races->free_claim;
        races->free_claim = races->claims.items[*line].next;
        races->claims.items[*line] = claim;
    }
}

static bool overlaps(const LineClaim *claim, unsigned first, unsigned end)
{
    return claim->first < end && first < claim->end;
}

/* Findings */

bool races_is_new_place(Races *races, uint32_t instruction)
{
    if (races->is_reported[instruction])
        return false;
    races->is_reported[instruction] = true;
    uint32_t place = code_map_place(&races->spu->profiler->code, &races->places, instruction);
    uint32_t reported = races->reported_places.count;
    return pair_index_enter(&races->reported_places, place, 0) == reported;
}

/* `who` and `access` are the later party, and `claim` the earlier one. */
static void report(Races *races, const char *who, Footprint access, const LineClaim *claim, bool can_fence,
                   Backtrace backtrace)
{
    Execution *execution = races->spu->execution;
    Arena *arena = &execution->arena;
    const char *name = mfc_opcode_find(claim->code)->name;
    const char *where =
        access.buffer
            ? arena_printf(arena, "main address 0x%llx (offset %llu of '%s')",
                           (unsigned long long)access.address,
                           (unsigned long long)(access.address - access.buffer->address), access.buffer->name)
            : arena_printf(arena, "local address 0x%x", (uint32_t)access.address & STORE_MASK);
    const char *other = arena_printf(arena, "a %s", name), *cure = "read MFC_RdAtomicStat first";
    if (claim->lane != ATOMIC_LANE) {
        other = arena_printf(arena, "a %s with tag %u", name, claim->lane);
        cure = arena_printf(arena, "wait for that tag (mask 0x%x) first%s", 1U << claim->lane,
                            can_fence ? ", or use that tag and a fence" : "");
    }
    const char *doing = claim->is_write ? "filling" : claim->is_of_list ? "reading as its list" : "reading";
    const char *message = arena_printf(arena, "missing wait: this %s %s %s, which %s may still be %s; %s",
                                       who, access.is_write ? "writes" : "reads", where, other, doing, cure);
    VECTOR_PUSH(execution->findings, (Finding){FINDING_MISSING_WAIT, message, backtrace, claim->instruction});
}

/* Commands */

static bool is_ordered(const Races *races, const MfcCommand *command, const LineClaim *claim)
{
    uint64_t number = command->stamp.number;
    /* A list's later segment may meet commands that were given after it. They have the benefit of the doubt
     * wherever a fence or a barrier could hold them. */
    if (claim->number >= number)
        return claim->lane == command->stamp.lane || number <= races->barred;
    return command_follows(command, claim->number, claim->lane);
}

static void claim_line(Races *races, const MfcCommand *command, Footprint part)
{
    uint8_t first = part.address % MFC_LINE, end = (uint8_t)(first + part.size);
    uint32_t *line = line_at(races, part.buffer, part.address), *link = line;
    for (LineClaim *claim; (claim = holding(races, link));) {
        if (overlaps(claim, first, end) && (claim->is_write || part.is_write) &&
            !is_ordered(races, command, claim) && races_is_new_place(races, command->instruction)) {
            Footprint shared = part;
            shared.address += MAXIMUM(first, claim->first) - (unsigned)first;
            report(races, command->opcode->name, shared, claim, !mfc_is_atomic(command->opcode),
                   command_backtrace(command, races->spu));
        }
        /* Whatever waits for this command waits for an earlier one of its tag too, so one claim does for
         * both. */
        if (claim->lane == command->stamp.lane && claim->number <= command->stamp.number &&
            claim->is_write == part.is_write && first <= claim->first && claim->end <= end &&
            (!command_has_more_segments(command) || claim->number == command->stamp.number))
            drop(races, link);
        else
            link = &claim->next;
    }
    add(races, line,
        (LineClaim){command->stamp.number, NO_CLAIM, command->instruction, first, end,
                    (uint8_t)command->stamp.lane, (uint8_t)command->opcode->code, part.is_write,
                    part.is_of_list});
}

static void release(Races *races, uint32_t *link, uint64_t number)
{
    for (LineClaim *claim; (claim = holding(races, link));) {
        if (claim->number == number)
            drop(races, link);
        else
            link = &claim->next;
    }
}

static void release_line(Races *races, const MfcCommand *command, Footprint part)
{
    release(races, line_at(races, part.buffer, part.address), command->stamp.number);
}

typedef void LineVisitor(Races *races, const MfcCommand *command, Footprint part);

static void visit_lines(Races *races, const MfcCommand *command, Footprint whole, LineVisitor *visit)
{
    Footprint part = whole;
    for (uint32_t left = whole.size; left; left -= part.size, part.address += part.size) {
        part.size = MINIMUM(left, MFC_LINE - (uint32_t)(part.address % MFC_LINE));
        visit(races, command, part);
    }
}

static void visit_segment(Races *races, const MfcCommand *command, LineVisitor *visit)
{
    const MfcOpcode *opcode = command->opcode;
    bool is_get = mfc_is_get(opcode);
    /* Signals and atomic commands are made for meeting others in main memory. */
    bool may_meet =
        mfc_is_atomic(opcode) || opcode->action == MFC_SIGNAL || opcode->action == MFC_QUEUED_LINE_PUT;
    uint32_t list = command->parameters.low - command->list_bytes;
    visit_lines(races, command, (Footprint){NULL, list, command->list_bytes, false, true}, visit);
    for (uint32_t i = 0; i < command->extents.count; i++) {
        Extent extent = command->extents.items[i];
        if (opcode->action != MFC_ZERO)
            visit_lines(races, command, (Footprint){NULL, extent.local, extent.size, is_get, false}, visit);
        if (!may_meet)
            visit_lines(races, command,
                        (Footprint){extent.buffer, extent.address, extent.size, !is_get, false}, visit);
    }
}

void races_claim(Races *races, const MfcCommand *command)
{
    races->barred = MAXIMUM(races->barred, command->after_all);
    visit_segment(races, command, claim_line);
}

bool races_is_being_filled(Races *races, uint32_t local, uint32_t size)
{
    for (uint32_t part; size; size -= part, local += part) {
        unsigned first = local % MFC_LINE;
        part = MINIMUM(size, MFC_LINE - first);
        uint32_t *link = line_at(races, NULL, local);
        for (LineClaim *claim; (claim = holding(races, link)); link = &claim->next)
            if (claim->is_write && overlaps(claim, first, first + part))
                return true;
    }
    return false;
}

/* What the program knows */

void races_see_end(Races *races, uint32_t lane, LatestCommand command)
{
    races->seen[lane] = MAXIMUM(races->seen[lane], command.number);
    races->seen_all = MAXIMUM(races->seen_all, command.after_all);
}

bool races_has_seen(const Races *races, uint32_t lane, LatestCommand command)
{
    return command.number <= races->seen[lane] && command.after_all <= races->seen_all;
}

void races_see_idle(Races *races, uint64_t lanes, const LatestCommands *latest)
{
    for (uint32_t lane = 0; lanes >> lane; lane++)
        if (lanes >> lane & 1)
            races_see_end(races, lane, latest->lanes[lane]);
}

void races_see_stall(Races *races, const MfcCommand *list)
{
    races_see_end(races, list->stamp.lane, (LatestCommand){list->after_tag, list->after_all});
    visit_segment(races, list, release_line);
}

void races_see_flag(Races *races, uint32_t address, const LineClaim *get)
{
    bool is_ordered = mfc_opcode_find(get->code)->order != MFC_UNORDERED;
    bool is_barred = get->lane != ATOMIC_LANE && races->barred < get->number;
    races_see_end(races, get->lane,
                  (LatestCommand){is_ordered ? get->number - 1 : 0, is_barred ? races->barred : 0});
    release(races, line_at(races, NULL, address), get->number);
}

/* Loads and stores */

/* A scalar is stored by writing its whole quadword back. That does no harm to a put of the bytes beside it.
 */
static bool spares(const Races *races, const LineClaim *claim, uint32_t address, const Quadword *stored)
{
    unsigned offset = address % MFC_LINE;
    unsigned first = MAXIMUM(claim->first, offset) - offset,
             end = MINIMUM(claim->end - offset, (unsigned)QUADWORD_BYTES);
    if (end - first == QUADWORD_BYTES)
        return false;
    uint8_t bytes[QUADWORD_BYTES];
    quadword_store(bytes, *stored);
    return !memcmp(bytes + first, races->spu->store + address + first, end - first);
}

void races_check_store(Races *races, uint32_t address, const Quadword *stored)
{
    unsigned first = address % MFC_LINE;
    uint32_t *link = line_at(races, NULL, address);
    for (LineClaim *claim; (claim = holding(races, link)); link = &claim->next)
        if (overlaps(claim, first, first + QUADWORD_BYTES) &&
            (claim->is_write || !spares(races, claim, address, stored)) &&
            races_is_new_place(races, races->spu->profiler->instruction))
            report(races, "store", (Footprint){.address = address, .is_write = true}, claim, false,
                   spu_backtrace(races->spu));
}

uint32_t races_find_gets(Races *races, uint32_t address, LineClaim gets[QUADWORD_BYTES])
{
    unsigned first = address % MFC_LINE;
    uint32_t *link = line_at(races, NULL, address), count = 0;
    for (LineClaim *claim; count < QUADWORD_BYTES && (claim = holding(races, link)); link = &claim->next)
        if (claim->is_write && overlaps(claim, first, first + QUADWORD_BYTES))
            gets[count++] = *claim;
    return count && races->is_reported[races->spu->profiler->instruction] ? 0 : count;
}

void races_report_load(Races *races, uint32_t address, const LineClaim *get, Backtrace backtrace)
{
    report(races, "load", (Footprint){.address = address}, get, false, backtrace);
}
