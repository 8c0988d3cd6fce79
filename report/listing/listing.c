/* The listing: each input's code beside its chart, and then its totals. */
#include "listing.h"

/* Past 999,999 cycles the column widens, on all rows alike, rather than show a wrong count. */
static int count_digits(const Timing *timing)
{
    int digits = COUNT_DIGITS;
    for (uint64_t limit = 1000000; timing->totals.cycles > limit; limit *= 10)
        digits++;
    return digits;
}

void report_listing(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    for (size_t i = 0; i < count; i++) {
        const Listing listing = {out, &timings[i], options,
                                 options->running_count ? count_digits(&timings[i]) : 0};
        if (count > 1 && (!timings[i].machine.classic || !timings[i].program->text)) {
            fputs(i ? " \n ==> " : " ==> ", out);
            text_print(out, timings[i].program->path);
            fputs(" <==\n", out);
        }
        list_code(&listing);
        if (!timings[i].machine.classic)
            list_totals(&listing);
    }
}
