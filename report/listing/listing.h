/* What the parts of the listing share. Its columns are a promise to scripts: see docs/listing.md. */
#ifndef REPORT_LISTING_H
#define REPORT_LISTING_H

#include "report.h"
#include "report/common/places.h"
#include "report/common/table.h"

enum { CHART_START = 3, CHART_WIDTH = 50, TEXT_START = 54, COUNT_DIGITS = 6 };
#define DETAIL_INDENT "            "

typedef struct {
    Printer *out;
    const Timing *timing;
    const ReportOptions *options;
    int count_digits; /* of the running count; 0 without one */
} Listing;

static inline const Instruction *listed(const Listing *listing, uint32_t index)
{
    return &listing->timing->program->instructions.items[index];
}

/* parts.c */
/* The width of the running count. */
int count_digits(uint64_t cycles);
/* With up to two decimals, at the right of `width` columns. The number is not negative. */
void put_fixed(Printer *out, double number, unsigned decimals, size_t width);
/* The same, with two decimals if it is no whole number. */
void put_cycles(Printer *out, double cycles, size_t width);
/* "line 12" in assembly, or else an address. */
void put_place(const Listing *listing, uint32_t index);
void put_heading(const Listing *listing, const char *heading);
/* An indented line: "= 7 single issue, 12 dependency (LS 5, FP6 7)" */
void put_causes(Printer *out, const Causes *causes);

/* chart.c */
/* All that stands before a row's text. `previous` issued just before, or is null. */
void put_chart(const Listing *listing, const Instruction *instruction, const Slot *slot,
               const Slot *previous);
void put_blank_chart(const Listing *listing);
/* A row of its own. The comment may be null. */
void put_label(const Listing *listing, const char *name, const char *comment);
/* The instruction as it was written, or else disassembled. */
void put_instruction(const Listing *listing, uint32_t index);
/* A row under an instruction's, which points at it. */
void put_note(const Listing *listing, const char *text);
/* A note on what a branch costs or a channel may do, if there is anything to say. */
void put_annotation(const Listing *listing, const char *indent, const Instruction *instruction,
                    const Slot *slot);

/* run.c */
void put_run_note(const Listing *listing, uint32_t index);
/* Prints nothing without a run. */
void list_run(const Listing *listing);

void list_code(const Listing *listing);
void list_compactly(const Listing *listing);
void list_totals(const Listing *listing);
void list_loops(const Listing *listing);
void list_stretch(const Listing *listing);

#endif
