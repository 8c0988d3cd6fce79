/* .file and .loc. As in the line table that GNU as would write, a .loc starts at the next instruction and
 * holds for all that follows it in that section. */
#include "lexer/asm/assembler.h"

#include <inttypes.h>

static uint32_t numbered_file(Assembler *as, int64_t number)
{
    SourceLines *lines = &as->lines;
    if (lines->pending.file < lines->files.count && lines->files.items[lines->pending.file].number == number)
        return lines->pending.file;
    const char *key = (const char *)&number;
    NameEntry *entry = names_enter(&lines->files_by_number, &as->scratch, (Span){key, key + sizeof number});
    if (entry->index == NO_INDEX) {
        asm_may_store(as, 4 * sizeof(NumberedFile));
        entry->index = lines->files.count;
        VECTOR_PUSH(lines->files, (NumberedFile){number, NO_INDEX, as->statement.site});
    }
    return entry->index;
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
    NumberedFile *file = &as->lines.files.items[index];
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

    Program *program = &as->image.program;
    NameEntry *name = names_enter(&as->lines.names, &program->arena, buffer_span(&as->string));
    if (name->index == NO_INDEX) {
        name->index = program->source_files.count;
        VECTOR_PUSH(program->source_files, name->name);
    }
    if (file->name != NO_INDEX && file->name != name->index)
        asm_error(as, NULL, "file %" PRId64 " is already '%s'", file->number,
                  program->source_files.items[file->name]);
    else
        file->name = name->index;
}

static void start_pending_line_here(Assembler *as)
{
    SourceLines *lines = &as->lines;
    if (lines->pending.line && (as->layout.flags & SECTION_IS_CODE) && asm_may_store(as, sizeof(LineRow)))
        VECTOR_PUSH(lines->rows, (LineRow){emit_place(as), lines->pending});
    lines->pending.line = 0;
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

void lines_start(Assembler *as, int64_t file_number, int64_t line)
{
    uint32_t file = numbered_file(as, file_number);
    start_pending_line_here(as);
    as->lines.pending = (SourcePlace){file, (uint32_t)line};
}

static void run_loc(Assembler *as, int unused)
{
    (void)unused;
    int64_t file, line;
    if (!read_file_number(as, &file) || !operand_number(as, 1, 0, &line))
        return;
    lines_start(as, file, line);
    if (read_loc_options(as))
        start_pending_line_here(as);
}

void lines_assign(Assembler *as)
{
    const SourceLines *lines = &as->lines;
    for (uint32_t i = 0; i < lines->files.count; i++)
        if (lines->files.items[i].name == NO_INDEX)
            asm_error_at(as, lines->files.items[i].first_use, "no '.file' gives a name to file %" PRId64,
                         lines->files.items[i].number);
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

const Directive line_directives[] = {
    {".loc", run_loc, 0, SYNTAX_WORDS, 2, MAX_STATEMENT_OPERANDS},
    {".file", run_file, 0, SYNTAX_WORDS, 1, 5},
    {0},
};
