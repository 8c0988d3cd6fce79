/* Sections and subsections, and the directives that choose among them. */
#include "lexer/asm/assembler.h"

#include <stdlib.h>

enum {
    FLAGS_OF_TEXT = SECTION_IS_CODE | SECTION_IS_LOADED,
    FLAGS_OF_DATA = SECTION_IS_LOADED | SECTION_IS_WRITABLE
};

/* What a .section directive says. */
typedef struct {
    const char *name, *group;
    Span unique_id;
    uint32_t flags;
    int64_t subsection;
    bool has_type, has_entry_size, has_link, has_group;
} SectionRequest;

/* Whether the name is `family`, or that and a further part. */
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
    VECTOR_PUSH(as->layout.subsections, (Subsection){section, number, fragment, .last_fragment = fragment});
    return as->layout.subsections.count - 1;
}

static uint32_t find_subsection(Assembler *as, uint32_t section, int32_t number)
{
    const uint32_t key[] = {section, (uint32_t)number};
    NameEntry *entry = names_enter(&as->layout.subsections_by_key, &as->scratch,
                                   (Span){(const char *)key, (const char *)key + sizeof key});
    if (entry->index == NO_INDEX)
        entry->index = add_subsection(as, section, number);
    return entry->index;
}

void section_select(Assembler *as, uint32_t subsection)
{
    Layout *layout = &as->layout;
    layout->choice.current = subsection;
    layout->flags = subsection == STRUCT_SUBSECTION
                        ? SECTION_IS_ZEROS
                        : layout->sections.items[layout->subsections.items[subsection].section].flags;
}

uint32_t section_visit(Assembler *as, uint32_t section, int32_t number)
{
    uint32_t before = as->layout.choice.current;
    section_select(as, find_subsection(as, section, number));
    return before;
}

static uint32_t add_section(Assembler *as, const SectionRequest *request)
{
    Layout *layout = &as->layout;
    uint32_t usual = usual_flags(request->name), flags = request->flags, index = layout->sections.count;
    /* Flags that a name does not usually have replace its usual ones, and any others add to them. */
    flags |= flags & ~usual & ~(uint32_t)SECTION_IS_ZEROS ? usual & SECTION_IS_ZEROS : usual;
    if (request->has_type && !(request->flags & SECTION_IS_ZEROS) && !is_of_family(request->name, ".bss"))
        flags &= ~(uint32_t)SECTION_IS_ZEROS;
    if (flags & SECTION_IS_ZEROS)
        flags &= ~(uint32_t)SECTION_IS_CODE;
    Span name = span_of(request->name);
    VECTOR_PUSH(layout->sections, (AsmSection){arena_string(asm_arena(as), name.start, span_length(name)),
                                               request->group, .alignment = 1, .flags = flags});
    uint32_t subsection = find_subsection(as, index, 0);
    uint32_t first_fragment = layout->subsections.items[subsection].first_fragment;
    layout->sections.items[index].first_fragment = first_fragment;
    if (char_starts_name(*name.start) && !symbol_defined(as, name)) {
        Expr start = {0, first_fragment, EXPR_PLACE};
        uint32_t symbol = symbol_define(as, name, BOUND_VARIABLE, start);
        as->symbols.all.items[symbol].is_section = true;
    }
    return index;
}

/* Sections of one name are distinct if their groups or their unique numbers are. */
static uint32_t find_section(Assembler *as, const SectionRequest *request)
{
    TextBuffer *key = &as->string;
    key->count = 0;
    buffer_append(key, span_of(request->name));
    VECTOR_PUSH(*key, 0);
    buffer_append(key, span_of(request->group ? request->group : ""));
    VECTOR_PUSH(*key, 0);
    buffer_append(key, request->unique_id);
    NameEntry *entry = names_enter(&as->layout.sections_by_key, &as->scratch, buffer_span(key));
    if (entry->index == NO_INDEX)
        entry->index = add_section(as, request);
    else if (request->flags && !usual_flags(request->name) &&
             ((request->flags ^ as->layout.sections.items[entry->index].flags) &
              (FLAGS_OF_TEXT | FLAGS_OF_DATA)))
        asm_error(as, NULL, "section '%.60s' had other flags before", request->name);
    return entry->index;
}

