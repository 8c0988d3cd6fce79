/* Where a run begins, and with what in its registers. */
#include "loader.h"

#include <stdlib.h>
#include <string.h>

#include "portable.h"

enum { REGISTER_ARGUMENTS = LAST_ARGUMENT_REGISTER - FIRST_ARGUMENT_REGISTER + 1 };
enum { MAX_ARGUMENTS = 256, FRAME_HEADER = 32, NAMES_SHOWN = 8 };

/* A C++ name may be given without its parameters. */
static bool is_called(const Function *function, const char *name)
{
    size_t length = strlen(name);
    const char *plain = function->demangled_name;
    return !strcmp(function->display_name, name) ||
           (!strncmp(plain, name, length) && (plain[length] == '(' || !plain[length]));
}

static void report_missing_function(const Loader *loader, const char *name)
{
    const Program *program = loader->program;
    const char *names = "";
    for (uint32_t f = 0; f < MINIMUM(program->functions.count, (uint32_t)NAMES_SHOWN); f++)
        names = arena_printf(&loader->spu->execution->arena, "%s%s%s", names, f ? ", " : ": it has ",
                             program->functions.items[f].display_name);
    diag_error(loader->diag, program->path,
               "it has no function '%s' to run; choose one with --run=FUNCTION%s%s", name, names,
               program->functions.count > NAMES_SHOWN ? " and more" : "");
}

static bool start_at_label(Loader *loader, const char *name)
{
    const Symbol *symbol = layout_find_symbol(loader->program, name);
    if (!symbol || symbol->section < 0 || !loader->program->sections.items[symbol->section].is_code) {
        report_missing_function(loader, name);
        return false;
    }
    loader->spu->pc = layout_symbol_address(&loader->layout, symbol) & CODE_MASK;
    return true;
}

static bool start_at_function(Loader *loader, const char *name)
{
    const Program *program = loader->program;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        uint32_t offset = loader->layout.section_offsets[function->section];
        if (offset == NO_INDEX || (!is_called(function, name) && strcmp(function->name, name) != 0))
            continue;
        if (loader->function) {
            diag_error(loader->diag, program->path, "'%s' could be '%s' or '%s'; give --run one of them",
                       name, loader->function->display_name, function->display_name);
            return false;
        }
        loader->function = function;
        loader->spu->pc = (function->address + offset) & CODE_MASK;
    }
    return loader->function || start_at_label(loader, name);
}

static bool parse_argument(const Loader *loader, uint32_t position, Quadword *value)
{
    const char *text = loader->options->arguments.items[position];
    Literal literal;
    const char *problem = literal_parse(loader, text, &literal);
    if (!problem && literal.kind == LITERAL_STRUCTURE && literal.bytes.count != QUADWORD_BYTES)
        problem = "a vector has four words or two doublewords";
    if (problem) {
        diag_error(
            loader->diag, NULL,
            "--arg=%s: %s; write 7, 0x10, 7ll (64 bits), 2.5 (a float), 2.5d, '{1,2,3,4}', or the NAME of a "
            "buffer or symbol, with +OFFSET if wanted",
            text, problem);
    } else {
        signature_check_value(loader, loader->function, position, &literal);
        uint8_t bytes[QUADWORD_BYTES] = {0};
        memcpy(bytes, literal.bytes.items, literal.bytes.count);
        *value = quadword_load(bytes);
        /* At the entry point every integer is 64 bits wide, as the PPU passes it. */
        if (!loader->is_call && literal.kind == LITERAL_INTEGER && literal.bytes.count == 4)
            *value = (Quadword){{literal.is_negative ? UINT32_MAX : 0, value->word[0]}};
    }
    free(literal.bytes.items);
    return !problem;
}

/* As the start-up code leaves it: word 1 of $1 is the room that is left, and the back chain ends in a zero.
 */
static void set_up_stack(Loader *loader, uint32_t stack_arguments)
{
    Spu *spu = loader->spu;
    if (!loader->is_call) {
        spu->registers[STACK_REGISTER].word[0] = STACK_END_OF_CHAIN;
        return;
    }
    uint32_t pointer = STACK_TOP - stack_arguments * QUADWORD_BYTES;
    uint32_t room = loader->layout.end <= pointer ? pointer - loader->layout.end : pointer;
    spu->registers[STACK_REGISTER] = (Quadword){{pointer, room, pointer, pointer}};
    spu->registers[LINK_REGISTER].word[0] = RETURN_ADDRESS;
    spu_write_word(spu, pointer, STACK_END_OF_CHAIN);
}

