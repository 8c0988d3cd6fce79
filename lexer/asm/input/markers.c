/* The C preprocessor's line markers: # LINE "PATH" FLAGS, where flag 1 enters a file and 2 returns to one. */
#include "lexer/asm/input/sources.h"

#include <stdlib.h>

/* Takes the start of a marker, up to its path. */
static bool take_line_number(Span *line, uint32_t *number)
{
    if (span_peek(*line) != '#' || !span_take(line, '#') || !char_is_digit(span_peek(*line)))
        return false;
    for (*number = 0; char_is_digit(span_peek(*line)); line->start++)
        *number = *number * 10 + char_digit_value(*line->start);
    span_skip_blanks(line);
    return span_peek(*line) == '"';
}

bool text_is_line_marker(Span line)
{
    uint32_t number;
    return take_line_number(&line, &number);
}

void markers_read(TextFile *file, Program *program)
{
    TextBuffer path = {0};
    LineMarker last = {.from = 1, .line = 1};
    uint32_t depth = 0, next_line = 2;
    for (Span rest = file->text; !span_is_empty(rest); next_line++) {
        Span line = span_take_line(&rest);
        LineMarker marker = {.from = next_line, .include_line = last.include_line};
        path.count = 0;
        if (!take_line_number(&line, &marker.line) || !span_take_string(&line, &path))
            continue;
        marker.path = arena_string(&program->arena, path.items, path.count);
        bool enters = span_take(&line, '1');
        if (enters && *marker.path != '<')
            VECTOR_PUSH(program->included_files, marker.path);
        if (enters && depth++ == 0) {
            uint32_t include_line = last.line + (next_line - 1 - last.from);
            marker.include_line = include_line ? include_line : 1;
        } else if (span_take(&line, '2') && depth && --depth == 0) {
            marker.include_line = 0;
        }
        VECTOR_PUSH(file->markers, marker);
        last = marker;
    }
    free(path.items);
}

const LineMarker *markers_find(const TextFile *file, uint32_t line)
{
    uint32_t low = 0, high = file->markers.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (file->markers.items[middle].from <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &file->markers.items[low - 1] : NULL;
}
