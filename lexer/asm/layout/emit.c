/* Adds instructions, data and gaps to the current subsection. */
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"

uint32_t emit_new_fragment(Assembler *as, uint32_t section)
{
    asm_may_store(as, sizeof(Fragment));
    VECTOR_PUSH(as->layout->fragments, (Fragment){.section = section, .next = NO_INDEX});
    return as->layout->fragments.count - 1;
}

static bool grow(Assembler *as, uint64_t size)
{
    Fragment *fragment = current_fragment(as);
    if (size > section_size_limit(as->layout->flags) - fragment->size) {
        layout_refuse_size(as, as->statement.site, as->layout->flags);
        return false;
    }
    fragment->size += (uint32_t)size;
    current_subsection(as)->is_after_label = false;
    return true;
}

static void add_piece(Assembler *as, Place place, uint32_t size, Span pattern)
{
    Layout *layout = as->layout;
    uint32_t period = (uint32_t)span_length(pattern);
    /* Data in a row makes one piece, except in code, where each word keeps its own line. */
    bool has_last = layout->pieces.count > 0;
    DataPiece *last = has_last ? &layout->pieces.items[layout->pieces.count - 1] : NULL;
    if (has_last && !(layout->flags & SECTION_IS_CODE) && size == period && last->size == last->period &&
        last->place.fragment == place.fragment && last->place.offset + last->size == place.offset)
        last->period = last->size += size;
    else if (asm_may_store(as, sizeof(DataPiece)))
        VECTOR_PUSH(layout->pieces,
                    (DataPiece){as->statement.site, place, size, layout->bytes.count, period});
    if (asm_may_store(as, period))
        buffer_append(&layout->bytes, pattern);
}

void emit_bytes(Assembler *as, Span bytes, uint64_t count)
{
    uint64_t size = MINIMUM(count, UINT32_MAX) * span_length(bytes);
    uint32_t flags = as->layout->flags;
    Place place = emit_place(as);
    if (!size || !grow(as, size) || (span_is_zeros(bytes) && !(flags & SECTION_IS_CODE)))
        return;
    if (flags & SECTION_IS_ZEROS)
        asm_error(as, NULL, "this section holds only zeros");
    else
        add_piece(as, place, (uint32_t)size, bytes);
}

void emit_pattern(Assembler *as, Pattern pattern, uint64_t count)
{
    char bytes[sizeof pattern.bits];
    emit_bytes(as, pattern_bytes(pattern, bytes), count);
}

/* A .struct has no fragments to lay out later, so a size must be known at once. */
static void advance_struct(Assembler *as, Tail tail)
{
    int64_t amount, here = emit_location(as).number;
    if (!expr_is_known(as, tail.amount, &amount) || tail.kind > TAIL_ORG) {
        asm_error(as, NULL, "within .struct, sizes must be numbers that are known");
    } else if (tail.kind == TAIL_ORG) {
        as->layout->struct_start = amount;
        current_fragment(as)->size = 0;
    } else {
        grow(as, tail_size(&tail, (uint32_t)here, amount));
    }
}

void emit_tail(Assembler *as, Tail tail)
{
    tail.site = as->statement.site;
    if (is_in_struct(as)) {
        advance_struct(as, tail);
        return;
    }
    Subsection *subsection = current_subsection(as);
    uint32_t next = emit_new_fragment(as, subsection->section);
    Fragment *fragment = current_fragment(as);
    fragment->tail = tail;
    fragment->next = next;
    subsection->last_fragment = next;
}

void emit_alignment(Assembler *as, uint32_t boundary, Pattern fill, uint32_t most)
{
    if (boundary <= 1)
        return;
    if (as->layout->flags & SECTION_IS_ZEROS)
        fill = (Pattern){0};
    emit_tail(as, (Tail){TAIL_ALIGN, most, expr_constant(boundary), .fill = fill});
    if (is_in_struct(as))
        return;
    AsmSection *section = &as->layout->sections.items[current_subsection(as)->section];
    if (section->alignment < boundary)
        section->alignment = boundary;
}

void emit_org(Assembler *as, Expr address, uint8_t fill)
{
    emit_tail(as, (Tail){TAIL_ORG, .amount = address, .fill = {fill, 1}});
}

void emit_fixup(Assembler *as, Fixup fixup)
{
    if (fixup.kind != FIXUP_SIZE && (as->layout->flags & SECTION_IS_ZEROS))
        asm_error(as, NULL, "this section holds only zeros");
    else if (asm_may_store(as, sizeof fixup))
        VECTOR_PUSH(as->layout->fixups, fixup);
}

static void skip_stray_instruction(Assembler *as)
{
    if (as->layout->flags & SECTION_IS_ZEROS) {
        asm_error(as, NULL, "this section holds only zeros, so no instruction can be in it");
        return;
    }
    AsmSection *section = &as->layout->sections.items[current_subsection(as)->section];
    if (section->holds_stray_code)
        return;
    section->holds_stray_code = true;
    asm_warning(
        as, as->statement.site,
        "section '%.60s' is not executable, so its instructions are not timed; give it the flags \"ax\"",
        section->name);
    VECTOR_PUSH(as->image.program.skipped,
                (Skipped){arena_printf(asm_arena(as), "%s", section->name), "the section is not executable"});
}

void emit_instruction(Assembler *as, const Opcode *opcode, uint32_t word, Span text)
{
    Site site = as->statement.site;
    SourcePlace source = as->layout->pending_line;
    as->layout->pending_line.line = 0;
    Fragment *fragment = current_fragment(as);
    if (!(as->layout->flags & SECTION_IS_CODE)) {
        if (opcode)
            skip_stray_instruction(as);
        emit_pattern(as, (Pattern){word, 4}, 1);
        return;
    }
    if (!grow(as, 4))
        return;
    if (++as->layout->instruction_count > MAX_INSTRUCTIONS)
        asm_refuse(as, site, "more than the limit of %d instructions", MAX_INSTRUCTIONS);
    fragment->instruction_count++;
    InstructionVector *instructions = &current_subsection(as)->instructions;
    VECTOR_PUSH(*instructions, (Instruction){.opcode = opcode,
                                             .text = span_is_empty(text) ? NULL : site.at,
                                             .text_length = (uint32_t)span_length(text),
                                             .address = fragment->size - 4,
                                             .word = word,
                                             .source = source});
    source_locate(as, site, &instructions->items[instructions->count - 1]);
}
