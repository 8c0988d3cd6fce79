/* Runs the system's C preprocessor as the SPU's compiler would, and passes on its messages. */
#include "preprocess.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "line_markers.h"
#include "platform/platform.h"

enum {
    MEGABYTE = 1024 * 1024,
    MAX_GROWTH = 64 * MEGABYTE,
    MAX_MEMORY = 900 * MEGABYTE,
    MAX_SILENT_SECONDS = 20,
    MAX_MESSAGE_BYTES = MEGABYTE,
};

/* What spu-gcc 7.5 defines for a .S file, as an option on each line. */
static const char predefined_macros[] = {
#include "cli/predefined-macros.txt.inc"
    0};

typedef struct {
    const Input *input;
    Diagnostics *diag;
    Arena arena;
    StringVector arguments;
} CppRun;

/* Ends the first line of the text in place, and moves the text past it. */
static char *take_line(char **text)
{
    char *line = *text, *end = line + strcspn(line, "\n");
    *text = *end ? end + 1 : end;
    *end = '\0';
    return line;
}

static void add_lines(CppRun *run, const char *lines)
{
    for (char *rest = arena_string(&run->arena, lines, strlen(lines)); *rest;) {
        const char *line = take_line(&rest);
        VECTOR_PUSH(run->arguments, line);
    }
}

/* Keeps a path from being taken for an option or a file of options. */
static const char *plain_path(CppRun *run, const char *path)
{
    return *path == '-' || *path == '@' ? arena_printf(&run->arena, "./%s", path) : path;
}

static void build_arguments(CppRun *run, const ReadOptions *options, bool needs_copy)
{
    add_lines(run, "cpp\n-xassembler-with-cpp\n-undef\n-nostdinc\n-dI\n-fmax-errors=21\n-fno-show-column");
    add_lines(run, predefined_macros);
    if (options->march == MARCH_CELLEDP)
        VECTOR_PUSH(run->arguments, "-D__SPU_EDP__");
    for (uint32_t i = 0; i < options->cpp_macros.count; i++)
        VECTOR_PUSH(run->arguments, options->cpp_macros.items[i]);
    for (uint32_t i = 0; i < options->include_dirs.count; i++)
        VECTOR_PUSH(run->arguments,
                    arena_printf(&run->arena, "-I%s/", plain_path(run, options->include_dirs.items[i])));

    const char *path = plain_path(run, run->input->path), *slash = strrchr(path, '/');
    if (!run->input->is_file || names_descriptor(path)) {
        path = "-";
    } else if (needs_copy) {
        /* With "-", cpp would look for headers in the current folder before the input's own. */
        VECTOR_PUSH(run->arguments, slash
                                        ? arena_printf(&run->arena, "-iquote%.*s/", (int)(slash - path), path)
                                        : "-iquote.");
        path = STANDARD_INPUT_PATH;
    }
    VECTOR_PUSH(run->arguments, path);
    VECTOR_PUSH(run->arguments, NULL);
}

/* Passes on "PATH:LINE: KIND: TEXT", or "PROGRAM: KIND: TEXT". The rest is context, and may be endless. */
static void relay_message(const CppRun *run, char *message)
{
    static const char *const kinds[] = {": warning: ", ": fatal error: ", ": error: "};
    size_t kind = 0;
    char *end = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char *found = strstr(message, kinds[i]);
        if (found && (!end || found < end)) {
            end = found;
            kind = i;
        }
    }
    if (!end || *message == ' ')
        return;
    *end = '\0';
    Location where = {.path = run->input->path};
    char *colon = strrchr(message, ':');
    if (colon && isdigit((unsigned char)colon[1])) {
        *colon = '\0';
        where.line = (uint32_t)strtoul(colon + 1, NULL, 10);
        if (strcmp(message, "<stdin>") != 0 && strcmp(message, STANDARD_INPUT_PATH) != 0)
            where.path = message;
    }
    diag_report(run->diag, kind ? SEVERITY_ERROR : SEVERITY_WARNING, where, "%s%s",
                where.line ? "" : "the C preprocessor says: ", end + strlen(kinds[kind]));
}

