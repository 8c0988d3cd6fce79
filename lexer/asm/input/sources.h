/* Where text comes from: files, the expansions made of them, and the stack of those being read. */
#ifndef LEXER_ASM_INPUT_SOURCES_H
#define LEXER_ASM_INPUT_SOURCES_H

#include "lexer.h"
#include "lexer/asm/syntax/names.h"

typedef struct Assembler Assembler;

/* MAX_MACRO_DEPTH is that of GNU as, and counts repetitions too. */
enum { MAX_MACRO_DEPTH = 101, MAX_INCLUDE_DEPTH = 100 };

/* A line marker of the C preprocessor: line `from` of its output is line `line` of `path`. */
typedef struct {
    const char *path;
    uint32_t from, line;
    uint32_t include_line; /* the user's #include that brought them in; 0 in the user's file itself */
} LineMarker;

typedef struct {
    const char *path;
    Span text;
    VECTOR(LineMarker) markers; /* none unless the text is the preprocessor's */
} TextFile;

/* A place in text that has been read, kept for a message. */
typedef struct {
    const char *at; /* in the origin's text */
    uint32_t line;  /* of the origin's file */
    uint32_t origin;
} Site;

typedef enum { ORIGIN_INPUT, ORIGIN_INCLUDE, ORIGIN_MACRO, ORIGIN_REPEAT } OriginKind;

/* One reading of a file, or one expansion. The first is the input. */
typedef struct {
    Span text; /* lives as long as the program */
    const TextFile *file;
    const char *name; /* of the macro or the directive */
    Site call;
    uint32_t input_line; /* of the outermost call */
    uint32_t first_line; /* of the file, where the text starts */
    uint32_t period;     /* the lines in one copy of the body; the text of an .irp holds several */
    OriginKind kind;
} Origin;

/* The scanner needs a line end and two zero bytes after a text. */
enum { SCANNER_PADDING = 3 };

/* An origin that is being read. */
typedef struct {
    uint32_t origin;
    Span text;
    char *clean;      /* the text without comments, which the scanner reads; statements' spans point here */
    void *scan_state; /* flex's buffer; null until the scanner starts on it */
    bool is_exited;   /* by .exitm, so the scanner leaves it after this statement */
    const char *line_end; /* in `text` */
    uint32_t line;
    uint32_t conditions; /* how many .if blocks were open when it started */
    uint64_t repeats;    /* readings still to come */
} Frame;

typedef struct {
    VECTOR(TextFile *) files;
    NameIndex files_by_path;
    VECTOR(Origin) origins;
    Frame frames[1 + MAX_MACRO_DEPTH + MAX_INCLUDE_DEPTH];
    uint32_t frame_count, macro_depth;
} Sources;

static inline Frame *source_innermost(Sources *sources)
{
    return &sources->frames[sources->frame_count - 1];
}

/* stack.c */
TextFile *source_add_file(Assembler *as, const char *path, Span text);
/* Reads the text `count` times, before what follows the current statement. */
void source_push(Assembler *as, Origin origin, uint64_t count);
/* Drops the innermost frame. */
void source_leave(Assembler *as);
/* Goes back to a frame's first line. */
void source_rewind(Assembler *as, Frame *frame);
/* Makes the statement at `start` the current one. */
void source_begin_statement(Assembler *as, const char *start);
void source_free(Sources *sources);

/* sites.c */
/* The site of a part of the current statement; for text from elsewhere, that of the statement. */
Site source_site(const Assembler *as, const char *at);
/* The line of the user's file that a site comes from. */
uint32_t source_input_line(const Assembler *as, Site site);
/* Sets an instruction's line and, if it comes from an expansion, its flag and its place in the body. */
void source_locate(Assembler *as, Site site, Instruction *instruction);

/* markers.c */
bool text_is_line_marker(Span line);
void markers_read(TextFile *file, Program *program);
/* The marker in force on a line, or null. */
const LineMarker *markers_find(const TextFile *file, uint32_t line);

/* charset.c */
/* Null if there is none. */
const char *text_encoding_problem(Span text);
/* Reports the problem, if there is one. */
bool text_is_readable(Span text, const char *path, Diagnostics *diag);

/* preprocess.c */
bool needs_preprocessor(const Input *input, const ReadOptions *options);

#endif
