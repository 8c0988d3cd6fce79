/* Bytes to programs: assembly, ELF files, archives and objdump's text, told apart by content. */
#ifndef LEXER_H
#define LEXER_H

#include "diag.h"
#include "program.h"

/* The limits that all readers share. */
enum {
    MAX_INPUT_SIZE = 256 * 1024 * 1024,
    MAX_INSTRUCTIONS = 2 * 1024 * 1024,
    MAX_SECTION_SIZE = 16 * 1024 * 1024,
};

typedef VECTOR(const char *) StringVector;

typedef struct {
    const char *path;  /* as messages name it; "<stdin>" for standard input */
    bool is_file;      /* `path` can be opened, and holds these bytes */
    const char *bytes; /* followed by a zero byte; must outlive the programs */
    size_t size;
} Input;

typedef struct ReadOptions ReadOptions;

/* Gives the C preprocessor's output, terminated and kept in `arena`; null after an error. Its line markers
 * number the lines as they stand in the input. */
typedef const char *Preprocessor(const Input *input, const ReadOptions *options, Diagnostics *diag,
                                 Arena *arena, size_t *size);

struct ReadOptions {
    March march;
    Preprocessor *preprocess; /* null: no input is preprocessed */
    bool force_cpp;
    bool no_cpp;          /* the text is already preprocessed, whatever its name says */
    bool no_files;        /* refuse .include and .incbin */
    bool keep_going;      /* after errors, still give the functions that have none */
    bool straight_line;   /* no branch is taken, so all padding between instructions executes */
    bool keep_statements; /* fill Program.statements */
    bool is_raw;          /* an input that is neither text nor ELF is a dump of a local store */
    uint32_t raw_address; /* where that dump starts: a multiple of 4 within the local store */
    StringVector include_dirs;
    StringVector cpp_macros; /* "-DNAME=VALUE" and "-UNAME", in the user's order */
    StringVector defsyms;    /* "NAME=VALUE" */
};

/* Appends the input's programs, and says whether there was no error. After an error nothing is appended,
 * unless options->keep_going. */
bool read_programs(const Input *input, const ReadOptions *options, Diagnostics *diag, ProgramList *programs);

/* Gives functions that share a name among these programs display names that differ. read_programs does so
 * within each input. */
void name_functions_apart(Program *programs, uint32_t count);

/* The input as GNU as would have to be given it: through the C preprocessor if read_programs would use it,
 * and without a byte order mark. Terminated, and kept in `arena`; null after an error. */
const char *read_preprocessed(const Input *input, const ReadOptions *options, Diagnostics *diag, Arena *arena,
                              size_t *size);

#endif
