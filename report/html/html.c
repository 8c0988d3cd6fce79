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

void report_html(FILE *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    fwrite(head, 1, sizeof head, out);
    fputs("<style>\n", out);
    fwrite(style, 1, sizeof style, out);
    fputs("</style>\n", out);
    fwrite(body, 1, sizeof body, out);
    fputs("<script type=\"application/json\" id=\"data\">", out);
    write_page_data(out, timings, count, options);
    fputs("</script>\n<script type=\"module\">\n", out);
    fwrite(script, 1, sizeof script, out);
    fputs("</script>\n</body>\n</html>\n", out);
}