void sections_init(Assembler *as)
{
    static const char *const names[] = {
        [TEXT_SECTION] = ".text", [DATA_SECTION] = ".data", [BSS_SECTION] = ".bss"};
    add_subsection(as, NO_INDEX, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        find_section(as, &(SectionRequest){.name = names[i]});
    section_visit(as, TEXT_SECTION, 0);
    as->layout.choice.previous = NO_INDEX;
}

/* Null after an error. */
static const char *take_section_name(Assembler *as, Span *text)
{
    Span name = {text->start, text->start};
    if (span_peek(*text) == '"') {
        if (!text_take_string(as, text))
            return NULL;
        name = buffer_span(&as->string);
    } else {
        while (!span_is_empty(*text) && *text->start != ',' && !char_is_blank(*text->start))
            name.end = ++text->start;
    }
    if (!span_is_empty(name))
        return arena_string(&as->scratch, name.start, span_length(name));
    asm_error(as, text->start, "expected the name of a section");
    return NULL;
}

static void take_flags(Assembler *as, Span *text, SectionRequest *request)
{
    const char *at = text->start;
    if (!text_take_string(as, text))
        return;
    for (const char *letter = as->string.items; *letter; letter++) {
        if (char_is_digit(*letter)) {
            char *end;
            unsigned long bits = strtoul(letter, &end, 0);
            request->flags |= (bits & 1 ? SECTION_IS_WRITABLE : 0U) | (bits & 2 ? SECTION_IS_LOADED : 0U) |
                              (bits & 4 ? SECTION_IS_CODE : 0U);
            letter = end - 1;
        } else if (!strchr("awxdeoMSGTR?", *letter)) {
            asm_error(as, at, "unknown section flag '%c'", *letter);
        }
        request->flags |= *letter == 'a'   ? SECTION_IS_LOADED
                          : *letter == 'w' ? SECTION_IS_WRITABLE
                          : *letter == 'x' ? SECTION_IS_CODE
                                           : 0U;
        request->has_entry_size |= *letter == 'M';
        request->has_link |= *letter == 'o';
        request->has_group |= *letter == 'G';
        uint32_t section = as->layout.subsections.items[as->layout.choice.current].section;
        if (*letter == '?' && section != NO_INDEX)
            request->group = as->layout.sections.items[section].group;
    }
}

static Span take_field(Span *text)
{
    return span_take(text, ',') ? span_trim(span_take_until(text, ',')) : (Span){text->start, text->start};
}

/* What follows the flags: [, @type] [, entry size] [, linked symbol] [, group [, comdat]] [, unique, id] */
static void take_details(Assembler *as, Span *text, SectionRequest *request)
{
    Span rest = *text, type = take_field(&rest);
    if (span_take(&type, '@') || span_take(&type, '%') || span_take(&type, '"')) {
        request->has_type = true;
        request->flags |= span_starts_with(type, "nobits") ? SECTION_IS_ZEROS : 0U;
        *text = rest;
    }
    if (request->has_entry_size)
        take_field(text);
    if (request->has_link)
        take_field(text);
    if (request->has_group && span_take(text, ',')) {
        request->group = take_section_name(as, text);
        rest = *text;
        if (span_spells(take_field(&rest), "comdat"))
            *text = rest;
    }
    rest = *text;
    if (span_spells(take_field(&rest), "unique")) {
        request->unique_id = take_field(&rest);
        *text = rest;
    }
}

static void run_section(Assembler *as, int pushes)
{
    Span text = as->statement.text;
    SectionRequest request = {.name = take_section_name(as, &text)};
    if (!request.name)
        return;
    Span rest = text, number = take_field(&rest);
    if (pushes && char_is_digit(span_peek(number))) {
        scanner_read_number(as, number, &request.subsection);
        text = rest;
    }
    if (span_take(&text, ',')) {
        take_flags(as, &text, &request);
        take_details(as, &text, &request);
    }
    text_expect_end(as, text);
    if (pushes && asm_may_store(as, sizeof(SectionChoice)))
        VECTOR_PUSH(as->layout.pushed, as->layout.choice);
    as->layout.choice.previous = section_visit(as, find_section(as, &request), (int32_t)request.subsection);
}

enum { CURRENT_SECTION = -1 };

static void run_subsection(Assembler *as, int which)
{
    Layout *layout = &as->layout;
    uint32_t section = which == CURRENT_SECTION ? layout->subsections.items[layout->choice.current].section
                                                : (uint32_t)which;
    int64_t number;
    if (operand_number(as, 0, 0, &number) && section != NO_INDEX)
        layout->choice.previous = section_visit(as, section, (int32_t)number);
}

static void run_previous(Assembler *as, int unused)
{
    (void)unused;
    SectionChoice choice = as->layout.choice;
    if (choice.previous == NO_INDEX) {
        asm_warning(as, as->statement.site, "there is no previous section; GNU as ignores this");
        return;
    }
    section_select(as, choice.previous);
    as->layout.choice.previous = choice.current;
}

static void run_popsection(Assembler *as, int unused)
{
    (void)unused;
    Layout *layout = &as->layout;
    if (!layout->pushed.count) {
        asm_warning(as, as->statement.site, "no section has been pushed; GNU as ignores this");
        return;
    }
    layout->choice = layout->pushed.items[--layout->pushed.count];
    section_select(as, layout->choice.current);
}

static void run_struct(Assembler *as, int unused)
{
    (void)unused;
    int64_t start;
    if (!operand_number(as, 0, 0, &start))
        return;
    as->layout.choice.previous = as->layout.choice.current;
    section_select(as, STRUCT_SUBSECTION);
    emit_org(as, expr_constant(start), 0);
}

void sections_free(Layout *layout)
{
    for (uint32_t i = 0; i < layout->subsections.count; i++)
        free(layout->subsections.items[i].instructions.items);
    free(layout->sections.items);
    free(layout->subsections.items);
    free(layout->fragments.items);
    free(layout->sections_by_key.entries);
    free(layout->subsections_by_key.entries);
    free(layout->pushed.items);
    free(layout->pieces.items);
    free(layout->bytes.items);
    free(layout->fixups.items);
    free(layout->relocs.items);
    free(layout->faults.items);
    free(layout->order.items);
}

const Directive section_directives[] = {
    {".text", run_subsection, TEXT_SECTION, SYNTAX_LIST, 0, 1},
    {".data", run_subsection, DATA_SECTION, SYNTAX_LIST, 0, 1},
    {".subsection", run_subsection, CURRENT_SECTION, SYNTAX_LIST, 0, 1},
    {".section", run_section, false, SYNTAX_TEXT, 0, 0},
    {".section.s", run_section, false, SYNTAX_TEXT, 0, 0},
    {".sect", run_section, false, SYNTAX_TEXT, 0, 0},
    {".sect.s", run_section, false, SYNTAX_TEXT, 0, 0},
    {".pushsection", run_section, true, SYNTAX_TEXT, 0, 0},
    {".popsection", run_popsection, 0, SYNTAX_LIST, 0, 0},
    {".previous", run_previous, 0, SYNTAX_LIST, 0, 0},
    {".struct", run_struct, 0, SYNTAX_LIST, 0, 1},
    {".offset", run_struct, 0, SYNTAX_LIST, 0, 1},
    {0},
};
