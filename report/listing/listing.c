/* The listing: each input's code beside its chart, and then its totals. */
#include "listing.h"

#include <stdlib.h>

/* Past 999,999 cycles the column widens, on all rows alike, rather than show a wrong count. */
static unsigned count_digits(const Timing *timing)
{
    unsigned digits = COUNT_DIGITS;
    for (uint64_t limit = 1000000; timing->totals.cycles > limit; limit *= 10)
        digits++;
    return digits;
}

void report_listing(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    Listing *listing = alloc_zeroed(1, sizeof *listing);
    listing->out = out;
    listing->options = options;
    for (size_t i = 0; i < count; i++) {
        listing->timing = &timings[i];
        listing->count_digits = options->running_count ? count_digits(&timings[i]) : 0;
        if (count > 1 && (!timings[i].machine.classic || !timings[i].program->text)) {
            put_text(listing, i ? " \n ==> " : " ==> ");
            put_name(listing, timings[i].program->path);
            put_text(listing, " <==\n");
        }
        list_code(listing);
        if (!timings[i].machine.classic)
            list_totals(listing);
    }
    listing_flush(listing);
    free(listing);
}
