/* Segments of a linked program; and for an unlinked one, what the linker would do. */
#include "layout.h"

#include <stdlib.h>
#include <string.h>

/* Nothing lies at address 0 but an interrupt handler, so no object's address is a null pointer. */
enum { FIRST_ADDRESS = MFC_LINE, MAX_UNDEFINED = 2048 };

static bool has_value(const Program *program, const Symbol *symbol)
{
    if (symbol->section >= 0)
        return program->is_linked || program->sections.items[symbol->section].is_allocated;
    return symbol->section == SECTION_CONSTANT || symbol->common_alignment;
}

const Symbol *layout_find_symbol(const Program *program, const char *name)
{
    const Symbol *found = NULL;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (has_value(program, symbol) && !strcmp(symbol->name, name) && (!found || symbol->is_global))
            found = symbol;
    }
    return found;
}

uint32_t layout_symbol_address(const StoreLayout *layout, const Symbol *symbol)
{
    if (symbol->section == SECTION_EXTERNAL)
        return layout->symbol_addresses[symbol - layout->program->symbols.items];
    return symbol->address + (symbol->section >= 0 ? layout->section_offsets[symbol->section] : 0);
}

const char *layout_describe_address(const StoreLayout *layout, uint32_t address, Arena *arena)
{
    const Program *program = layout->program;
    const Symbol *nearest = NULL;
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        const Section *section = &program->sections.items[label->section];
        uint32_t within = address - layout->section_offsets[label->section];
        if (section->is_allocated && !label->is_temporary && label->address <= within &&
            within - section->address < section->size)
            nearest = label;
    }
    if (!nearest)
        return arena_printf(arena, "0x%x", address);
    return arena_printf(arena, "0x%x (%s+0x%x)", address, nearest->name,
                        address - layout_symbol_address(layout, nearest));
}

/* Gives the end of the program. */
static uint64_t load_segments(const Program *program, Spu *spu)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < program->segments.count; i++) {
        const Segment *segment = &program->segments.items[i];
        uint64_t segment_end = (uint64_t)segment->address + MAXIMUM(segment->size, segment->file_size);
        if (segment->file_size && segment_end <= LOCAL_STORE_SIZE)
            memcpy(spu->store + segment->address, segment->bytes, segment->file_size);
        end = MAXIMUM(end, segment_end);
    }
    return end;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const Symbol *const *)left)->name, (*(const Symbol *const *)right)->name);
}

static uint64_t place_commons(StoreLayout *layout, uint64_t end, bool is_by_name)
{
    const Program *program = layout->program;
    VECTOR(const Symbol *) commons = {0};
    for (uint32_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.items[i].common_alignment)
            VECTOR_PUSH(commons, &program->symbols.items[i]);
    if (is_by_name)
        sort_items((void *)commons.items, commons.count, sizeof(const Symbol *), compare_names);
    for (uint32_t i = 0; i < commons.count; i++) {
        const Symbol *symbol = commons.items[i];
        end = round_up(end, MAXIMUM(symbol->common_alignment, (uint32_t)QUADWORD_BYTES));
        layout->symbol_addresses[symbol - program->symbols.items] = (uint32_t)end;
        end += symbol->size;
    }
    free((void *)commons.items);
    return end;
}

static uint64_t place_sections(StoreLayout *layout, const uint32_t *room)
{
    const Program *program = layout->program;
    uint64_t end = FIRST_ADDRESS;
    uint32_t handler = NO_INDEX;
    for (uint32_t s = 0; s < program->sections.count; s++) {
        if (!strcmp(program->sections.items[s].name, ".interrupt") &&
            program->sections.items[s].is_allocated) {
            handler = s;
            end = MAXIMUM(end, room ? room[s] : program->sections.items[s].size);
        }
    }
    for (uint32_t s = 0; s < program->sections.count; s++) {
        const Section *section = &program->sections.items[s];
        if (!section->is_allocated) {
            layout->section_offsets[s] = NO_INDEX;
        } else if (s != handler) {
            end = round_up(end, MAXIMUM(section->alignment, (uint32_t)MFC_LINE));
            layout->section_offsets[s] = (uint32_t)end;
            end += room ? room[s] : section->size;
        }
    }
    return place_commons(layout, end, room != NULL);
}

/* A weak symbol is 0, and the linker defines three others. */
static void place_undefined_symbols(StoreLayout *layout)
{
    const Program *program = layout->program;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->section != SECTION_EXTERNAL || symbol->common_alignment)
            continue;
        if (!strcmp(symbol->name, "_end") || !strcmp(symbol->name, "end")) {
            layout->symbol_addresses[i] = layout->end;
        } else if (!strcmp(symbol->name, "__stack")) {
            layout->symbol_addresses[i] = STACK_END_OF_CHAIN;
        } else if (!symbol->is_weak) {
            layout->symbol_addresses[i] =
                UNDEFINED_BASE + layout->undefined.count * UNDEFINED_SPACING + LOCAL_STORE_SIZE;
            VECTOR_PUSH(layout->undefined, i);
        }
    }
}

static uint32_t target_of(const StoreLayout *layout, Immediate target)
{
    if (target.section == SECTION_EXTERNAL)
        return (uint32_t)target.value + layout->symbol_addresses[target.symbol];
    uint32_t offset = target.section >= 0 ? layout->section_offsets[target.section] : 0;
    return (uint32_t)target.value + (offset == NO_INDEX ? 0 : offset);
}

