/* Runs the system's C preprocessor as the SPU's compiler would, without a shell and within limits. */
#include "lexer/asm/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MEGABYTE = 1024 * 1024,
    MAX_GROWTH = 64 * MEGABYTE,
    MAX_MEMORY = 900 * MEGABYTE,
    MAX_SILENT_SECONDS = 20,
    MAX_MESSAGE_BYTES = MEGABYTE,
    NOT_STARTED = 127, /* the exit status if there is no preprocessor */
};

typedef struct {
    const Input *input;
    Diagnostics *diag;
    Arena arena;
    StringVector command;
    FILE *source;   /* its standard input, unless it opens the file itself */
    FILE *messages; /* its standard error */
    unsigned seconds;
    TextBuffer output;
} Preprocessor;

bool needs_preprocessor(const Input *input, const ReadOptions *options)
{
    const char *suffix = strrchr(input->path, '.');
    return !options->no_cpp &&
           (options->force_cpp || (suffix && (!strcmp(suffix, ".S") || !strcmp(suffix, ".sx"))));
}

/* A line that gives those after it other numbers, such as GCC writes round inline assembly. */
static bool renumbers(Span line)
{
    line = span_trim(line);
    Span rest = line;
    if (!span_take(&rest, '#'))
        return false;
    bool is_line_directive = span_spells(span_take_name(&rest), "line");
    return is_line_directive ? char_is_digit(span_peek(span_trim(rest))) : text_is_line_marker(line);
}

static bool has_renumbering(Span text)
{
    while (!span_is_empty(text))
        if (renumbers(span_take_line(&text)))
            return true;
    return false;
}

/* Copies the text so that the preprocessor's line numbers are those of the user's file. */
static bool write_source(FILE *stream, Span text)
{
    while (!span_is_empty(text)) {
        Span line = span_take_line(&text);
        fwrite(line.start, 1, renumbers(line) ? 0 : span_length(line), stream);
        fputc('\n', stream);
    }
    return fflush(stream) == 0 && !ferror(stream) && fseek(stream, 0, SEEK_SET) == 0;
}

/* So that a path is taken for neither an option nor a file of options. */
static const char *plain_path(Preprocessor *cpp, const char *path)
{
    return *path == '-' || *path == '@' ? arena_printf(&cpp->arena, "./%s", path) : path;
}

