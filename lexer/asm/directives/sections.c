/* The directives that choose a section or a subsection. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <stdlib.h>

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
        return span_copy(&as->scratch, name);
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
        uint32_t section = as->layout->subsections.items[as->layout->choice.current].section;
        if (*letter == '?' && section != NO_INDEX)
            request->group = as->layout->sections.items[section].group;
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
        as->parse_number(as, number, &request.subsection);
        text = rest;
    }
    if (span_take(&text, ',')) {
        take_flags(as, &text, &request);
        take_details(as, &text, &request);
    }
    text_expect_end(as, text);
    if (pushes && asm_may_store(as, sizeof(SectionChoice)))
        VECTOR_PUSH(as->layout->pushed, as->layout->choice);
    as->layout->choice.previous = section_visit(as, section_find(as, &request), (int32_t)request.subsection);
}

enum { CURRENT_SECTION = -1 };

static void run_subsection(Assembler *as, int which)
{
    Layout *layout = as->layout;
    uint32_t section = which == CURRENT_SECTION ? layout->subsections.items[layout->choice.current].section
                                                : (uint32_t)which;
    int64_t number;
    if (operand_number(as, 0, 0, &number) && section != NO_INDEX)
        layout->choice.previous = section_visit(as, section, (int32_t)number);
}

static void run_previous(Assembler *as, int unused)
{
    (void)unused;
    SectionChoice choice = as->layout->choice;
    if (choice.previous == NO_INDEX) {
        asm_warning(as, as->statement.site, "there is no previous section; GNU as ignores this");
        return;
    }
    section_select(as, choice.previous);
    as->layout->choice.previous = choice.current;
}

static void run_popsection(Assembler *as, int unused)
{
    (void)unused;
    Layout *layout = as->layout;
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
    as->layout->choice.previous = as->layout->choice.current;
    section_select(as, STRUCT_SUBSECTION);
    emit_org(as, expr_constant(start), 0);
}

const Directive section_directives[] = {
    {".text", run_subsection, TEXT_SECTION, SYNTAX_LIST, 0, 1, DIRECTIVE_SECTION},
    {".data", run_subsection, DATA_SECTION, SYNTAX_LIST, 0, 1, DIRECTIVE_SECTION},
    {".subsection", run_subsection, CURRENT_SECTION, SYNTAX_LIST, 0, 1, DIRECTIVE_SECTION},
    {".section .section.s .sect .sect.s", run_section, false, SYNTAX_TEXT, 0, 0, DIRECTIVE_SECTION},
    {".pushsection", run_section, true, SYNTAX_TEXT, 0, 0, DIRECTIVE_SECTION},
    {".popsection", run_popsection, 0, SYNTAX_LIST, 0, 0, DIRECTIVE_SECTION},
    {".previous", run_previous, 0, SYNTAX_LIST, 0, 0, DIRECTIVE_SECTION},
    {".struct .offset", run_struct, 0, SYNTAX_LIST, 0, 1, DIRECTIVE_OTHER},
    {0},
};
