/* .include and .incbin. */
#include "lexer/asm/directives/directives.h"
#include "lexer/asm/layout/layout.h"
#include "lexer/asm/messages.h"
#include "lexer/asm/syntax/operands.h"

#include <errno.h>
#include <sys/stat.h>

/* The paths to try, in turn: the name as it is, in the -I folders, then beside the file that asks. Null after
 * the last. */
static const char *candidate_path(Assembler *as, const char *name, uint32_t attempt)
{
    const StringVector *folders = &as->options->include_dirs;
    if (attempt == 0)
        return name;
    if (*name == '/' || attempt > folders->count + 1)
        return NULL;
    if (attempt <= folders->count)
        return arena_printf(&as->scratch, "%s/%s", folders->items[attempt - 1], name);
    const char *asker = as->sources->origins.items[as->statement.site.origin].file->path;
    const char *slash = strrchr(asker, '/');
    return slash ? arena_printf(&as->scratch, "%.*s/%s", (int)(slash - asker), asker, name) : NULL;
}

static const TextFile *load(Assembler *as, const char *path, const struct stat *status)
{
    uint32_t *entry = names_enter(&as->sources->files_by_path, &as->scratch, span_of(path));
    if (*entry != NO_INDEX)
        return as->sources->files.items[*entry];
    size_t size = (size_t)status->st_size;
    if (size > MAX_EXPANSION) {
        asm_refuse(as, as->statement.site, "'%s' is larger than the limit of %d MiB", path,
                   MAX_EXPANSION >> 20);
        return NULL;
    }
    if (!asm_may_store(as, size))
        return NULL;
    char *bytes = arena_alloc(asm_arena(as), size + 1, 1);
    FILE *stream = fopen(path, "rb");
    size = stream ? fread(bytes, 1, size, stream) : 0;
    if (!stream || ferror(stream))
        asm_error(as, as->statement.operands[0].text.start, "cannot read '%s': %s", path, strerror(errno));
    if (stream)
        fclose(stream);
    if (as->statement.has_failed)
        return NULL;
    *entry = as->sources->files.count;
    const char *kept_path = span_copy(asm_arena(as), span_of(path));
    VECTOR_PUSH(as->image.program.included_files, kept_path);
    return source_add_file(as, kept_path, (Span){bytes, bytes + size});
}

/* The file that the first operand names; null after an error. */
static const TextFile *find_file(Assembler *as)
{
    enum { COST_OF_LOOKING = 256 };
    Span text = as->statement.operands[0].text;
    const char *at = text.start, *path;
    if (!text_take_string(as, &text))
        return NULL;
    if (as->options->no_files) {
        asm_error(as, at, "other files cannot be read here");
        return NULL;
    }
    const char *name = as->string.items;
    for (uint32_t attempt = 0; (path = candidate_path(as, name, attempt)); attempt++) {
        struct stat status;
        if (!asm_may_expand(as, COST_OF_LOOKING + strlen(path)))
            return NULL;
        if (stat(path, &status) != 0)
            continue;
        if (S_ISREG(status.st_mode))
            return load(as, path, &status);
        asm_error(as, at, "'%s' is not an ordinary file", path);
    }
    asm_error(as, at, "cannot find '%.200s'; give its folder with -I", name);
    return NULL;
}

static void run_include(Assembler *as, int unused)
{
    (void)unused;
    const TextFile *file = find_file(as);
    if (!file)
        return;
    Span text = text_without_mark(file->text);
    const char *problem = text_encoding_problem(text);
    if (problem)
        asm_error(as, as->statement.operands[0].text.start, "cannot read '%s': %s", file->path, problem);
    else
        source_push(
            as, (Origin){text, file, .call = as->statement.site, .first_line = 1, .kind = ORIGIN_INCLUDE}, 1);
}

static void run_incbin(Assembler *as, int unused)
{
    (void)unused;
    const TextFile *file = find_file(as);
    int64_t skip, count;
    if (!file || !operand_number(as, 1, 0, &skip) || !operand_number(as, 2, 0, &count))
        return;
    int64_t size = (int64_t)span_length(file->text);
    if (skip < 0 || skip > size || count < 0 || count > size - skip)
        asm_error(as, NULL, "this is not within '%s', which has %zu bytes", file->path, (size_t)size);
    else
        emit_bytes(
            as, (Span){file->text.start + skip, count ? file->text.start + skip + count : file->text.end}, 1);
}

const Directive file_directives[] = {
    {".include", run_include, 0, SYNTAX_FILE, 1, 1, DIRECTIVE_CONTROL},
    {".incbin", run_incbin, 0, SYNTAX_FILE, 1, 3, DIRECTIVE_OTHER},
    {0},
};
