/* Settles every fragment's address. A tail's size may depend on addresses further on, so the sections are
 * gone through until nothing moves. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_PASSES = 100 };

uint32_t leb128_encode(int64_t number, bool is_signed, char bytes[MAX_LEB128_SIZE])
{
    for (uint32_t size = 1;; size++) {
        int low = (int)(number & 0x7f);
        number = is_signed ? number >> 7 : (int64_t)((uint64_t)number >> 7);
        bool is_last = number == (is_signed && (low & 0x40) ? -1 : 0);
        *bytes++ = (char)(is_last ? low : low | 0x80);
        if (is_last)
            return size;
    }
}

Span pattern_bytes(Pattern pattern, char bytes[sizeof(uint64_t)])
{
    for (size_t i = pattern.width; i-- > 0; pattern.bits >>= 8)
        bytes[i] = (char)pattern.bits;
    return (Span){bytes, bytes + pattern.width};
}

uint64_t tail_size(const Tail *tail, uint32_t address, int64_t amount)
{
    char bytes[MAX_LEB128_SIZE];
    if (tail->kind == TAIL_ALIGN) {
        uint32_t padding = -address & ((uint32_t)amount - 1);
        return tail->most && padding > tail->most ? 0 : padding;
    }
    if (tail->kind == TAIL_SPACE)
        return amount < 0 ? 0 : (uint64_t)(amount < UINT32_MAX ? amount : UINT32_MAX) * tail->fill.width;
    if (tail->kind == TAIL_ORG)
        return amount > address ? (uint64_t)amount - address : 0;
    return leb128_encode(amount, tail->kind == TAIL_SLEB128, bytes);
}

void layout_refuse_size(Assembler *as, Site site, uint32_t flags)
{
    asm_refuse(as, site, "the section is larger than the limit of %u MiB", section_size_limit(flags) >> 20);
}

typedef struct {
    uint32_t section, index;
    int32_t number;
} SubsectionKey;

static int compare_subsections(const void *left, const void *right)
{
    const SubsectionKey *a = left, *b = right;
    return a->section != b->section ? ORDER(a->section, b->section) : ORDER(a->number, b->number);
}

static void order_subsections(Layout *layout)
{
    uint32_t count = layout->subsections.count - 1;
    SubsectionKey *keys = alloc_zeroed(count, sizeof *keys);
    for (uint32_t i = 0; i < count; i++) {
        const Subsection *subsection = &layout->subsections.items[STRUCT_SUBSECTION + 1 + i];
        keys[i] = (SubsectionKey){subsection->section, STRUCT_SUBSECTION + 1 + i, subsection->number};
    }
    sort_items(keys, count, sizeof *keys, compare_subsections);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(layout->order, keys[i].index);
    free(keys);
}

static bool suits_tail(const Fragment *fragment, Value value)
{
    return value.kind == VALUE_CONSTANT || (fragment->tail.kind == TAIL_ORG && value.kind == VALUE_ADDRESS &&
                                            value.base == fragment->section);
}

/* Puts a fragment at the end of its section, and says whether its address or size changed. A size past the
 * limit is clamped, not reported, since a later pass may shrink it. */
static bool place_fragment(Assembler *as, Fragment *fragment, bool has_estimates)
{
    AsmSection *section = &as->layout->sections.items[fragment->section];
    const Tail *tail = &fragment->tail;
    uint32_t too_large = section_size_limit(section->flags) + 1;
    bool has_moved = fragment->address != section->size;
    fragment->address = section->size;
    uint32_t start = fragment->address + fragment->size;
    uint64_t size = 0;
    if (tail->kind != TAIL_NONE && (has_estimates || tail->amount.kind == EXPR_CONSTANT)) {
        Value value = expr_value(as, tail->amount);
        size = suits_tail(fragment, value) ? tail_size(tail, start, value.number) : 0;
    }
    size = size < too_large ? size : too_large;
    has_moved |= fragment->tail_size != size;
    fragment->tail_size = (uint32_t)size;
    section->size = start + size < too_large ? (uint32_t)(start + size) : too_large;
    return has_moved;
}

