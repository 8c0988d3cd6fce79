/* Reads a file of assembly: the passes, in order. */
#include "lexer/asm/directives/lines.h"
#include "lexer/asm/expressions/symbols.h"
#include "lexer/asm/layout/output.h"
#include "lexer/asm/macros/conditions.h"
#include "lexer/asm/macros/macros.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/record/record.h"
#include "lexer/asm/syntax/parser.h"

#include <stdlib.h>

static void define_from_options(Assembler *as)
{
    for (uint32_t i = 0; i < as->options->defsyms.count; i++) {
        Span text = span_of(as->options->defsyms.items[i]), name = span_take_until(&text, '=');
        int64_t number;
        as->statement.has_failed = false;
        if (span_is_empty(name) || !span_take(&text, '='))
            asm_error(as, NULL, "--defsym takes NAME=VALUE");
        else if (parse_number(as, text, &number))
            symbol_define(as, name, BOUND_VARIABLE, expr_constant(number));
    }
    as->is_refused = as->errors;
}

static void read_statements(Assembler *as, Span text)
{
    TextFile *file = source_add_file(as, as->image.program.path, text);
    Span rest = text;
    if (as->image.program.is_preprocessed ||
        (as->options->no_cpp && text_is_line_marker(span_take_line(&rest))))
        markers_read(file, &as->image.program);
    /* Room for as many instructions as a compiler's text of this size has, so that few are ever copied. */
    enum { BYTES_PER_INSTRUCTION = 18 };
    VECTOR_RESERVE(as->layout->subsections.items[as->layout->choice.current].instructions,
                   MINIMUM(span_length(text) / BYTES_PER_INSTRUCTION, MAX_INSTRUCTIONS));
    source_push(as, (Origin){text, file, .first_line = 1, .kind = ORIGIN_INPUT}, 1);
    parse_statements(as);

    const OpenBody *open = &as->macros->open;
    if (open->depth)
        asm_refuse(as, open->site, "the file ends with no '%s' for this",
                   open->kind == BODY_MACRO ? ".endm" : ".endr");
    conditions_close(as, 0, "file");
    as->statement.site = (Site){0};
    as->is_read = true;
    symbols_forget_names(as->symbols);
}

/* The first line that looks as if it were meant for the C preprocessor, or 0. */
static uint32_t find_preprocessor_line(Span text)
{
    static const char *const starts[] = {"#define ", "#define\t", "#include <", "#include \"",
                                         "#ifdef ",  "#ifndef ",  "#endif"};
    for (Span rest = text; span_take_until(&rest, '#').end < text.end; span_take_line(&rest))
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (span_starts_with(rest, starts[i]) && (rest.start == text.start || rest.start[-1] == '\n'))
                return text_line_number(text, rest.start);
    return 0;
}

/* Some makefiles preprocess .s files too. Read without that, both sides of an #ifdef would count. */
static void note_missed_preprocessing(Assembler *as, Span text)
{
    Program *program = &as->image.program;
    uint32_t line = program->is_preprocessed ? 0 : find_preprocessor_line(text);
    if (!line)
        return;
    image_note(&as->image, "Line %u was read as a comment; if it is for the C preprocessor, use --cpp.",
               line);
    if (as->errors)
        diag_report(as->diag, SEVERITY_NOTE, (Location){program->path, .line = line},
                    "this line was read as a comment; if it is for the C preprocessor, use --cpp");
}

static void assemble(Assembler *as, Span text)
{
    keywords_init(as);
    sections_init(as);
    define_from_options(as);
    if (!as->is_refused)
        read_statements(as, text);
    if (!as->is_refused)
        layout_sections(as);
    if (!as->is_refused) {
        contents_build(as);
        words_build(as);
        fixups_resolve(as);
        words_finish(as);
        lines_assign(as);
        record_finish(as);
    }
    note_missed_preprocessing(as, text);
    if (as->errors)
        image_note(&as->image,
                   "The file has errors. Addresses after one assume that a wrong instruction takes one word, "
                   "and any other wrong statement none.");
}

static void assembler_free(Assembler *as)
{
    source_free(as->sources);
    macros_free(as->macros);
    record_free(as->record);
    sections_free(as->layout);
    symbols_free(as->symbols);
    lines_free(as->lines);
    name_index_free(&as->keywords);
    free(as->conditions->open.items);
    free(as->directives.items);
    free(as->shown.items);
    free(as->string.items);
    arena_free(&as->scratch);
    free(as);
}

static Assembler *assembler_create(const ReadOptions *options, Diagnostics *diag)
{
    Assembler *as = alloc_zeroed(1, sizeof *as);
    as->options = options;
    as->diag = diag;
    as->parse_number = parse_number;
    as->sources = ARENA_NEW(&as->scratch, Sources, 1);
    as->macros = ARENA_NEW(&as->scratch, Macros, 1);
    as->conditions = ARENA_NEW(&as->scratch, Conditions, 1);
    as->symbols = ARENA_NEW(&as->scratch, Symbols, 1);
    as->layout = ARENA_NEW(&as->scratch, Layout, 1);
    as->lines = ARENA_NEW(&as->scratch, SourceLines, 1);
    as->record = ARENA_NEW(&as->scratch, Record, 1);
    return as;
}

bool read_assembly(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    Assembler *as = assembler_create(options, diag);
    Program *program = &as->image.program;
    Span written = text_without_mark((Span){input->bytes, input->bytes + input->size});
    program->path = arena_string(&program->arena, input->path, strlen(input->path));
    program->text = written.start;
    program->text_size = span_length(written);
    program->is_preprocessed = needs_preprocessor(input, options);

    size_t size = program->text_size;
    const char *text = program->text;
    if (program->is_preprocessed)
        text = read_preprocessed(input, options, diag, &program->arena, &size);
    else if (!text_is_readable(written, input->path, diag))
        text = NULL;
    if (text)
        assemble(as, (Span){text, text + size});

    bool is_clean = text && !as->errors;
    bool has_image = text && !as->is_refused && (is_clean || options->keep_going);
    Image image = as->image;
    assembler_free(as);
    if (has_image)
        return image_to_program(&image, options, diag, programs) && is_clean;
    image_free(&image);
    return false;
}
