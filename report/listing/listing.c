/* The listing: each input's code beside its chart, and then its totals. */
#include "listing.h"

void report_listing(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    for (size_t i = 0; i < count; i++) {
        const Listing listing = {out, &timings[i], options,
                                 options->running_count ? count_digits(timings[i].totals.cycles) : 0};
        if (count > 1 && (!timings[i].machine.classic || !timings[i].program->text)) {
            print_string(out, i ? " \n ==> " : " ==> ");
            print_text(out, timings[i].program->path);
            print_string(out, " <==\n");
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