static void build_command(Preprocessor *cpp, const ReadOptions *options)
{
    static const char *const fixed[] = {
        "cpp",
        "-x",
        "assembler-with-cpp",
        "-undef",
        "-nostdinc",
        "-fmax-errors=21",
        "-fno-show-column",
        "-D__SPU__",
        "-D__ELF__",
        "-D__EA32__",
        "-D__USER_LABEL_PREFIX__=",
        "-D__REGISTER_PREFIX__=",
        "-D__ORDER_LITTLE_ENDIAN__=1234",
        "-D__ORDER_BIG_ENDIAN__=4321",
        "-D__BYTE_ORDER__=__ORDER_BIG_ENDIAN__",
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        VECTOR_PUSH(cpp->command, fixed[i]);
    if (options->march == MARCH_CELLEDP)
        VECTOR_PUSH(cpp->command, "-D__SPU_EDP__");
    for (uint32_t i = 0; i < options->cpp_macros.count; i++)
        VECTOR_PUSH(cpp->command, options->cpp_macros.items[i]);
    const char *path = plain_path(cpp, cpp->input->path), *slash = strrchr(path, '/');
    if (cpp->source && slash)
        VECTOR_PUSH(cpp->command, arena_printf(&cpp->arena, "-iquote%.*s/", (int)(slash - path), path));
    for (uint32_t i = 0; i < options->include_dirs.count; i++)
        VECTOR_PUSH(cpp->command,
                    arena_printf(&cpp->arena, "-I%s/", plain_path(cpp, options->include_dirs.items[i])));
    VECTOR_PUSH(cpp->command, cpp->source ? "-" : path);
    VECTOR_PUSH(cpp->command, NULL);
}

static _Noreturn void become_preprocessor(const Preprocessor *cpp, const int output[2])
{
    /* Its own group, so that what it starts can be stopped with it. */
    setpgid(0, 0);
    dup2(cpp->source ? fileno(cpp->source) : open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(fileno(cpp->messages), STDERR_FILENO);
    close(output[0]);
    signal(SIGPIPE, SIG_DFL);
    setenv("LC_ALL", "C", true);
    /* The host's headers are not the SPU's, and a build's list of dependencies is not ours to write. */
    unsetenv("CPATH");
    unsetenv("C_INCLUDE_PATH");
    unsetenv("DEPENDENCIES_OUTPUT");
    unsetenv("SUNPRO_DEPENDENCIES");
    /* Last, since this process may already be past the limit, and could then allocate nothing. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){cpp->seconds, cpp->seconds});
    setrlimit(RLIMIT_AS, &(struct rlimit){MAX_MEMORY, MAX_MEMORY});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    execvp(cpp->command.items[0], (char *const *)cpp->command.items);
    _exit(NOT_STARTED);
}

/* Reads to the end, or reports the limit that was passed. */
static bool read_output(Preprocessor *cpp, int output)
{
    enum { CHUNK = 64 * 1024 };
    while (cpp->output.count <= cpp->input->size + MAX_GROWTH) {
        if (poll(&(struct pollfd){.fd = output, .events = POLLIN}, 1, MAX_SILENT_SECONDS * 1000) == 0) {
            diag_error(cpp->diag, cpp->input->path,
                       "the C preprocessor gave nothing within the limit of %d seconds", MAX_SILENT_SECONDS);
            return false;
        }
        VECTOR_RESERVE(cpp->output, (size_t)cpp->output.count + CHUNK);
        ssize_t count = read(output, cpp->output.items + cpp->output.count, CHUNK);
        if (count <= 0)
            return true;
        cpp->output.count += (uint32_t)count;
    }
    diag_error(cpp->diag, cpp->input->path, "the C preprocessor adds more than the limit of %d MiB",
               MAX_GROWTH / MEGABYTE);
    return false;
}

/* Passes on "PATH:LINE: KIND: TEXT", or the same without a line. The rest is context, and may be endless. */
static void relay_message(const Preprocessor *cpp, char *message)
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
    *end = 0;
    Location where = {.path = cpp->input->path};
    char *colon = strrchr(message, ':');
    if (!colon || !char_is_digit(colon[1])) {
        if (strcmp(message, "<command-line>") != 0)
            return;
    } else {
        *colon = 0;
        where.line = (uint32_t)strtoul(colon + 1, NULL, 10);
        where.path = strcmp(message, "<stdin>") == 0 ? where.path : message;
    }
    diag_report(cpp->diag, kind ? SEVERITY_ERROR : SEVERITY_WARNING, where, "%s", end + strlen(kinds[kind]));
}

static void relay_messages(Preprocessor *cpp)
{
    char *text = arena_alloc(&cpp->arena, MAX_MESSAGE_BYTES + 1, 1), *state;
    ssize_t size = pread(fileno(cpp->messages), text, MAX_MESSAGE_BYTES, 0);
    text[size > 0 ? size : 0] = 0;
    for (char *line = strtok_r(text, "\n", &state); line; line = strtok_r(NULL, "\n", &state))
        relay_message(cpp, line);
}

static bool report_failure_to_start(const Preprocessor *cpp)
{
    diag_error(cpp->diag, cpp->input->path, "cannot start the C preprocessor: %s", strerror(errno));
    return false;
}

static bool run_preprocessor(Preprocessor *cpp)
{
    int output[2], status = 0;
    if (pipe(output) != 0)
        return report_failure_to_start(cpp);
    pid_t child = fork();
    if (child == 0)
        become_preprocessor(cpp, output);
    bool is_whole = child > 0 || report_failure_to_start(cpp);
    close(output[1]);
    is_whole = is_whole && read_output(cpp, output[0]);
    close(output[0]);
    if (child > 0 && !is_whole)
        kill(-child, SIGKILL);
    if (child < 0 || waitpid(child, &status, 0) < 0 || !is_whole)
        return is_whole && report_failure_to_start(cpp);

    uint32_t errors = cpp->diag->errors;
    relay_messages(cpp);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_STARTED)
        diag_error(cpp->diag, cpp->input->path, "this needs the C preprocessor, and 'cpp' cannot be run");
    else if (status && cpp->diag->errors == errors)
        diag_error(cpp->diag, cpp->input->path,
                   "the C preprocessor failed, or passed its limit of %u s or %d MiB of memory", cpp->seconds,
                   MAX_MEMORY / MEGABYTE);
    return cpp->diag->errors == errors;
}

static const char *preprocess(Preprocessor *cpp, const ReadOptions *options, Span text, Arena *arena,
                              size_t *size)
{
    bool needs_copy = !cpp->input->is_file || has_renumbering(text);
    cpp->messages = tmpfile();
    cpp->source = needs_copy ? tmpfile() : NULL;
    if (!cpp->messages || (needs_copy && !(cpp->source && write_source(cpp->source, text)))) {
        report_failure_to_start(cpp);
        return NULL;
    }
    build_command(cpp, options);
    if (!run_preprocessor(cpp))
        return NULL;
    *size = cpp->output.count;
    return arena_string(arena, cpp->output.items, cpp->output.count);
}

const char *read_preprocessed(const Input *input, const ReadOptions *options, Diagnostics *diag, Arena *arena,
                              size_t *size)
{
    Span text = text_without_mark((Span){input->bytes, input->bytes + input->size});
    *size = span_length(text);
    if (!text_is_readable(text, input->path, diag))
        return NULL;
    if (!needs_preprocessor(input, options))
        return arena_string(arena, text.start, *size);
    Preprocessor cpp = {input, diag, .seconds = 1 + (unsigned)((input->size + MEGABYTE / 2) / MEGABYTE)};
    const char *result = preprocess(&cpp, options, text, arena, size);
    if (cpp.source)
        fclose(cpp.source);
    if (cpp.messages)
        fclose(cpp.messages);
    free(cpp.command.items);
    free(cpp.output.items);
    arena_free(&cpp.arena);
    return result;
}
