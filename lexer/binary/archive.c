/* Reads the members of an ar archive, in GNU's format, its thin form, or BSD's.
 * libelf knows only the first, and cuts a member's name at its first slash. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lexer/binary/binary.h"
#include "lexer/binary/elf.h"

enum { MAGIC_SIZE = 8, LONGEST_NAME = 4096 };

/* A member's header. Its fields are text, padded with spaces. */
typedef struct {
    char name[16], date[12], owner[6], group[6], mode[8], size[10], end[2];
} MemberHeader;

typedef struct {
    const char *name; /* null for the archive's own tables */
    Bytes bytes;      /* none in a thin archive */
    size_t origin;    /* if a thin archive names another archive: where the member's header is in that */
} ArchiveMember;

typedef struct {
    Arena *arena;
    Bytes file;
    bool is_thin;
    Bytes long_names;
    size_t next; /* the offset of the next header */
} Archive;

static bool is_thin_archive(Bytes file)
{
    return bytes_start_with(file, (Bytes)LITERAL_BYTES("!<thin>\n"));
}

bool is_archive(Bytes file)
{
    return bytes_start_with(file, (Bytes)LITERAL_BYTES("!<arch>\n")) || is_thin_archive(file);
}

/* A name ends at a line end or a zero byte. GNU ar closes it with a slash, and any padding follows that. */
static char *copy_name(Arena *arena, const void *text, size_t size)
{
    char *name = arena_string(arena, text, strnlen(text, MINIMUM(size, LONGEST_NAME)));
    size_t length = strcspn(name, "\n");
    while (length && name[length - 1] == ' ')
        length--;
    name[length - (length > 1 && name[length - 1] == '/' && name[length - 2] != '/')] = 0;
    return name;
}

/* Takes the next member. Returns false at the archive's end, or where it is damaged. */
static bool take_member(Archive *archive, ArchiveMember *member)
{
    if (archive->next > archive->file.size || archive->file.size - archive->next < sizeof(MemberHeader))
        return false;
    const MemberHeader *header = (const MemberHeader *)(archive->file.start + archive->next);
    Bytes rest = bytes_from(archive->file, archive->next + sizeof *header);
    char size_field[sizeof header->size + 1] = "", *end;
    unsigned long long size = strtoull(memcpy(size_field, header->size, sizeof header->size), NULL, 10);
    char *name = copy_name(archive->arena, header->name, sizeof header->name);
    bool is_table = !strcmp(name, "/") || !strcmp(name, "//") || !strcmp(name, "/SYM64");
    if (archive->is_thin && !is_table)
        size = 0;
    if (memcmp(header->end, "`\n", 2) != 0 || size > rest.size)
        return false;
    *member = (ArchiveMember){.name = is_table ? NULL : name, .bytes = {rest.start, (size_t)size}};

    if (!strcmp(name, "//")) {
        archive->long_names = member->bytes;
    } else if (name[0] == '/' && name[1] >= '0' && name[1] <= '9') {
        /* GNU: "/12" is the name at offset 12 of the table, and "/12:68" has an origin too. */
        size_t offset = strtoul(name + 1, &end, 10);
        if (offset >= archive->long_names.size)
            return false;
        member->name =
            copy_name(archive->arena, archive->long_names.start + offset, archive->long_names.size - offset);
        member->origin = *end == ':' ? strtoul(end + 1, NULL, 10) : 0;
    } else if (!strncmp(name, "#1/", 3)) {
        /* BSD: "#1/20" says that the member's first 20 bytes are its name. */
        size_t length = strtoul(name + 3, NULL, 10);
        if (length > size)
            return false;
        member->name = copy_name(archive->arena, rest.start, length);
        member->bytes = bytes_from(member->bytes, length);
    }
    if (member->name && !strncmp(member->name, "__.SYMDEF", 9))
        member->name = NULL;
    archive->next += sizeof *header + (size_t)(size + size % 2);
    return true;
}

typedef struct {
    BinaryReader *reader;
    const Input *input;
    size_t room; /* how much may still be read from the files of a thin archive */
    bool has_spu_code;
    unsigned foreign_count;   /* members that are for neither of the Cell's processors */
    const char *machine_name; /* of the last ELF member without SPU code */
} ArchiveReader;