static bool pass_arguments(Loader *loader)
{
    Spu *spu = loader->spu;
    uint32_t count = loader->options->arguments.count;
    if (count > (loader->is_call ? MAX_ARGUMENTS : REGISTER_ARGUMENTS)) {
        diag_error(loader->diag, NULL, "%u are too many for --arg", count);
        return false;
    }
    if (!signature_check_count(loader, loader->function))
        return false;
    set_up_stack(loader, count > REGISTER_ARGUMENTS ? count - REGISTER_ARGUMENTS : 0);
    for (uint32_t i = 0; i < count; i++) {
        Quadword value;
        if (!parse_argument(loader, i, &value))
            return false;
        if (i < REGISTER_ARGUMENTS)
            spu->registers[FIRST_ARGUMENT_REGISTER + i] = value;
        else
            quadword_store(spu->store + spu->registers[STACK_REGISTER].word[0] + FRAME_HEADER +
                               (i - REGISTER_ARGUMENTS) * QUADWORD_BYTES,
                           value);
    }
    return true;
}

/* A main buffer's address fits in a word, since all of them lie below 4 GB. */
static bool read_mail(Loader *loader, const char *text)
{
    Literal literal;
    const char *problem = literal_parse(loader, text, &literal);
    bool is_narrow = !problem && literal.kind == LITERAL_INTEGER && literal.bytes.count == 8 &&
                     !load_big_endian(literal.bytes.items);
    if (!problem && literal.bytes.count != 4 && !is_narrow)
        problem = "the mailbox takes 32 bits at a time";
    if (problem)
        diag_error(loader->diag, NULL,
                   "--mailbox=%s: %s; write 7, 0x10, 2.5 (a float), or the NAME of a buffer or symbol", text,
                   problem);
    else
        VECTOR_PUSH(loader->mail, load_big_endian(literal.bytes.items + literal.bytes.count - 4));
    free(literal.bytes.items);
    return !problem;
}

/* In a linked program the list stands between a word of ones and a word of zeros. */
static bool has_constructors(const Loader *loader)
{
    const Program *program = loader->program;
    for (uint32_t s = 0; s < program->sections.count; s++) {
        const Section *section = &program->sections.items[s];
        if (!section->is_allocated ||
            !(glob_matches(".ctors*", section->name) || glob_matches(".init_array*", section->name)))
            continue;
        uint32_t start = section->address + loader->layout.section_offsets[s];
        for (uint32_t at = 0; at < MINIMUM(section->size, (uint32_t)LOCAL_STORE_SIZE); at += 4) {
            uint32_t word = spu_read_word(loader->spu, start + at);
            if (word && word != UINT32_MAX)
                return true;
        }
    }
    return false;
}

RunStatus loader_load(Loader *loader, const Program *program, const RunOptions *options, Spu *spu,
                      Diagnostics *diag)
{
    *loader = (Loader){.program = program,
                       .options = options,
                       .spu = spu,
                       .diag = diag,
                       .is_call = options->function || !program->is_linked};
    uint64_t buffer_bytes;
    if (!buffers_measure(loader, &buffer_bytes))
        return RUN_BAD_OPTION;
    if (!layout_load(&loader->layout, program, options->section_room, buffer_bytes, spu, diag))
        return RUN_BAD_PROGRAM;
    buffers_fill(loader);

    spu->pc = program->entry & CODE_MASK;
    if (loader->is_call && !start_at_function(loader, options->function ? options->function : "main"))
        return RUN_BAD_PROGRAM;
    if (loader->is_call && has_constructors(loader))
        spu_note(spu,
                 "The file's constructors did not run, so what they set up is missing. They run in a linked "
                 "program, from its entry point.");
    for (uint32_t i = 0; i < options->mailbox.count; i++)
        if (!read_mail(loader, options->mailbox.items[i]))
            return RUN_BAD_OPTION;
    return pass_arguments(loader) && buffers_find_saved(loader) ? RUN_DONE : RUN_BAD_OPTION;
}

void loader_free(Loader *loader)
{
    layout_free(&loader->layout);
    free(loader->buffers);
    free(loader->memory.items);
    free(loader->mail.items);
}
