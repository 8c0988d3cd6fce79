/* Reads a file of assembly: the passes, in order. */
#include "lexer/asm/assembler.h"

#include <stdlib.h>

static void define_from_options(Assembler *as)
{
    for (uint32_t i = 0; i < as->options->defsyms.count; i++) {
        Span text = span_of(as->options->defsyms.items[i]), name = span_take_until(&text, '=');
        int64_t number;
        as->statement.has_failed = false;
        if (span_is_empty(name) || !span_take(&text, '='))
            asm_error(as, NULL, "--defsym takes NAME=VALUE");
        else if (scanner_read_number(as, text, &number))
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
    /* Room for as many as a compiler's text would hold spares copying them as the array grows. */
    enum { BYTES_PER_INSTRUCTION = 18 };
    VECTOR_RESERVE(as->layout.subsections.items[as->layout.choice.current].instructions,
                   MINIMUM(span_length(text) / BYTES_PER_INSTRUCTION, MAX_INSTRUCTIONS));
    as->scanner = scanner_create(as);
    source_push(as, (Origin){text, file, .first_line = 1, .kind = ORIGIN_INPUT}, 1);
    asm_yyparse(as, as->scanner);

    const OpenBody *open = &as->macros.open;
    if (open->depth)
        asm_refuse(as, open->site, "the file ends with no '%s' for this",
                   open->kind == BODY_MACRO ? ".endm" : ".endr");
    conditions_close(as, 0, "file");
    while (as->sources.frame_count)
        source_leave(as);
    scanner_destroy(as->scanner);
    as->statement.site = (Site){0};
    as->is_read = true;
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
    const char *note = arena_printf(
        &program->arena, "Line %u was read as a comment; if it is for the C preprocessor, use --cpp.", line);
    VECTOR_PUSH(program->notes, note);
    if (as->errors)
        diag_report(as->diag, SEVERITY_NOTE, (Location){program->path, .line = line},
                    "this line was read as a comment; if it is for the C preprocessor, use --cpp");
}

static void assemble(Assembler *as, Span text)
{
    statements_init(as);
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
        VECTOR_PUSH(
            as->image.program.notes,
            "The file has errors. Addresses after one assume that a wrong instruction takes one word, "
            "and any other wrong statement none.");
}

static void assembler_free(Assembler *as)
{
    source_free(&as->sources);
    macros_free(&as->macros);
    record_free(&as->record);
    sections_free(&as->layout);
    void *const blocks[] = {
        as->shown.items,
        as->string.items,
        as->keywords.entries,
        as->directives.items,
        as->conditions.items,
        as->symbols.all.items,
        as->symbols.nodes.items,
        as->symbols.pending.items,
        as->symbols.by_name.entries,
        as->symbols.numeric.entries,
        as->lines.files.items,
        as->lines.files_by_number.entries,
        as->lines.names.entries,
        as->lines.rows.items,
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    arena_free(&as->scratch);
    free(as);
}

bool read_assembly(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs)
{
    Assembler *as = alloc_zeroed(1, sizeof *as);
    as->options = options;
    as->diag = diag;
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
