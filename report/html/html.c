/* --format=html: one page that holds its style, its script and the result. */
#include "data.h"

/* clang-format off */
static const unsigned char head[] = {
#include "report/html/head.html.inc"
};
static const unsigned char style[] = {
#include "report/html/theme.css.inc"
#include "report/html/overview.css.inc"
#include "report/html/code.css.inc"
#include "report/html/print.css.inc"
};
static const unsigned char body[] = {
#include "report/html/body.html.inc"
};
static const unsigned char script[] = {
#include "report/html/dom.js.inc"
#include "report/html/list.js.inc"
#include "report/html/model.js.inc"
#include "report/html/route.js.inc"
#include "report/html/widgets.js.inc"
#include "report/html/flame.js.inc"
#include "report/html/tables.js.inc"
#include "report/html/run.js.inc"
#include "report/html/overview.js.inc"
#include "report/html/axis.js.inc"
#include "report/html/pipes.js.inc"
#include "report/html/panes.js.inc"
#include "report/html/inspector.js.inc"
#include "report/html/code.js.inc"
#include "report/html/timeline.js.inc"
#include "report/html/app.js.inc"
};
/* clang-format on */

void report_html(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    print_bytes(out, head, sizeof head);
    print_string(out, "<style>\n");
    print_bytes(out, style, sizeof style);
    print_string(out, "</style>\n");
    print_bytes(out, body, sizeof body);
    print_string(out, "<script type=\"application/json\" id=\"data\">");
    write_page_data(out, timings, count, options);
    print_string(out, "</script>\n<script type=\"module\">\n");
    print_bytes(out, script, sizeof script);
    print_string(out, "</script>\n</body>\n</html>\n");
}
