/* Reading a command's transfers, and the rules whose breach is a bus error on a console. */
#include "command.h"

enum { ELEMENT_SIZE_MASK = 0x7fff };

typedef struct {
    MfcCommand *command;
    Spu *spu;
    const MainMemory *memory;
    bool is_in_element; /* the one that the list's address now points to */
} SegmentReader;

Backtrace command_backtrace(const MfcCommand *command, const Spu *spu)
{
    return command->backtrace.count ? spu_keep_backtrace(spu, command->backtrace) : spu_backtrace(spu);
}

void end_with_dma_error(Spu *spu, FindingKind kind, const char *message, Backtrace backtrace)
{
    Execution *execution = spu->execution;
    VECTOR_PUSH(execution->findings, (Finding){kind, message, backtrace, NO_INDEX});
    /* A list may come to its bad element after the program's end. */
    if (spu->has_ended && !execution_ended_well(execution))
        return;
    spu->has_ended = true;
    execution->end = END_DMA_ERROR;
    execution->message = message;
    execution->backtrace = spu_keep_backtrace(spu, backtrace);
}

static bool fail(const SegmentReader *reader, FindingKind kind, const char *problem)
{
    MfcCommand *command = reader->command;
    Arena *arena = &reader->spu->execution->arena;
    const char *element =
        reader->is_in_element ? arena_printf(arena, "the element at 0x%x of ", command->parameters.low) : "";
    end_with_dma_error(reader->spu, kind,
                       arena_printf(arena, "%sthis %s %s", element, command->opcode->name, problem),
                       command_backtrace(command, reader->spu));
    command->parameters.size = 0;
    return false;
}

#define FAIL(reader, kind, ...)                                                                              \
    fail(reader, kind, arena_printf(&(reader)->spu->execution->arena, __VA_ARGS__))

static bool check_size(const SegmentReader *reader, uint32_t size)
{
    if (reader->command->opcode->action == MFC_SIGNAL && size != 4)
        return FAIL(reader, FINDING_DMA_SIZE, "has a size of %u bytes: a signal has 4", size);
    if (size > MAX_TRANSFER || (size < 16 ? size & (size - 1) : size % 16))
        return FAIL(reader, FINDING_DMA_SIZE,
                    "has a size of %u bytes: it must be 0, 1, 2, 4, 8 or a multiple of 16, up to 16384",
                    size);
    return true;
}

static bool check_alignment(const SegmentReader *reader, Extent extent)
{
    uint32_t unit = MINIMUM(extent.size, 16U);
    const char *rule = NULL;
    if (unit && (extent.local | extent.address) % unit)
        rule = arena_printf(&reader->spu->execution->arena, "both must be multiples of %u", unit);
    else if ((extent.local ^ extent.address) % 16)
        rule = "they must agree in their low four bits";
    return !rule || FAIL(reader, FINDING_DMA_ALIGNMENT,
                         "of %u bytes has local address 0x%x and main address 0x%llx: %s", extent.size,
                         extent.local, (unsigned long long)extent.address, rule);
}

static bool add_extent(const SegmentReader *reader, Extent extent)
{
    if (!check_size(reader, extent.size) || !check_alignment(reader, extent))
        return false;
    if (!extent.size)
        return true;
    const MainBuffer *buffer = extent.buffer = main_memory_before(reader->memory, extent.address);
    if (buffer && main_buffer_holds(buffer, extent.address, extent.size)) {
        VECTOR_PUSH(reader->command->extents, extent);
        return true;
    }
    const char *nearest = "give one with --main-buffer=NAME=SIZE, and its address with --arg=NAME";
    if (buffer)
        nearest =
            arena_printf(&reader->spu->execution->arena, "that is offset %llu of '%s', which has %zu bytes",
                         (unsigned long long)(extent.address - buffer->address), buffer->name, buffer->size);
    return FAIL(reader, FINDING_DMA_ADDRESS,
                "of %u bytes at main address 0x%llx does not lie within a main buffer: %s", extent.size,
                (unsigned long long)extent.address, nearest);
}

static void read_elements(SegmentReader *reader)
{
    MfcParameters *list = &reader->command->parameters;
    if (list->size % LIST_ELEMENT_BYTES || list->size > MAX_TRANSFER)
        FAIL(reader, FINDING_DMA_SIZE,
             "has a list of %u bytes: its length must be a multiple of 8, up to 16384", list->size);
    else if ((list->low | list->local) % LIST_ELEMENT_BYTES)
        FAIL(reader, FINDING_DMA_ALIGNMENT,
             "has its list at 0x%x and local address 0x%x: both must be multiples of 8", list->low,
             list->local);
    reader->is_in_element = true;
    for (bool stalls = false; list->size && !stalls;) {
        uint32_t head = spu_read_word(reader->spu, list->low),
                 low = spu_read_word(reader->spu, list->low + 4);
        /* Each starts on a new quadword, at its main address's offset in one. */
        Extent extent = {.local = (list->local & DATA_MASK) + low % 16,
                         .size = head & ELEMENT_SIZE_MASK,
                         .address = (uint64_t)list->high << 32 | low};
        if (!add_extent(reader, extent))
            return;
        list->local += (extent.size + 15) & ~15U;
        list->low += LIST_ELEMENT_BYTES;
        list->size -= LIST_ELEMENT_BYTES;
        reader->command->list_bytes += LIST_ELEMENT_BYTES;
        stalls = head >> 31;
    }
}

void command_read_segment(MfcCommand *command, Spu *spu, const MainMemory *memory)
{
    SegmentReader reader = {command, spu, memory, false};
    const MfcParameters *parameters = &command->parameters;
    Extent extent = {.local = parameters->local,
                     .size = parameters->size,
                     .address = (uint64_t)parameters->high << 32 | parameters->low};
    command->is_read = true;
    command->extents.count = command->list_bytes = command->next_extent = command->next_offset = 0;
    MfcAction action = command->opcode->action;
    if (mfc_is_atomic(command->opcode) || action == MFC_QUEUED_LINE_PUT)
        extent = (Extent){.local = extent.local / MFC_LINE * MFC_LINE,
                          .size = MFC_LINE,
                          .address = extent.address / MFC_LINE * MFC_LINE};
    if (action == MFC_ZERO) /* It has no local end that could be out of line. */
        extent.local = extent.address % MFC_LINE;
    if (command->opcode->is_list)
        read_elements(&reader);
    else if (action != MFC_NO_DATA)
        add_extent(&reader, extent);
}
