/* The user's source files: where they are, and the lines of them that a report shows. */
#ifndef REPORT_EXCERPT_H
#define REPORT_EXCERPT_H

#include "report.h"

typedef struct {
    uint32_t number;
    const char *text; /* without its end, and not terminated */
    size_t length;
    const LineCost *cost; /* null if it made no instruction */
} SourceLine;

/* The lines of one file that cost something, and those around them. */
typedef struct {
    Arena arena;
    uint32_t file;       /* an index into the program's source_files */
    const char *path;    /* where it was read, or null */
    const char *problem; /* why the text is missing or doubtful, or null */
    VECTOR(SourceLine) lines;
} Excerpt;

/* Gives the next file of timing->lines, and says whether there was one. `position` starts at 0. */
bool excerpt_next(Excerpt *excerpt, const Timing *timing, const ReportOptions *options, uint32_t *position);
void excerpt_free(Excerpt *excerpt);

#endif