/* Returns null, or why the file cannot be read. */
static const char *load_file(ArchiveReader *state, Arena *arena, const char *path, Bytes *file)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not an ordinary file";
    if ((uint64_t)status.st_size > state->room)
        return "the archive's files together pass the limit on an input's size";
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return strerror(errno);
    uint8_t *bytes = arena_alloc(arena, (size_t)status.st_size, 1);
    *file = (Bytes){bytes, fread(bytes, 1, (size_t)status.st_size, stream)};
    state->room -= file->size;
    fclose(stream);
    return NULL;
}

/* A thin archive holds only names, which are relative to its own folder. Gives the file's path, or null after
 * an error. */
static const char *load_thin_member(ArchiveReader *state, Arena *arena, ArchiveMember *member)
{
    const Input *input = state->input;
    const char *slash = strrchr(input->path, '/');
    int folder_length = input->is_file && slash && *member->name != '/' ? (int)(slash + 1 - input->path) : 0;
    const char *path = arena_printf(arena, "%.*s%s", folder_length, input->path, member->name);
    const char *problem = state->reader->options->no_files ? "other files cannot be read here"
                                                           : load_file(state, arena, path, &member->bytes);
    if (!problem && member->origin) {
        Archive inner = {arena, member->bytes, .next = MAGIC_SIZE};
        size_t origin = member->origin;
        /* Its table of long names stands before its first member. */
        while (take_member(&inner, member) && !member->name)
            continue;
        inner.next = origin;
        if (!take_member(&inner, member) || !member->name)
            problem = "it has changed since the thin archive was made";
    }
    if (problem)
        diag_error(state->reader->diag, input->path, "cannot read '%s', a member of this thin archive: %s",
                   path, problem);
    return problem ? NULL : path;
}

static void read_member(ArchiveReader *state, Arena *arena, ArchiveMember member, bool is_thin)
{
    ProgramList *programs = state->reader->programs;
    uint32_t first = programs->count;
    const char *file = is_thin ? load_thin_member(state, arena, &member) : NULL;
    if (is_thin && !file)
        return;
    if (!is_elf_file(member.bytes)) {
        state->foreign_count++;
    } else if (read_spu_files(state->reader, arena_printf(arena, "%s(%s)", state->input->path, member.name),
                              member.bytes)) {
        state->has_spu_code = true;
    } else {
        ElfSummary summary = summarize_elf_file(member.bytes);
        state->machine_name = summary.machine_name;
        state->foreign_count += summary.processor != ELF_FOR_PPU;
    }
    /* The member's file is an input too, so no output may replace it. */
    for (Program *program = programs->items + first; file && first < programs->count; first++, program++)
        VECTOR_PUSH(program->included_files, arena_string(&program->arena, file, strlen(file)));
}

void read_archive(BinaryReader *reader, const Input *input)
{
    Bytes file = {(const uint8_t *)input->bytes, input->size};
    Arena arena = {0};
    Archive archive = {&arena, file, is_thin_archive(file), .next = MAGIC_SIZE};
    ArchiveReader state = {reader, input, .room = MAX_INPUT_SIZE};
    uint32_t errors = reader->diag->errors;
    for (ArchiveMember member; !reader->is_past_limit && take_member(&archive, &member); arena_free(&arena))
        if (member.name)
            read_member(&state, &arena, member, archive.is_thin);
    arena_free(&arena);

    if (archive.next < file.size && !reader->is_past_limit)
        diag_error(reader->diag, input->path,
                   "truncated or damaged archive: the member at byte %zu cannot be read", archive.next);
    else if (state.has_spu_code && state.foreign_count)
        diag_report(reader->diag, SEVERITY_WARNING, (Location){.path = input->path},
                    "left out %u member%s for neither the SPU nor the PPU", state.foreign_count,
                    state.foreign_count == 1 ? " that is" : "s that are");
    if (state.has_spu_code || reader->diag->errors != errors)
        return;
    if (state.machine_name)
        diag_error(reader->diag, input->path, "this is an archive of files for %s, with no SPU code in it",
                   state.machine_name);
    else
        diag_error(reader->diag, input->path, "this is an archive with no SPU code in it");
}
