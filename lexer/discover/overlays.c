/* Follows GNU ld's overlay stubs. A branch into an overlay goes to a stub, which tells the overlay manager
 * what to load and where to go on. There are three forms (build_stub in ld's elf32-spu.c):
 *
 *     usually             ila $78,OVERLAY; lnop; ila $79,ADDRESS; br __ovly_load
 *     --compact-stubs     brsl $75,__ovly_load; .word OVERLAY << 18 | ADDRESS
 *     --soft-icache       .word SET << 18 | ADDRESS; brasl $75,__icache_br_handler; .quad for the manager
 *
 * The last is entered at its second word.
 */
#include <stdlib.h>
#include <string.h>

#include "lexer/discover/discover.h"

enum { MANAGER_LINK_REGISTER = 75, OVERLAY_REGISTER = 78, ADDRESS_REGISTER = 79 };

typedef struct {
    uint32_t address, size;
    int32_t section;
} OverlaySection;

typedef VECTOR(OverlaySection) OverlaySections;

static int compare_sections(const void *left, const void *right)
{
    const OverlaySection *a = left, *b = right;
    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->section, b->section);
}

/* The loaded sections, by address and then by their order in the file. ld treats one named .ovl.init as the
 * first content of a buffer, and not as an overlay; it is listed with no section. */
static OverlaySections sort_loaded_sections(const Program *program)
{
    OverlaySections loaded = {0};
    for (uint32_t i = 0; i < program->sections.count; i++) {
        const Section *section = &program->sections.items[i];
        bool is_initial = strncmp(section->name, ".ovl.init", 9) == 0;
        if (section->is_allocated && section->size)
            VECTOR_PUSH(loaded, (OverlaySection){section->address, section->size,
                                                 is_initial ? SECTION_CONSTANT : (int32_t)i});
    }
    sort_items(loaded.items, loaded.count, sizeof *loaded.items, compare_sections);
    return loaded;
}

/* A section that overlaps another is an overlay. ld numbers them from 1, in this order. */
static OverlaySections list_overlays(const Program *program)
{
    OverlaySections loaded = sort_loaded_sections(program), overlays = {0};
    uint64_t end_before = 0;
    for (const OverlaySection *at = loaded.items; loaded.count && at < loaded.items + loaded.count; at++) {
        uint64_t end = (uint64_t)at->address + at->size;
        bool overlaps_next = at + 1 < loaded.items + loaded.count && at[1].address < end;
        if (at->section >= 0 && (at->address < end_before || overlaps_next))
            VECTOR_PUSH(overlays, *at);
        end_before = MAXIMUM(end_before, end);
    }
    free(loaded.items);
    return overlays;
}

