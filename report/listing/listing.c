/* The listing: each input's code beside its chart, and then its totals. */
#include "listing.h"

void report_listing(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    for (size_t i = 0; i < count; i++) {
        const Listing listing = {out, &timings[i], options,
                                 options->running_count ? count_digits(timings[i].totals.cycles) : 0};
        if (count > 1 && (!timings[i].machine.classic || !timings[i].program->text)) {
            fputs(i ? " \n ==> " : " ==> ", out);
            text_print(out, timings[i].program->path);
            fputs(" <==\n", out);
        }
        if (options->trace) {
            report_trace(out, &timings[i], options);
            list_run(&listing);
            continue;
        }
        (options->compact ? list_compactly : list_code)(&listing);
        if (!timings[i].machine.classic)
            list_totals(&listing);
    }
}
