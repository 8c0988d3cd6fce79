/* The results as the page's script reads them. types.d.ts describes them. */
#ifndef REPORT_HTML_DATA_H
#define REPORT_HTML_DATA_H

#include "report.h"

void write_page_data(Printer *out, const Timing *timings, size_t count, const ReportOptions *options);

#endif
