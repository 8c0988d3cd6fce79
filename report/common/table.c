/* Collects a table's cells, and prints them aligned. */
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_COLUMN = 40, WIDEST_LAST_COLUMN = 200, LINE_WIDTH = 100, LABEL_WIDTH = 13 };

Figure figure(double value)
{
    Figure result;
    double size = fabs(value), hundredths = round(size * 100);
    int decimals = size >= 1000 || fmod(hundredths, 100) == 0 ? 0 : fmod(hundredths, 10) == 0 ? 1 : 2;
    if (size < 1e15)
        snprintf(result.text, sizeof result.text, "%.*f", decimals, decimals ? value : round(value));
    else
        snprintf(result.text, sizeof result.text, "%.3e", value);
    return result;
}

void print_heading(Printer *out, const char *title)
{
    print_string(out, "\n");
    print_colored(out, "1", title);
    print_string(out, "\n");
}

void print_paragraph(Printer *out, const char *prefix, const char *label, const char *text)
{
    const size_t room = LINE_WIDTH - LABEL_WIDTH;
    do {
        size_t length = strnlen(text, room + 1);
        if (length > room) {
            length = room;
            while (length && text[length] != ' ')
                length--;
            if (!length)
                length = strcspn(text, " ");
        }
        print_format(out, "%s%-*s", prefix, LABEL_WIDTH, label);
        print_text_bytes(out, text, length);
        print_string(out, "\n");
        text += length + strspn(text + length, " ");
        label = "";
    } while (*text);
}

void table_start(Table *table, const char *titles)
{
    *table = (Table){0};
    while (*titles) {
        bool is_text = *titles == '<';
        size_t length = strcspn(titles, "|");
        table->is_text[table->column_count++] = is_text;
        table_text(table, arena_string(&table->arena, titles + is_text, length - is_text));
        titles += length + (titles[length] == '|');
    }
}

void table_text(Table *table, const char *text)
{
    VECTOR_PUSH(table->cells, text);
}

void table_blanks(Table *table, unsigned count)
{
    while (count--)
        table_text(table, "");
}

void table_cycles(Table *table, double cycles)
{
    TABLE_PRINTF(table, "%s", figure(cycles).text);
}

void table_unless_zero(Table *table, double cycles)
{
    if (cycles > 0)
        table_cycles(table, cycles);
    else
        table_blanks(table, 1);
}

void table_estimate(Table *table, double cycles, unsigned lower)
{
    TABLE_PRINTF(table, "%s%s", figure(cycles).text, lower ? "+" : "");
}

void table_share(Table *table, double part, double whole)
{
    TABLE_PRINTF(table, "%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

void table_bound(Table *table, const Bounds *bounds)
{
    TABLE_PRINTF(table, "%s %s", figure(bounds->cycles[bounds->binding]).text, bound_name(bounds->binding));
}

void table_basis(Table *table, Basis basis)
{
    table_text(table, basis == BASIS_NONE ? "" : basis_name(basis));
}

/* 0 for a column with nothing but its title. */
static size_t column_width(const Table *table, uint32_t column)
{
    size_t width = 0, most = column + 1 == table->column_count ? WIDEST_LAST_COLUMN : WIDEST_COLUMN;
    for (size_t i = column + table->column_count; i < table->cells.count; i += table->column_count) {
        size_t cell = text_width(table->cells.items[i]);
        width = MAXIMUM(cell, width);
    }
    size_t title = strlen(table->cells.items[column]);
    return width ? MINIMUM(MAXIMUM(width, title), most) : 0;
}

static void print_row(const Table *table, const char *const *cells, const size_t *widths, Printer *out)
{
    uint32_t end = table->column_count;
    while (end && (!widths[end - 1] || !*cells[end - 1]))
        end--;
    for (uint32_t i = 0; i < end; i++) {
        if (!widths[i])
            continue;
        print_string(out, "  ");
        if (!table->is_text[i])
            print_right(out, cells[i], widths[i]);
        else if (i + 1 == end && text_width(cells[i]) <= widths[i])
            print_text(out, cells[i]);
        else
            print_text_fitted(out, cells[i], widths[i]);
    }
    print_string(out, "\n");
}

void table_finish(Table *table, Printer *out)
{
    size_t widths[MAX_COLUMNS] = {0};
    for (uint32_t column = 0; column < table->column_count; column++)
        widths[column] = column_width(table, column);
    for (size_t i = 0; i < table->cells.count; i += table->column_count)
        print_row(table, table->cells.items + i, widths, out);
    free(table->cells.items);
    arena_free(&table->arena);
}
