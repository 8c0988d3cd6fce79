/* .file and .loc. As in the line table that GNU as would write, a .loc starts at the next instruction and
 * holds for all that follows it in that section. */
#include "lexer/asm/directives/lines.h"
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/output.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t numbered_file(Assembler *as, int64_t number)
{
    SourceLines *lines = as->lines;
    /* A compiler's .loc nearly always names the file of the one before. */
    if (lines->files.count && lines->files.items[lines->latest_file].number == number)
        return lines->latest_file;
    const char *key = (const char *)&number;
    uint32_t *entry = names_enter(&lines->files_by_number, &as->scratch, (Span){key, key + sizeof number});
    if (*entry == NO_INDEX) {
        asm_may_store(as, 4 * sizeof(NumberedFile));
        *entry = lines->files.count;
        VECTOR_PUSH(lines->files, (NumberedFile){number, NO_INDEX, as->statement.site});
    }
    return lines->latest_file = *entry;
}

static bool read_file_number(Assembler *as, int64_t *number)
{
    if (!operand_number(as, 0, 0, number))
        return false;
    if (*number < 0) {
        asm_error(as, as->statement.operands[0].text.start, "the file number is negative");
        return false;
    }
    return true;
}

/* `.file "name"`, or `.file NUMBER ["folder"] "name" [md5 SUM]`. */
static void run_file(Assembler *as, int unused)
{
    (void)unused;
    const CurrentStatement *statement = &as->statement;
    int64_t number;
    if ((statement->operand_count == 1 && statement->operands[0].form == FORM_STRING) ||
        !read_file_number(as, &number))
        return;
    uint32_t index = numbered_file(as, number);
    Span text = {statement->operands[0].text.end, statement->text.end};
    if (!text_take_string(as, &text))
        return;
    NumberedFile *file = &as->lines->files.items[index];
    if (span_peek(text) == '"') {
        /* File 0's folder is the one that all others are relative to. */
        if (!file->number || !as->string.count || text.start[1] == '/')
            as->string.count = 0;
        else
            VECTOR_PUSH(as->string, '/');
        span_take_string(&text, &as->string);
    }
    if (!span_starts_with(span_trim(text), "md5") && !text_expect_end(as, text))
        return;

    Span path = buffer_span(&as->string);
    uint32_t name = image_source_file(&as->image, path.start, span_length(path));
    if (file->name != NO_INDEX && file->name != name)
        asm_error(as, NULL, "file %" PRId64 " is already '%s'", file->number,
                  as->image.program.source_files.items[file->name]);
    else
        file->name = name;
}

static void start_pending_line_here(Assembler *as)
{
    SourceLines *lines = as->lines;
    if (as->layout->pending_line.line && (as->layout->flags & SECTION_IS_CODE) &&
        asm_may_store(as, sizeof(LineRow)))
        VECTOR_PUSH(lines->rows, (LineRow){emit_place(as), as->layout->pending_line});
    as->layout->pending_line.line = 0;
}

/* Checks what follows the line number, and says whether it has a view. */
static bool read_loc_options(Assembler *as)
{
    const CurrentStatement *statement = &as->statement;
    bool has_view = false;
    for (uint32_t i = 2; i < statement->operand_count; i++) {
        const Operand *operand = &statement->operands[i], *before = operand - 1;
        int64_t number;
        Span name;
        if (operand->form == FORM_KEYWORD)
            continue;
        if (before->form != FORM_KEYWORD && (i > 2 || operand->value.kind != EXPR_CONSTANT)) {
            text_expect_end(as, operand->text);
        } else if (!span_spells(before->text, "view")) {
            operand_number(as, i, 0, &number);
        } else {
            has_view = true;
            if (char_starts_name(*operand->text.start) && operand_name(as, i, &name))
                symbol_define(as, name, BOUND_VARIABLE, expr_constant(0));
        }
    }
    return has_view;
}

static void run_loc(Assembler *as, int unused)
{
    (void)unused;
    int64_t file, line;
    if (!read_file_number(as, &file) || !operand_number(as, 1, 0, &line))
        return;
    SourcePlace source = {numbered_file(as, file), (uint32_t)line};
    start_pending_line_here(as);
    as->layout->pending_line = source;
    if (read_loc_options(as))
        start_pending_line_here(as);
}

void lines_assign(Assembler *as)
{
    const SourceLines *lines = as->lines;
    for (uint32_t i = 0; i < lines->files.count; i++) {
        VECTOR_PUSH(as->image.file_numbers,
                    (FileNumber){lines->files.items[i].number, lines->files.items[i].name});
        if (lines->files.items[i].name == NO_INDEX)
            asm_error_at(as, lines->files.items[i].first_use, "no '.file' gives a name to file %" PRId64,
                         lines->files.items[i].number);
    }
    /* Of the lines that start at one address, the last counts. */
    for (uint32_t i = lines->rows.count; i-- > 0;) {
        Place place = lines->rows.items[i].place;
        Instruction *word = words_find(as, (Place){place.fragment, place.offset + 3});
        if (word && !word->source.line)
            word->source = lines->rows.items[i].source;
    }
    for (uint32_t i = 0; lines->files.count && i < as->image.code.count; i++) {
        const CodeWords *code = &as->image.code.items[i];
        SourcePlace current = {0};
        for (uint32_t j = 0; j < code->words.count; j++) {
            SourcePlace *source = &code->words.items[j].source;
            if (source->line) {
                uint32_t name = lines->files.items[source->file].name;
                current = name == NO_INDEX ? (SourcePlace){0} : (SourcePlace){name, source->line};
            }
            *source = current;
        }
    }
}

void lines_free(SourceLines *lines)
{
    name_index_free(&lines->files_by_number);
    free(lines->files.items);
    free(lines->rows.items);
}

static void run_stabs(Assembler *as, int unused)
{
    (void)unused;
    as->image.has_stabs = true;
}

const Directive line_directives[] = {
    {".loc", run_loc, 0, SYNTAX_WORDS, 2, MAX_STATEMENT_OPERANDS, DIRECTIVE_LOC},
    {".file", run_file, 0, SYNTAX_WORDS, 1, 5, DIRECTIVE_FILE_NUMBER},
    {".stabd .stabn .stabs", run_stabs, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_ANNOTATION},
    {".xstabs", run_stabs, 0, SYNTAX_TEXT, 0, 0, DIRECTIVE_OTHER},
    {0},
};
