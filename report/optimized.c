/* The optimizer's table. */
#include "optimize.h"

#include "report/common/table.h"

void report_optimized(FILE *out, const Optimized *result)
{
    Printer printer = {.stream = out};
    Table table;
    table_start(&table, "<function or loop|<cycles per|before|after|bound|<remarks");
    for (uint32_t i = 0; i < result->rows.count; i++) {
        const OptimizeRow *row = &result->rows.items[i];
        TABLE_PRINTF(&table, "%*s%s", 2 * (int)MINIMUM(row->depth, 8), "", row->name);
        table_text(&table, row->unit);
        table_cycles(&table, row->before);
        table_cycles(&table, row->after);
        table_unless_zero(&table, row->bound);
        table_text(&table, row->remark ? row->remark : "");
    }
    table_finish(&table, &printer);
    for (uint32_t i = 0; i < result->notes.count; i++)
        print_format(&printer, "%s%s\n", i ? "" : "\n", result->notes.items[i]);
    printer_finish(&printer);
}