/* One pass over all sections. Returns a fragment that moved, one with a tail if possible; or null. */
static const Fragment *place_fragments(Assembler *as, bool has_estimates)
{
    Layout *layout = as->layout;
    const Fragment *moved = NULL;
    as->symbols->epoch++;
    for (uint32_t i = 0; i < layout->sections.count; i++)
        layout->sections.items[i].size = 0;
    for (uint32_t i = 0; i < layout->order.count; i++) {
        uint32_t index = layout->subsections.items[layout->order.items[i]].first_fragment;
        for (; index != NO_INDEX; index = layout->fragments.items[index].next) {
            Fragment *fragment = &layout->fragments.items[index];
            if (place_fragment(as, fragment, has_estimates) && (!moved || !moved->tail.kind))
                moved = fragment;
        }
    }
    return moved;
}

static void check_tail(Assembler *as, uint32_t index)
{
    const Fragment *fragment = &as->layout->fragments.items[index];
    const Tail *tail = &fragment->tail;
    uint32_t flags = as->layout->sections.items[fragment->section].flags, errors = as->errors;
    uint32_t start = fragment->address + fragment->size;
    Value value = expr_value(as, tail->amount);
    if (start + fragment->tail_size > section_size_limit(flags))
        layout_refuse_size(as, tail->site, flags);
    else if (tail->kind == TAIL_ORG && value.kind == VALUE_ADDRESS && value.base != fragment->section)
        asm_error_at(as, tail->site, "this address is in another section");
    else if (!suits_tail(fragment, value))
        value_report(as, tail->site, tail->amount, value);
    else if (tail->kind == TAIL_ORG && value.number < start)
        asm_error_at(as, tail->site, "cannot move back from address %" PRIu32 " to %" PRId64, start,
                     value.number);
    else if (tail->kind == TAIL_ALIGN && tail->fill.width && fragment->tail_size % tail->fill.width)
        asm_error_at(as, tail->site, "%" PRIu32 " bytes of padding cannot be filled with values of %d bytes",
                     fragment->tail_size, tail->fill.width);
    if (as->errors != errors)
        VECTOR_PUSH(as->layout->faults, (Place){index, fragment->size});
}

/* GNU as pads a section's end to its alignment. */
static void finish_sections(Assembler *as)
{
    uint64_t code_size = 0, data_size = 0;
    for (uint32_t i = 0; i < as->layout->sections.count; i++) {
        AsmSection *section = &as->layout->sections.items[i];
        section->size += -section->size & (section->alignment - 1);
        if (section->size > section_size_limit(section->flags))
            layout_refuse_size(as, (Site){0}, section->flags);
        *(section->flags & SECTION_IS_CODE ? &code_size : &data_size) += section->size;
    }
    if (data_size > MAX_DATA_SIZE)
        asm_refuse(as, (Site){0}, "the data sections together are larger than the limit of %d MiB",
                   MAX_DATA_SIZE >> 20);
    if (code_size > MAX_SECTION_SIZE)
        asm_refuse(as, (Site){0}, "the code sections together are larger than the limit of %d MiB",
                   MAX_SECTION_SIZE >> 20);
}

void layout_sections(Assembler *as)
{
    Layout *layout = as->layout;
    order_subsections(layout);
    place_fragments(as, false);
    const Fragment *moved;
    for (int pass = 0; (moved = place_fragments(as, true)) && asm_may_expand(as, layout->fragments.count);
         pass++)
        if (pass == MAX_PASSES)
            asm_refuse(as, moved->tail.site,
                       "this size depends on itself, or does not settle in the limit of %d passes",
                       MAX_PASSES);
    for (uint32_t i = 0; i < layout->fragments.count && !as->is_refused; i++)
        if (layout->fragments.items[i].tail.kind != TAIL_NONE)
            check_tail(as, i);
    finish_sections(as);
}