/* Whether the field is the whole of its instruction's immediate. */
static bool is_whole_immediate(RelocationType type)
{
    return type == RELOCATION_ADDR10 || type == RELOCATION_ADDR16 || type == RELOCATION_ADDR18 ||
           type == RELOCATION_REL16 || type == RELOCATION_ADDR10I || type == RELOCATION_ADDR16I;
}

static bool relocate(StoreLayout *layout, const Relocation *relocation, Spu *spu, Diagnostics *diag)
{
    const Program *program = layout->program;
    const Section *section = &program->sections.items[relocation->section];
    uint32_t address = layout->section_offsets[relocation->section] + relocation->address;
    uint32_t target = target_of(layout, relocation->target);
    bool is_inside = (uint64_t)relocation->address + relocation_size(relocation->type) <= section->size;
    bool fits = is_inside && relocation_apply(relocation->type, spu->store + address, address, target);
    if (is_inside && relocation->target.section == SECTION_EXTERNAL && layout_undefined_at(layout, target)) {
        if (!layout->undefined_uses)
            layout->undefined_uses = ARENA_NEW(&layout->arena, UndefinedUse, STORE_WORDS);
        if (is_whole_immediate(relocation->type))
            layout->undefined_uses[address / 4] =
                (UndefinedUse){load_big_endian(spu->store + address), target};
        return true;
    }
    if (!fits)
        diag_error(diag, program->path,
                   "cannot run it: the address 0x%x does not fit in the %s field at %s+0x%x", target,
                   relocation_name(relocation->type), section->name, relocation->address);
    return fits;
}

static bool load_sections(StoreLayout *layout, Spu *spu, Diagnostics *diag)
{
    const Program *program = layout->program;
    place_undefined_symbols(layout);
    if (layout->undefined.count > MAX_UNDEFINED) {
        diag_error(diag, program->path,
                   "it has more than %d undefined symbols: link it, and run the linked program",
                   MAX_UNDEFINED);
        return false;
    }
    for (uint32_t s = 0; s < program->sections.count; s++) {
        const Section *section = &program->sections.items[s];
        if (section->is_allocated && section->bytes)
            memcpy(spu->store + layout->section_offsets[s], section->bytes, section->size);
    }
    for (uint32_t i = 0; i < program->relocations.count; i++) {
        const Relocation *relocation = &program->relocations.items[i];
        if (program->sections.items[relocation->section].is_allocated &&
            !relocate(layout, relocation, spu, diag))
            return false;
    }
    return true;
}

static bool can_run(const Program *program, Diagnostics *diag)
{
    const char *reason = NULL;
    if (program->is_disassembly)
        reason = "a disassembly has none of the program's data; run the file that it was made from";
    else if (program->has_overlays)
        reason = "it uses overlays, which --run does not load; link it without overlays, or run a function "
                 "from its object file";
    else if (program->is_linked && !program->segments.count)
        reason = "it has no segment to load";
    if (reason)
        diag_error(diag, program->path, "cannot run it: %s", reason);
    return !reason;
}

/* Every linked program has a global symbol unless it was stripped, and then its sbrk cannot be seen. */
static bool may_have_heap(const Program *program)
{
    bool is_stripped = true;
    for (uint32_t i = 0; i < program->symbols.count; i++)
        is_stripped &= !program->symbols.items[i].is_global;
    return program->is_linked &&
           (is_stripped || layout_find_symbol(program, "sbrk") || layout_find_symbol(program, "_sbrk"));
}

bool layout_load(StoreLayout *layout, const Program *program, const uint32_t *section_room,
                 uint64_t buffer_bytes, Spu *spu, Diagnostics *diag)
{
    *layout = (StoreLayout){.program = program};
    layout->section_offsets = ARENA_NEW(&layout->arena, uint32_t, program->sections.count);
    layout->symbol_addresses = ARENA_NEW(&layout->arena, uint32_t, program->symbols.count);
    if (!can_run(program, diag))
        return false;

    uint64_t size = program->is_linked ? load_segments(program, spu) : place_sections(layout, section_room);
    uint64_t buffers = round_up(size, MFC_LINE),
             end = buffer_bytes ? buffers + buffer_bytes : round_up(size, QUADWORD_BYTES);
    /* A linked program may fill the whole store, as a dump of it does, and have its stack within. */
    if (end > (program->is_linked && !buffer_bytes ? LOCAL_STORE_SIZE : STACK_TOP)) {
        diag_error(diag, program->path,
                   "cannot run it: the program's %llu bytes, %llu of buffers and a stack do not fit in the "
                   "local store of %d",
                   (unsigned long long)size, (unsigned long long)buffer_bytes, LOCAL_STORE_SIZE);
        return false;
    }
    /* A linked program's heap begins at its end, so the buffers go half way from there to the stack. */
    uint32_t gap =
        buffer_bytes && may_have_heap(program) ? (STACK_TOP - (uint32_t)end) / 2 / MFC_LINE * MFC_LINE : 0;
    layout->buffers = (uint32_t)buffers + gap;
    layout->end = (uint32_t)end + gap;
    return program->is_linked || load_sections(layout, spu, diag);
}

void layout_free(StoreLayout *layout)
{
    free(layout->undefined.items);
    arena_free(&layout->arena);
}
