/* Makes the words of the image's code sections from the instructions, the data and the tails. */
#include "lexer/asm/layout/output.h"

#include <stdlib.h>

static CodeWords *code_of(Assembler *as, Place place)
{
    uint32_t section = layout_section(as->layout, place);
    return section == NO_INDEX ? NULL : &as->image.code.items[section];
}

Instruction *words_find(Assembler *as, Place place)
{
    CodeWords *code = code_of(as, place);
    uint32_t index = layout_address(as->layout, place) / 4;
    return code && index < code->words.count ? &code->words.items[index] : NULL;
}

void words_mark_error(Assembler *as, Place place)
{
    Instruction *word = words_find(as, place);
    if (word)
        code_of(as, place)->kinds.items[word->address / 4] = WORD_IS_ERROR;
}

void words_mark_data(Assembler *as, Place place)
{
    Instruction *word = words_find(as, place);
    if (!word)
        return;
    word->opcode = NULL;
    code_of(as, place)->kinds.items[word->address / 4] = WORD_IS_DATA;
}

/* Gives the site's line to those words of a stretch of data that have none yet. */
static void assign_line(Assembler *as, Place place, uint32_t size, Site site)
{
    CodeWords *code = code_of(as, place);
    uint32_t address = layout_address(as->layout, place);
    for (uint32_t i = address / 4; i * 4 < address + size && i < code->words.count; i++) {
        Instruction *word = &code->words.items[i];
        if (!word->line)
            source_locate(as, site, word);
    }
}

/* Marks the whole words of a stretch as padding. Empty ones get a nop, or in an odd slot an lnop. */
static void pad(Assembler *as, Place place, uint32_t size)
{
    CodeWords *code = code_of(as, place);
    uint32_t start = layout_address(as->layout, place);
    for (uint32_t i = (start + 3) / 4; i < (start + size) / 4 && i < code->words.count; i++) {
        uint8_t *bytes = contents_at(as, place) + (i * 4 - start);
        if (!load_big_endian(bytes))
            store_big_endian(bytes, i % 2 ? WORD_LNOP : WORD_NOP);
        Instruction *word = &code->words.items[i];
        if (!word->line && i)
            word->line = word[-1].line;
        code->kinds.items[i] = WORD_IS_PADDING;
    }
}

static void describe_tail(Assembler *as, uint32_t index)
{
    const Fragment *fragment = &as->layout->fragments.items[index];
    const Tail *tail = &fragment->tail;
    Place place = {index, fragment->size};
    assign_line(as, place, fragment->tail_size, tail->site);
    bool is_nop = tail->fill.width == 4 && (tail->fill.bits == WORD_NOP || tail->fill.bits == WORD_LNOP);
    if (tail->kind == TAIL_ALIGN && (!tail->fill.width || is_nop))
        pad(as, place, fragment->tail_size);
}

/* Adds a subsection's instructions to its section's, at their addresses. Most sections have just one, whose
 * array then becomes the section's. Says whether all lie at multiples of 4. */
static bool gather_instructions(Assembler *as, Subsection *subsection)
{
    uint32_t address_bits = 0;
    Instruction *instruction = subsection->instructions.items;
    for (uint32_t i = subsection->first_fragment; i != NO_INDEX; i = as->layout->fragments.items[i].next) {
        const Fragment *fragment = &as->layout->fragments.items[i];
        for (uint32_t left = fragment->instruction_count; left; left--)
            address_bits |= instruction++->address += fragment->address;
    }
    CodeWords *code = &as->image.code.items[subsection->section];
    InstructionVector own = subsection->instructions;
    subsection->instructions = (InstructionVector){0};
    if (!code->words.items) {
        code->words = own;
    } else {
        for (uint32_t i = 0; i < own.count; i++)
            VECTOR_PUSH(code->words, own.items[i]);
        free(own.items);
    }
    return address_bits % 4 == 0;
}

static void report_misaligned(Assembler *as, const CodeWords *code)
{
    for (const Instruction *at = code->words.items; at && at < code->words.items + code->words.count; at++) {
        if (at->address % 4 == 0 || (at > code->words.items && at[-1].address % 4))
            continue;
        diag_report(as->diag, SEVERITY_ERROR, (Location){as->image.program.path, .line = at->line},
                    "the instruction is at address %u, which is no multiple of 4; put '.align 2' before it",
                    at->address);
        as->errors++;
    }
}

