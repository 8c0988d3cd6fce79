/* Finds a source file, reads it, and picks the lines that lie near a cost. */
#include "excerpt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CONTEXT_LINES = 12, MAX_SOURCE_SIZE = 64 * 1024 * 1024, MOST_TAILS = 16 };

/* A name from the input must not make us wait on a pipe or read a device. */
static bool is_ordinary_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* With its final slash; empty for the working folder. */
static const char *input_folder(Arena *arena, const char *input)
{
    char *path = arena_string(arena, input, strlen(input)), *member;
    while (!is_ordinary_file(path) && (member = strrchr(path, '(')))
        *member = '\0';
    const char *slash = strrchr(path, '/');
    return arena_string(arena, path, slash ? (size_t)(slash + 1 - path) : 0);
}

/* Tries a/b/c.c, then b/c.c, then c.c, since the tree may have been built elsewhere. */
static const char *find_tail(Arena *arena, const char *folder, const char *name)
{
    const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    for (unsigned tails = 0; name && tails < MOST_TAILS; tails++, name = strchr(name, '/')) {
        name += strspn(name, "/");
        const char *path = arena_printf(arena, "%s%s%s", folder, slash, name);
        if (is_ordinary_file(path))
            return path;
    }
    return NULL;
}

const char *find_source(Arena *arena, const Program *program, const char *name, const ReportOptions *options)
{
    for (uint32_t i = 0; i < options->source_dirs.count; i++) {
        const char *path = find_tail(arena, options->source_dirs.items[i], name);
        if (path)
            return path;
    }
    const char *folder = input_folder(arena, program->path);
    const char *beside = *name == '/' ? name : arena_printf(arena, "%s%s", folder, name);
    if (is_ordinary_file(beside))
        return beside;
    return is_ordinary_file(name) ? name : find_tail(arena, folder, name);
}

typedef struct {
    const char *next, *end;
} Text;

static Text read_source(Excerpt *excerpt, const char *path)
{
    Text text = {0};
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0) {
        excerpt->problem = arena_printf(&excerpt->arena, "cannot read %s: %s", path, strerror(errno));
    } else if (status.st_size > MAX_SOURCE_SIZE) {
        excerpt->problem = arena_printf(&excerpt->arena, "%s is over %d MiB", path, MAX_SOURCE_SIZE >> 20);
    } else {
        char *bytes = arena_alloc(&excerpt->arena, (size_t)status.st_size + 1, 1);
        text.end = bytes + fread(bytes, 1, (size_t)status.st_size, file);
        text.next = strncmp(bytes, "\xef\xbb\xbf", 3) == 0 ? bytes + 3 : bytes;
        excerpt->path = path;
    }
    if (file)
        fclose(file);
    return text;
}

/* Like a C compiler, takes LF, CRLF or CR for the end of a line. */
static SourceLine take_line(Text *text, uint32_t number)
{
    const char *start = text->next, *end = start;
    while (end != text->end && *end != '\n' && *end != '\r')
        end++;
    text->next = end;
    if (text->next != text->end && *text->next == '\r')
        text->next++;
    if (text->next != text->end && *text->next == '\n')
        text->next++;
    return (SourceLine){number, start, (size_t)(end - start), NULL};
}

static void pick_lines(Excerpt *excerpt, Text text, const LineCost *cost, const LineCost *end)
{
    uint32_t shown_until = 0;
    for (uint32_t number = 1; text.next != text.end && (cost != end || number <= shown_until); number++) {
        SourceLine line = take_line(&text, number);
        if (cost != end && cost->source.line == number) {
            line.cost = cost++;
            shown_until = number + CONTEXT_LINES;
        }
        if (number <= shown_until || (cost != end && cost->source.line - number <= CONTEXT_LINES))
            VECTOR_PUSH(excerpt->lines, line);
    }
    if (cost != end && excerpt->path)
        excerpt->problem =
            arena_printf(&excerpt->arena, "%s has no line %u, so it is not the text that was compiled",
                         excerpt->path, cost->source.line);
    for (; cost != end; cost++)
        VECTOR_PUSH(excerpt->lines, (SourceLine){cost->source.line, "", 0, cost});
}

bool excerpt_next(Excerpt *excerpt, const Timing *timing, const ReportOptions *options, uint32_t *position)
{
    const LineCost *lines = timing->lines.items;
    while (*position < timing->lines.count && !lines[*position].source.line)
        ++*position;
    if (*position == timing->lines.count)
        return false;
    const LineCost *first = &lines[*position];
    *excerpt = (Excerpt){.file = first->source.file};
    while (*position < timing->lines.count && lines[*position].source.line &&
           lines[*position].source.file == excerpt->file)
        ++*position;

    const Program *program = timing->program;
    const char *path =
        find_source(&excerpt->arena, program, program->source_files.items[excerpt->file], options);
    if (!path)
        excerpt->problem = "source not found; --source-dir=DIR says where to look";
    pick_lines(excerpt, path ? read_source(excerpt, path) : (Text){0}, first, lines + *position);
    return true;
}

void excerpt_free(Excerpt *excerpt)
{
    free(excerpt->lines.items);
    arena_free(&excerpt->arena);
}
