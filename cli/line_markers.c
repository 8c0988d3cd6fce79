/* A line marker is `# LINE "PATH" FLAGS`, where flag 1 enters a file and 2 returns to one. In assembly, cpp
 * obeys #line, but passes on a marker in its input as text, which then looks like one of its own. */
#include "line_markers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

typedef struct {
    const char *path; /* as it stands between the quotes; null if the line is no marker */
    char flag;
} CppMarker;

/* A file that cpp is reading. #line in a header gives it a second name. */
typedef struct {
    const char *path, *alias;
} CppFile;

typedef struct {
    Arena arena;
    VECTOR(CppFile) files;
    bool has_begun;     /* the markers of cpp's built-in definitions are past */
    bool expects_entry; /* -dI has just echoed an #include */
} IncludeStack;

static size_t line_length(const char *line, const char *end)
{
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    return (size_t)((newline ? newline + 1 : end) - line);
}

/* What follows the '#' that begins a line, or "". */
static const char *directive_of(const char *line)
{
    line += strspn(line, BLANKS);
    return *line == '#' ? line + 1 + strspn(line + 1, BLANKS) : "";
}

static CppMarker read_marker(Arena *arena, const char *line)
{
    const char *number = directive_of(line), *quote = number + strspn(number, "0123456789" BLANKS);
    if (!isdigit((unsigned char)*number) || *quote != '"')
        return (CppMarker){0};
    const char *end = quote + 1;
    while (*end && *end != '"' && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    const char *flags = *end == '"' ? end + 1 + strspn(end + 1, BLANKS) : "";
    return (CppMarker){arena_string(arena, quote + 1, (size_t)(end - quote - 1)), *flags};
}

/* A marker that names the input itself counts too, since it cannot be told from cpp's own afterwards. */
static bool renumbers(Arena *arena, const char *line, const Input *input)
{
    const char *directive = directive_of(line), *path = read_marker(arena, line).path;
    if (path)
        return !strcmp(path, input->path);
    return !strncmp(directive, "line", 4) && !isalnum((unsigned char)directive[4]) && directive[4] != '_';
}

bool copy_without_renumbering(FILE *copy, const Input *input)
{
    Arena arena = {0};
    bool has_renumbering = false, is_continued = false;
    for (const char *line = input->bytes, *end = line + input->size; line < end;) {
        size_t length = line_length(line, end), kept = length;
        if (!is_continued && renumbers(&arena, line, input)) {
            fputs("#-", copy);
            has_renumbering = true;
        }
        fwrite(line, 1, length, copy);
        while (kept && isspace((unsigned char)line[kept - 1]))
            kept--;
        is_continued = kept && line[kept - 1] == '\\';
        line += length;
    }
    arena_free(&arena);
    return has_renumbering;
}

static bool has_name(const CppFile *file, const char *path)
{
    return !strcmp(file->path, path) || !strcmp(file->alias, path);
}

/* Follows a marker if it fits the files that cpp is reading, and says whether it did. */
static bool follow_marker(IncludeStack *stack, CppMarker marker)
{
    if (!stack->files.count || (marker.flag == '1' && stack->expects_entry)) {
        VECTOR_PUSH(stack->files, (CppFile){marker.path, marker.path});
        stack->expects_entry = false;
        return true;
    }
    CppFile *file = &stack->files.items[stack->files.count - 1];
    bool is_header = stack->files.count > 1;
    if (!stack->has_begun) {
        stack->has_begun = has_name(file, marker.path);
        return true;
    }
    if (marker.flag == '2' && is_header && has_name(file - 1, marker.path)) {
        stack->files.count--;
        return true;
    }
    if (marker.flag == '1' || marker.flag == '2')
        return false;
    /* A header has no lines in the listing, so it may renumber its messages, as it does for GNU as. */
    if (is_header)
        file->alias = marker.path;
    return has_name(file, marker.path);
}

size_t drop_false_markers(char *text, size_t size)
{
    IncludeStack stack = {0};
    char *out = text;
    for (const char *line = text, *end = text + size; line < end;) {
        size_t length = line_length(line, end);
        CppMarker marker = read_marker(&stack.arena, line);
        if (!marker.path)
            stack.expects_entry = !strncmp(line, "#include", 8) || !strncmp(line, "#import ", 8);
        if (marker.path ? follow_marker(&stack, marker) : !stack.expects_entry)
            out = (char *)memmove(out, line, length) + length;
        else
            *out++ = '\n';
        line += length;
    }
    free(stack.files.items);
    arena_free(&stack.arena);
    return (size_t)(out - text);
}