/* Moves each instruction to the index of its address, and makes data of the words between. It works backward,
 * so that it can do so in place. */
static void spread_instructions(Assembler *as, uint32_t section)
{
    CodeWords *code = &as->image.code.items[section];
    uint32_t count = as->layout->sections.items[section].size / 4, left = code->words.count;
    code->words.items = alloc_resize(code->words.items, count, sizeof(Instruction));
    code->kinds.items = alloc_zeroed(count, 1);
    code->words.count = code->words.capacity = code->kinds.count = code->kinds.capacity = count;
    uint8_t *bytes = left ? contents_of(as, section) : NULL;
    for (uint32_t i = count; i-- > 0;) {
        Instruction *word = &code->words.items[i];
        if (!left || code->words.items[left - 1].address / 4 != i) {
            *word = (Instruction){.address = i * 4};
            continue;
        }
        *word = code->words.items[--left];
        bool is_sound = word->opcode && word->address % 4 == 0;
        word->address = i * 4;
        code->kinds.items[i] = is_sound ? WORD_IS_INSTRUCTION : WORD_IS_ERROR;
        if (!word->opcode)
            continue;
        instruction_set_word(word, word->opcode, word->word, (int32_t)section);
        store_big_endian(bytes + i * 4, word->word);
    }
}

static void pad_section_ends(Assembler *as)
{
    const Layout *layout = as->layout;
    for (uint32_t i = 0; i < layout->order.count; i++) {
        const Subsection *subsection = &layout->subsections.items[layout->order.items[i]];
        if (i + 1 < layout->order.count &&
            layout->subsections.items[layout->order.items[i + 1]].section == subsection->section)
            continue;
        const Fragment *last = &layout->fragments.items[subsection->last_fragment];
        uint32_t size = layout->sections.items[subsection->section].size;
        pad(as, (Place){subsection->last_fragment, last->size}, size - last->address - last->size);
    }
}

void words_build(Assembler *as)
{
    const Layout *layout = as->layout;
    bool are_aligned = true;
    for (uint32_t i = 0; i < layout->order.count; i++)
        are_aligned &= gather_instructions(as, &layout->subsections.items[layout->order.items[i]]);
    for (uint32_t i = 0; i < layout->sections.count && !are_aligned; i++)
        report_misaligned(as, &as->image.code.items[i]);
    for (uint32_t i = 0; i < layout->sections.count; i++)
        if (layout->sections.items[i].flags & SECTION_IS_CODE)
            spread_instructions(as, i);
    for (uint32_t i = 0; i < layout->pieces.count; i++) {
        const DataPiece *piece = &layout->pieces.items[i];
        assign_line(as, piece->place, piece->size, piece->site);
    }
    for (uint32_t i = 0; i < layout->fragments.count; i++) {
        const Fragment *fragment = &layout->fragments.items[i];
        if (fragment->tail_size && (layout->sections.items[fragment->section].flags & SECTION_IS_CODE))
            describe_tail(as, i);
    }
    pad_section_ends(as);
}

void words_finish(Assembler *as)
{
    for (uint32_t i = 0; i < as->image.code.count; i++) {
        const CodeWords *code = &as->image.code.items[i];
        const uint8_t *bytes = as->layout->sections.items[i].bytes;
        for (uint32_t j = 0; bytes && j < code->words.count; j++)
            if (code->kinds.items[j] != WORD_IS_INSTRUCTION && !code->words.items[j].opcode)
                code->words.items[j].word = load_big_endian(bytes + j * 4);
    }
    for (uint32_t i = 0; i < as->image.program.register_names.count; i++) {
        RegisterName *entry = &as->image.program.register_names.items[i];
        Place place = {(uint32_t)entry->section, entry->address};
        entry->section = (int32_t)layout_section(as->layout, place);
        entry->address = layout_address(as->layout, place);
    }
    for (uint32_t i = 0; i < as->layout->faults.count; i++)
        words_mark_error(as, as->layout->faults.items[i]);
}
