/* Text tables whose columns are as wide as their cells, and the figures that go into them. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "text.h"
#include "timing.h"

enum { MAX_COLUMNS = 10 };

typedef struct {
    Arena arena;
    uint32_t column_count;
    bool is_text[MAX_COLUMNS];  /* aligned left, and maybe the user's */
    VECTOR(const char *) cells; /* row after row, the titles first */
} Table;

/* Titles are separated by '|'. One that starts with '<' heads text; the others head figures. */
void table_start(Table *table, const char *titles);
/* Each appends one cell, or as many empty ones. The text must outlive the table. */
void table_text(Table *table, const char *text);
void table_blanks(Table *table, unsigned count);
#define TABLE_PRINTF(table, ...) table_text(table, arena_printf(&(table)->arena, __VA_ARGS__))
void table_cycles(Table *table, double cycles);
void table_unless_zero(Table *table, double cycles);
/* A '+' follows a lower estimate. */
void table_estimate(Table *table, double cycles, unsigned lower);
void table_share(Table *table, double part, double whole);
/* The highest, with its name. */
void table_bound(Table *table, const Bounds *bounds);
void table_basis(Table *table, Basis basis);
/* Prints the table without its empty columns, and frees it. */
void table_finish(Table *table, Printer *out);

typedef struct {
    char text[32];
} Figure;

/* A small figure keeps up to two decimals; a vast one gets an exponent. */
Figure figure(double value);

/* An empty line, then a title. */
void print_heading(Printer *out, const char *title);

/* The label, and beside it the text, broken at spaces. Every line starts with `prefix`. */
void print_paragraph(Printer *out, const char *prefix, const char *label, const char *text);

#endif