/* The position of the first overlay that starts at or after an address. */
static uint32_t first_overlay_from(const OverlaySections *overlays, uint32_t address)
{
    uint32_t low = 0, high = overlays->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (overlays->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The software cache names an overlay by its set: its rank, from 1, among those that share a cache line. */
static uint32_t overlay_of_set(const OverlaySections *overlays, uint32_t set, uint32_t address)
{
    uint32_t after = first_overlay_from(overlays, address + 1);
    return after ? first_overlay_from(overlays, overlays->items[after - 1].address) + set : NO_INDEX;
}

static bool writes(const Instruction *word, OpcodeId id, unsigned target)
{
    return word->opcode && instruction_is(word, id) && word->writes == target;
}

typedef struct {
    WordRef callee;            /* none if this is no stub */
    uint32_t data, data_count; /* the stub's words of data, from the first; its entry may lie among them */
} OverlayStub;

static OverlayStub read_stub(const Discovery *discovery, const OverlaySections *overlays, WordRef entry)
{
    const Instruction *words = &entry.code->words[entry.index];
    uint32_t left = entry.code->count - entry.index, overlay, address;
    OverlayStub stub = {0};
    if (left >= 4 && writes(&words[0], OP_ILA, OVERLAY_REGISTER) && words[1].word == WORD_LNOP &&
        writes(&words[2], OP_ILA, ADDRESS_REGISTER) && words[3].opcode &&
        words[3].opcode->kind == KIND_JUMP) {
        overlay = (uint32_t)words[0].immediate.value;
        address = (uint32_t)words[2].immediate.value;
    } else if (left >= 3 && entry.index && words->address % 16 == 4 &&
               writes(words, OP_BRASL, MANAGER_LINK_REGISTER)) {
        address = words[-1].word % LOCAL_STORE_SIZE;
        /* A cache line that only one section uses overlaps nothing, and so is not among the overlays. */
        bool is_shared = discovery->section_map[address / 4] < 0;
        overlay = is_shared ? overlay_of_set(overlays, words[-1].word / LOCAL_STORE_SIZE, address) : 0;
        stub = (OverlayStub){.data = entry.index - 1, .data_count = 4};
    } else if (left >= 2 && (writes(words, OP_BRSL, MANAGER_LINK_REGISTER) ||
                             writes(words, OP_BRASL, MANAGER_LINK_REGISTER))) {
        overlay = words[1].word / LOCAL_STORE_SIZE;
        address = words[1].word % LOCAL_STORE_SIZE;
        stub = (OverlayStub){.data = entry.index + 1, .data_count = 1};
    } else {
        return stub;
    }
    /* Overlay 0 is the code that is always loaded. */
    if (overlay <= overlays->count)
        stub.callee = word_at(
            discovery, overlay ? overlays->items[overlay - 1].section : discovery->section_map[address / 4],
            address);
    return stub;
}

/* Says whether the instruction is a branch that went to a stub. A hint is turned with its branch. */
static bool follow_stub(const Discovery *discovery, const OverlaySections *overlays, Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (!opcode || (!opcode_is_branch(opcode) && opcode->kind != KIND_HINT))
        return false;
    WordRef entry =
        word_at(discovery, instruction->immediate.section, (uint32_t)instruction->immediate.value);
    OverlayStub stub = entry.code ? read_stub(discovery, overlays, entry) : (OverlayStub){0};
    if (!stub.callee.code)
        return false;
    mark_word(entry, MARK_DECLARED);
    for (uint32_t i = stub.data; i < stub.data + stub.data_count; i++)
        mark_word((WordRef){entry.code, i}, i == entry.index ? 0 : MARK_OBJECT);
    instruction->immediate = (Immediate){(int32_t)stub.callee.code->words[stub.callee.index].address,
                                         stub.callee.code->section, NO_INDEX};
    return opcode->kind != KIND_HINT;
}

/* With the software cache a hint gets no stub. It holds the callee's own address, which several overlays
 * share, so it takes the section from its branch. */
static void place_hints(const Discovery *discovery, const SectionWords *code)
{
    for (Instruction *hint = code->words; code->count && hint < code->words + code->count; hint++) {
        if (!hint->opcode || hint->opcode->kind != KIND_HINT)
            continue;
        WordRef branch = word_at(discovery, code->section, hint->hinted_branch);
        if (branch.code && code->words[branch.index].opcode &&
            branch_target_word(discovery, &code->words[branch.index]).code &&
            code->words[branch.index].immediate.value == hint->immediate.value &&
            !instruction_is(hint, OP_HBR))
            hint->immediate = code->words[branch.index].immediate;
    }
}

void follow_overlay_stubs(Discovery *discovery)
{
    if (!discovery->program->is_linked)
        return;
    OverlaySections overlays = list_overlays(discovery->program);
    discovery->program->has_overlays |= overlays.count > 0;
    bool has_stubs = false;
    for (uint32_t s = 0; overlays.count && s < discovery->section_count; s++)
        for (uint32_t i = 0; i < discovery->sections[s].count; i++)
            has_stubs |= follow_stub(discovery, &overlays, &discovery->sections[s].words[i]);
    for (uint32_t s = 0; has_stubs && s < discovery->section_count; s++)
        place_hints(discovery, &discovery->sections[s]);
    if (has_stubs)
        image_note(discovery->image,
                   "A call through an overlay stub is shown as a call of the function behind it. What the "
                   "stub, the overlay manager and loading the overlay add to that call is not counted.");
    free(overlays.items);
}