static void relay_messages(CppRun *run, const ChildCommand *command, bool has_failed)
{
    char *text = arena_alloc(&run->arena, MAX_MESSAGE_BYTES + 1, 1);
    rewind(command->messages);
    text[fread(text, 1, MAX_MESSAGE_BYTES, command->messages)] = '\0';
    bool was_stopped = strstr(text, "signal terminated") || strstr(text, "out of memory") ||
                       strstr(text, "memory exhausted");
    const char *first = text + strspn(text, "\n");
    uint32_t errors = run->diag->errors;
    while (*text)
        relay_message(run, take_line(&text));
    if (has_failed && run->diag->errors == errors)
        diag_error(run->diag, run->input->path, "the C preprocessor failed%s%s", *first ? ": " : "", first);
    if (has_failed && was_stopped)
        diag_report(run->diag, SEVERITY_NOTE, (Location){.path = run->input->path},
                    "it has a limit of %u s and %d MiB of memory", command->cpu_seconds,
                    MAX_MEMORY / MEGABYTE);
}

static void run_cpp(CppRun *run, const ReadOptions *options, FILE *copy, FILE *messages, ChildOutput *output)
{
    /* The host's headers are not the SPU's, and a build's list of dependencies is not ours to write. */
    static const char *const unset[] = {"CPATH", "C_INCLUDE_PATH", "DEPENDENCIES_OUTPUT",
                                        "SUNPRO_DEPENDENCIES", NULL};
    const Input *input = run->input;
    bool needs_copy = copy && copy_without_renumbering(copy, input);
    if (!copy || !messages || fflush(copy) || ferror(copy) || fseek(copy, 0, SEEK_SET)) {
        diag_error(run->diag, input->path, "cannot start the C preprocessor: %s", strerror(errno));
        return;
    }
    build_arguments(run, options, needs_copy);
    ChildCommand command = {run->arguments.items,
                            unset,
                            copy,
                            messages,
                            .cpu_seconds = 1 + (unsigned)((input->size + MEGABYTE / 2) / MEGABYTE),
                            .silent_seconds = MAX_SILENT_SECONDS,
                            .max_memory = MAX_MEMORY,
                            .max_output = input->size + MAX_GROWTH};
    ChildEnd end = child_run(&command, output);
    if (end == CHILD_NOT_STARTED)
        diag_error(run->diag, input->path, "this needs the C preprocessor, and 'cpp' cannot be run");
    else if (end == CHILD_FELL_SILENT)
        diag_error(run->diag, input->path, "the C preprocessor gave nothing within the limit of %d seconds",
                   MAX_SILENT_SECONDS);
    else if (end == CHILD_WROTE_TOO_MUCH)
        diag_error(run->diag, input->path, "the C preprocessor adds more than the limit of %d MiB",
                   MAX_GROWTH / MEGABYTE);
    else
        relay_messages(run, &command, end == CHILD_FAILED);
}

const char *preprocess(const Input *input, const ReadOptions *options, Diagnostics *diag, Arena *arena,
                       size_t *size)
{
    CppRun run = {.input = input, .diag = diag};
    FILE *copy = tmpfile(), *messages = tmpfile();
    ChildOutput output = {0};
    uint32_t errors = diag->errors;
    run_cpp(&run, options, copy, messages, &output);
    char *text = NULL;
    if (diag->errors == errors) {
        text = arena_string(arena, output.items, output.count);
        *size = drop_false_markers(text, output.count);
        text[*size] = '\0';
    }
    if (copy)
        fclose(copy);
    if (messages)
        fclose(messages);
    free(output.items);
    free(run.arguments.items);
    arena_free(&run.arena);
    return text;
}
