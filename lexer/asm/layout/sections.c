/* Creates and finds sections and subsections. */
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"

#include <stdlib.h>

enum {
    FLAGS_OF_TEXT = SECTION_IS_CODE | SECTION_IS_LOADED,
    FLAGS_OF_DATA = SECTION_IS_LOADED | SECTION_IS_WRITABLE
};

/* ".text" and ".text.f" are of the family ".text", and ".textual" is not. */
static bool is_of_family(const char *name, const char *family)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && (!name[length] || name[length] == '.');
}

/* The flags that ELF gives a section for its name alone. */
static uint32_t usual_flags(const char *name)
{
    static const struct {
        const char *name;
        bool is_family;
        uint32_t flags;
    } usual[] = {
        {".text", true, FLAGS_OF_TEXT},
        {".init", false, FLAGS_OF_TEXT},
        {".fini", false, FLAGS_OF_TEXT},
        {".plt", false, FLAGS_OF_TEXT},
        {".data", true, FLAGS_OF_DATA},
        {".data1", false, FLAGS_OF_DATA},
        {".tdata", true, FLAGS_OF_DATA},
        {".got", false, FLAGS_OF_DATA},
        {".persistent", true, FLAGS_OF_DATA},
        {".preinit_array", true, FLAGS_OF_DATA},
        {".init_array", true, FLAGS_OF_DATA},
        {".fini_array", true, FLAGS_OF_DATA},
        {".rodata", true, SECTION_IS_LOADED},
        {".rodata1", false, SECTION_IS_LOADED},
        {".bss", true, FLAGS_OF_DATA | SECTION_IS_ZEROS},
        {".tbss", true, FLAGS_OF_DATA | SECTION_IS_ZEROS},
        {".noinit", true, FLAGS_OF_DATA | SECTION_IS_ZEROS},
        {".gnu.linkonce.b", true, FLAGS_OF_DATA | SECTION_IS_ZEROS},
        {".toe", false, SECTION_IS_LOADED | SECTION_IS_ZEROS},
        {"._ea", false, SECTION_IS_WRITABLE},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i].is_family ? is_of_family(name, usual[i].name) : !strcmp(name, usual[i].name))
            return usual[i].flags;
    return strncmp(name, ".debug", strlen(".debug")) == 0 ? SECTION_IS_DEBUG : 0;
}

static uint32_t add_subsection(Assembler *as, uint32_t section, int32_t number)
{
    enum { FIRST_INSTRUCTIONS = 8 };
    asm_may_store(as, sizeof(Subsection) + FIRST_INSTRUCTIONS * sizeof(Instruction));
    uint32_t fragment = emit_new_fragment(as, section);
    VECTOR_PUSH(as->layout->subsections, (Subsection){section, number, fragment, .last_fragment = fragment});
    return as->layout->subsections.count - 1;
}

static uint32_t find_subsection(Assembler *as, uint32_t section, int32_t number)
{
    const uint32_t key[] = {section, (uint32_t)number};
    uint32_t *entry = names_enter(&as->layout->subsections_by_key, &as->scratch,
                                  (Span){(const char *)key, (const char *)key + sizeof key});
    if (*entry == NO_INDEX)
        *entry = add_subsection(as, section, number);
    return *entry;
}

void section_select(Assembler *as, uint32_t subsection)
{
    Layout *layout = as->layout;
    layout->choice.current = subsection;
    layout->flags = subsection == STRUCT_SUBSECTION
                        ? SECTION_IS_ZEROS
                        : layout->sections.items[layout->subsections.items[subsection].section].flags;
}

uint32_t section_visit(Assembler *as, uint32_t section, int32_t number)
{
    uint32_t before = as->layout->choice.current;
    section_select(as, find_subsection(as, section, number));
    return before;
}

static uint32_t add_section(Assembler *as, const SectionRequest *request)
{
    Layout *layout = as->layout;
    uint32_t usual = usual_flags(request->name), flags = request->flags, index = layout->sections.count;
    /* As in GNU as, the name's usual flags are added, unless the request has one that they lack. */
    flags |= flags & ~usual & ~(uint32_t)SECTION_IS_ZEROS ? usual & SECTION_IS_ZEROS : usual;
    if (request->has_type && !(request->flags & SECTION_IS_ZEROS) && !is_of_family(request->name, ".bss"))
        flags &= ~(uint32_t)SECTION_IS_ZEROS;
    if (flags & SECTION_IS_ZEROS)
        flags &= ~(uint32_t)SECTION_IS_CODE;
    if (request->has_entry_size)
        flags |= SECTION_IS_MERGED;
    Span name = span_of(request->name);
    VECTOR_PUSH(layout->sections,
                (AsmSection){span_copy(asm_arena(as), name), request->group, .alignment = 1, .flags = flags});
    uint32_t subsection = find_subsection(as, index, 0);
    uint32_t first_fragment = layout->subsections.items[subsection].first_fragment;
    layout->sections.items[index].first_fragment = first_fragment;
    if (char_starts_name(*name.start) && !symbol_defined(as, name)) {
        Expr start = {0, first_fragment, EXPR_PLACE};
        uint32_t symbol = symbol_define(as, name, BOUND_VARIABLE, start);
        as->symbols->all.items[symbol].is_section = true;
    }
    return index;
}

/* Sections of one name are distinct if their groups or their unique numbers are. */
uint32_t section_find(Assembler *as, const SectionRequest *request)
{
    TextBuffer *key = &as->string;
    key->count = 0;
    buffer_append(key, span_of(request->name));
    VECTOR_PUSH(*key, 0);
    buffer_append(key, span_of(request->group ? request->group : ""));
    VECTOR_PUSH(*key, 0);
    buffer_append(key, request->unique_id);
    uint32_t *entry = names_enter(&as->layout->sections_by_key, &as->scratch, buffer_span(key));
    if (*entry == NO_INDEX)
        *entry = add_section(as, request);
    else if (request->flags && !usual_flags(request->name) &&
             ((request->flags ^ as->layout->sections.items[*entry].flags) & (FLAGS_OF_TEXT | FLAGS_OF_DATA)))
        asm_error(as, NULL, "section '%.60s' had other flags before", request->name);
    return *entry;
}

void sections_init(Assembler *as)
{
    static const char *const names[] = {
        [TEXT_SECTION] = ".text", [DATA_SECTION] = ".data", [BSS_SECTION] = ".bss"};
    add_subsection(as, NO_INDEX, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        section_find(as, &(SectionRequest){.name = names[i]});
    section_visit(as, TEXT_SECTION, 0);
    as->layout->choice.previous = NO_INDEX;
}

void sections_free(Layout *layout)
{
    for (uint32_t i = 0; i < layout->subsections.count; i++)
        free(layout->subsections.items[i].instructions.items);
    free(layout->sections.items);
    free(layout->subsections.items);
    free(layout->fragments.items);
    name_index_free(&layout->sections_by_key);
    name_index_free(&layout->subsections_by_key);
    free(layout->pushed.items);
    free(layout->pieces.items);
    free(layout->bytes.items);
    free(layout->fixups.items);
    free(layout->relocs.items);
    free(layout->faults.items);
    free(layout->order.items);
}
