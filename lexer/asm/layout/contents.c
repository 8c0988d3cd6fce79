/* Builds each section's bytes from its data and the tails of its fragments. */
#include "lexer/asm/layout/output.h"
#include "lexer/asm/messages.h"

/* A section gets its bytes when the first is written that is not zero, so a huge array of zeros is free. */
uint8_t *contents_of(Assembler *as, uint32_t index)
{
    AsmSection *section = &as->layout->sections.items[index];
    if (!section->bytes) {
        section->bytes = arena_alloc(asm_arena(as), section->size, 1);
        as->image.program.sections.items[index].bytes = section->bytes;
    }
    return section->bytes;
}

uint8_t *contents_at(Assembler *as, Place place)
{
    return contents_of(as, layout_section(as->layout, place)) + layout_address(as->layout, place);
}

void contents_fill(Assembler *as, Place place, uint32_t size, Span pattern)
{
    if (!size || span_is_zeros(pattern) || !asm_may_store(as, size))
        return;
    uint8_t *bytes = contents_at(as, place);
    size_t period = span_length(pattern);
    for (size_t done = 0; done < size; done += period)
        memcpy(bytes + done, pattern.start, MINIMUM(period, size - done));
}

static void fill_tail(Assembler *as, uint32_t index)
{
    const Fragment *fragment = &as->layout->fragments.items[index];
    const Tail *tail = &fragment->tail;
    char bytes[MAX_LEB128_SIZE];
    Span pattern = pattern_bytes(tail->fill, bytes);
    if (tail->kind >= TAIL_ULEB128)
        pattern.end =
            bytes + leb128_encode(expr_value(as, tail->amount).number, tail->kind == TAIL_SLEB128, bytes);
    contents_fill(as, (Place){index, fragment->size}, fragment->tail_size, pattern);
}

void contents_build(Assembler *as)
{
    const Layout *layout = as->layout;
    for (uint32_t i = 0; i < layout->sections.count; i++) {
        const AsmSection *section = &layout->sections.items[i];
        image_add_section(&as->image, (Section){.name = section->name,
                                                .size = section->size,
                                                .alignment = section->alignment,
                                                .is_code = section->flags & SECTION_IS_CODE,
                                                .is_allocated = section->flags & SECTION_IS_LOADED,
                                                .is_writable = section->flags & SECTION_IS_WRITABLE,
                                                .is_nobits = section->flags & SECTION_IS_ZEROS});
    }
    for (uint32_t i = 0; i < layout->pieces.count; i++) {
        const DataPiece *piece = &layout->pieces.items[i];
        const char *bytes = layout->bytes.items + piece->start;
        contents_fill(as, piece->place, piece->size, (Span){bytes, bytes + piece->period});
    }
    for (uint32_t i = 0; i < layout->fragments.count; i++) {
        const Fragment *fragment = &layout->fragments.items[i];
        if (fragment->tail_size && !(layout->sections.items[fragment->section].flags & SECTION_IS_ZEROS))
            fill_tail(as, i);
    }
}
