/* Marks on each word what the symbols and the references to it say. */
#include "lexer/discover/discover.h"

/* Marks the words within a symbol's size. Those before `*covered` have the mark already, and skipping them
 * keeps many overlapping symbols cheap. */
static void mark_extent(WordRef at, uint32_t size, uint16_t mark, uint32_t *covered)
{
    uint32_t words = size / 4 + (size % 4 != 0), left = at.code->count - at.index;
    uint32_t end = at.index + (words < left ? words : left);
    for (uint32_t i = at.index > *covered ? at.index : *covered; i < end; i++)
        at.code->marks[i] |= mark;
    if (end > *covered)
        *covered = end;
}

static void mark_symbols(const Discovery *discovery)
{
    const Program *program = discovery->program;
    const SectionWords *code = NULL;
    uint32_t sized_until = 0, object_until = 0;
    for (uint32_t i = 0; i < program->labels.count; i++) {
        const Symbol *symbol = &program->symbols.items[program->labels.items[i]];
        WordRef at = word_at(discovery, symbol->section, symbol->address);
        if (!at.code || symbol->is_temporary)
            continue;
        if (at.code != code)
            sized_until = object_until = 0;
        code = at.code;
        code->marks[at.index] |= MARK_LABEL | (symbol->is_global ? MARK_GLOBAL : 0);
        if (symbol->type == SYMBOL_OBJECT) {
            mark_extent(at, symbol->size ? symbol->size : 4, MARK_OBJECT, &object_until);
        } else if (symbol->type == SYMBOL_FUNCTION || symbol->size) {
            code->marks[at.index] |= MARK_DECLARED;
            mark_extent(at, symbol->size, MARK_SIZED, &sized_until);
        }
    }
}

static void mark_pointers(const Discovery *discovery)
{
    for (uint32_t i = 0; i < discovery->program->code_pointers.count; i++) {
        const CodePointer *pointer = &discovery->program->code_pointers.items[i];
        mark_word(word_at(discovery, pointer->section, pointer->address), MARK_OBJECT);
        mark_word(word_at(discovery, pointer->target_section, pointer->target), MARK_POINTED_TO);
    }
}

static void mark_branch(const Discovery *discovery, const SectionWords *code, const Instruction *instruction)
{
    WordRef target = branch_target_word(discovery, instruction);
    if (instruction_is_call(instruction, code->section)) {
        mark_word(target, MARK_CALLED);
        return;
    }
    mark_word(target, opcode_is_conditional(instruction->opcode) ? MARK_COND_TARGET : MARK_JUMPED_TO);
    if (target.code == code && (uint32_t)instruction->immediate.value > instruction->address)
        mark_word(target, MARK_FORWARD_TARGET);
}

static void mark_reference(const Discovery *discovery, const SectionWords *code,
                           const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    int32_t section = instruction->immediate.section;
    uint32_t address = (uint32_t)instruction->immediate.value;
    if (opcode_is_branch(opcode)) {
        mark_branch(discovery, code, instruction);
    } else if (section < 0) {
        if (has_leading_operand(opcode, OPERAND_U18) && address)
            mark_word(word_at(discovery, section_holding(discovery, code, address), address), MARK_ADDRESSED);
    } else if (opcode->kind == KIND_LOAD || opcode->kind == KIND_STORE) {
        for (uint32_t word = address & ~3U, end = (address | 15) + 1; word != end; word += 4)
            mark_word(word_at(discovery, section, word), MARK_LOADED);
    } else if (opcode->kind != KIND_HINT) {
        mark_word(word_at(discovery, section, address), MARK_ADDRESSED);
    }
}

/* Until it is known which words are code, each that may be counts. */
static void mark_references(const Discovery *discovery, bool is_code_known)
{
    /* Only in a linked file can a plain number be an address. */
    bool is_linked = discovery->program->is_linked;
    for (const SectionWords *code = discovery->sections;
         code < discovery->sections + discovery->section_count; code++)
        for (uint32_t i = 0; i < code->count; i++)
            if ((is_linked || code->words[i].immediate.section >= 0) && code->words[i].opcode &&
                (is_code_known ? code->marks[i] & MARK_CODE : code->kinds[i] != WORD_IS_DATA))
                mark_reference(discovery, code, &code->words[i]);
}

void mark_references_of_code(Discovery *discovery)
{
    enum { REFERENCES = MARK_CALLED | MARK_BRANCHED_TO | MARK_FORWARD_TARGET | MARK_ADDRESSED | MARK_LOADED };
    for (const SectionWords *code = discovery->sections;
         code < discovery->sections + discovery->section_count; code++)
        for (uint32_t i = 0; i < code->count; i++)
            code->marks[i] &= (uint16_t)~REFERENCES;
    mark_references(discovery, true);
}

/* Padding ends on a multiple of 8, so an even word is padding only if the odd one after it is. The last word
 * within a function's size is not: .size comes before any .align. */
static bool looks_like_padding(const SectionWords *code, uint32_t index)
{
    const Instruction *instruction = &code->words[index];
    unsigned next = code->marks[index + 1];
    if (instruction->word != WORD_NOP && instruction->word != WORD_LNOP)
        return false;
    if (instruction->address % 8 == 0)
        return instruction->word == WORD_NOP && (next & MARK_PADDING) && !(next & MARK_ENTRY);
    return !(code->marks[index] & MARK_SIZED) || (next & (MARK_SIZED | MARK_DECLARED)) == MARK_SIZED;
}

static void mark_padding(const SectionWords *code, uint32_t alignment)
{
    for (uint32_t i = code->count; i-- > 0;)
        if (code->kinds[i] == WORD_IS_PADDING ||
            (code->kinds[i] == WORD_IS_UNKNOWN && alignment >= 8 && looks_like_padding(code, i)))
            code->marks[i] |= MARK_PADDING;
}

void mark_words(Discovery *discovery)
{
    mark_symbols(discovery);
    mark_pointers(discovery);
    mark_references(discovery, false);
    for (uint32_t i = 0; i < discovery->section_count; i++)
        mark_padding(&discovery->sections[i], discovery->program->sections.items[i].alignment);
}
