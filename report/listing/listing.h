/* What the parts of the listing share. Its columns are a promise to scripts: see docs/listing.md. */
#ifndef REPORT_LISTING_H
#define REPORT_LISTING_H

#include <string.h>

#include "report.h"

enum { CHART_START = 3, CHART_WIDTH = 50, TEXT_START = 54, COUNT_DIGITS = 6 };

/* Rows are many and short, so they are put together here and written in large pieces. */
typedef struct {
    FILE *out;
    const Timing *timing;
    const ReportOptions *options;
    unsigned count_digits; /* of the running count; 0 without one */
    size_t used;
    char buffer[1 << 16];
} Listing;

void listing_flush(Listing *listing);
void put_long_bytes(Listing *listing, const char *bytes, size_t length);

/* Gives the place of the next bytes, for the caller to fill. */
static inline char *put_room(Listing *listing, size_t length)
{
    if (length > sizeof listing->buffer - listing->used)
        listing_flush(listing);
    listing->used += length;
    return listing->buffer + listing->used - length;
}

static inline void put_bytes(Listing *listing, const char *bytes, size_t length)
{
    if (length > sizeof listing->buffer - listing->used) {
        put_long_bytes(listing, bytes, length);
        return;
    }
    memcpy(listing->buffer + listing->used, bytes, length);
    listing->used += length;
}

static inline void put_text(Listing *listing, const char *text)
{
    put_bytes(listing, text, strlen(text));
}

static inline void put_spaces(Listing *listing, size_t count)
{
    memset(put_room(listing, count), ' ', count);
}

/* Right-aligned in `width`, and wider if need be. */
void put_number(Listing *listing, uint64_t number, unsigned width);
/* To two decimals if it is no whole number. */
void put_cycles(Listing *listing, double cycles, unsigned width);
/* A ratio with that many decimals. */
void put_fixed(Listing *listing, double number, unsigned decimals, unsigned width);
void put_hex(Listing *listing, uint32_t number);
/* The user's text, made safe for a terminal. */
void put_name(Listing *listing, const char *name);
void put_color(Listing *listing, const char *code);
/* "line 12" in assembly, or else an address. */
void put_place(Listing *listing, uint32_t index);

/* All that stands before a row's text. `previous` issued just before, or is null. */
void put_chart(Listing *listing, const Instruction *instruction, const Slot *slot, const Slot *previous);
void put_blank_chart(Listing *listing);
/* The instruction as it was written, or else disassembled. */
void put_instruction(Listing *listing, uint32_t index);
/* A row on what a branch costs or a channel may do, if there is anything to say. */
void put_annotation(Listing *listing, const Instruction *instruction, const Slot *slot);

void put_heading(Listing *listing, const char *heading);
/* "7 single issue, 12 dependency (LS 5, FP6 7)" */
void put_causes(Listing *listing, const Causes *causes);

void list_code(Listing *listing);
void list_totals(Listing *listing);
void list_loops(Listing *listing);
void list_stretch(Listing *listing);

#endif
