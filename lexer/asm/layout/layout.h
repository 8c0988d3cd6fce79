/* Sections, and what has been put in them. A section is its subsections in rising order, and each of those
 * a chain of fragments: bytes whose count is known, then a tail whose size the layout works out. */
#ifndef LEXER_ASM_LAYOUT_LAYOUT_H
#define LEXER_ASM_LAYOUT_LAYOUT_H

#include "lexer/asm/assembler.h"

/* A position in a section before addresses are known. */
typedef struct {
    uint32_t fragment, offset;
} Place;

/* Bytes to repeat: the low `width` of `bits`, big-endian. */
typedef struct {
    uint64_t bits;
    uint8_t width;
} Pattern;

/* A tail is the end of a fragment whose size depends on addresses, such as the padding of an alignment. */
typedef enum { TAIL_NONE, TAIL_ALIGN, TAIL_SPACE, TAIL_ORG, TAIL_ULEB128, TAIL_SLEB128 } TailKind;

typedef struct {
    TailKind kind;
    uint32_t most; /* an alignment that needs more bytes is left out; 0 for no limit */
    Expr amount;   /* the boundary, the count of patterns, the address or the number to encode */
    Pattern fill;  /* of width 0 for the section's usual padding */
    Site site;
} Tail;

typedef struct {
    uint32_t section, next;
    uint32_t address, size, tail_size;
    uint32_t instruction_count;
    Tail tail;
} Fragment;

typedef struct {
    uint32_t section;
    int32_t number;
    uint32_t first_fragment, last_fragment;
    /* In code only. Until the layout is done, an address is the offset in the instruction's fragment. */
    InstructionVector instructions;
    bool is_after_label; /* nothing has been added since a label */
} Subsection;

typedef struct {
    const char *name, *group;
    uint32_t size, alignment;
    uint32_t flags;          /* SECTION_IS_... */
    uint32_t first_fragment; /* of subsection 0 */
    uint8_t *bytes;          /* after the layout; null while all are zero */
    bool holds_stray_code;
} AsmSection;

enum {
    SECTION_IS_CODE = 1,
    SECTION_IS_LOADED = 2,
    SECTION_IS_WRITABLE = 4,
    SECTION_IS_ZEROS = 8,
    SECTION_IS_DEBUG = 16,
    SECTION_IS_MERGED = 32, /* the linker keeps one of each of its constants */
};

/* Data: `size` bytes that repeat the `period` at `start` in the byte pool. */
typedef struct {
    Site site;
    Place place;
    uint32_t size, start, period;
} DataPiece;

typedef enum { FIXUP_OPERAND, FIXUP_DATA, FIXUP_SIZE } FixupKind;

/* An expression whose value is needed once the addresses are final. */
typedef struct {
    Expr value;
    Site site;
    Place place;
    uint32_t detail;  /* the OperandKind, the size of the data, or the symbol whose size it is */
    uint8_t kind;     /* FixupKind */
    uint8_t modifier; /* Modifier */
} Fixup;

/* A .reloc. The fixup's detail is the RelocationType. */
typedef struct {
    Fixup fixup;
    Expr offset;
} RelocRequest;

/* The subsection of .struct, which is in no section: its labels are numbers. */
enum { STRUCT_SUBSECTION = 0 };

typedef struct {
    uint32_t current, previous; /* subsections; `previous` may be NO_INDEX */
} SectionChoice;

struct Layout {
    VECTOR(AsmSection) sections;
    VECTOR(Subsection) subsections;
    VECTOR(Fragment) fragments;
    NameIndex sections_by_key, subsections_by_key;
    SectionChoice choice;
    VECTOR(SectionChoice) pushed;
    uint32_t flags;           /* of the current section */
    SourcePlace pending_line; /* from a .loc, for the next instruction */
    int64_t struct_start;
    uint32_t instruction_count;

    VECTOR(DataPiece) pieces;
    TextBuffer bytes;
    VECTOR(Fixup) fixups;
    VECTOR(RelocRequest) relocs;
    VECTOR(Place) faults; /* words whose function has an error */
    IndexVector order;    /* the subsections by section and number, once the layout has started */
};

/* What a .section directive says. */
typedef struct {
    const char *name, *group;
    Span unique_id;
    uint32_t flags;
    int64_t subsection;
    bool has_type, has_entry_size, has_link, has_group;
} SectionRequest;

/* Every file has these. */
enum { TEXT_SECTION, DATA_SECTION, BSS_SECTION };

/* sections.c */
void sections_init(Assembler *as);
void sections_free(Layout *layout);
/* Creates the section if it is new. */
uint32_t section_find(Assembler *as, const SectionRequest *request);
/* Makes a subsection the current one, and returns the one that was. */
uint32_t section_visit(Assembler *as, uint32_t section, int32_t number);
void section_select(Assembler *as, uint32_t subsection);

/* position.c */
/* Marks the function that is being read as having an error. */
void emit_fault(Assembler *as);
/* The value of '.'. */
Expr emit_location(const Assembler *as);

/* emit.c: each of these adds to the end of the current subsection. */
uint32_t emit_new_fragment(Assembler *as, uint32_t section);
/* `count` copies of the bytes. */
void emit_bytes(Assembler *as, Span bytes, uint64_t count);
void emit_pattern(Assembler *as, Pattern pattern, uint64_t count);
void emit_tail(Assembler *as, Tail tail);
void emit_alignment(Assembler *as, uint32_t boundary, Pattern fill, uint32_t most);
void emit_org(Assembler *as, Expr address, uint8_t fill);
void emit_fixup(Assembler *as, Fixup fixup);
/* A null opcode holds the place of an instruction that has an error. */
void emit_instruction(Assembler *as, const Opcode *opcode, uint32_t word, Span text);

/* addresses.c: gives every fragment its address. */
void layout_sections(Assembler *as);
enum { MAX_LEB128_SIZE = 10 };
uint32_t leb128_encode(int64_t number, bool is_signed, char bytes[MAX_LEB128_SIZE]);
Span pattern_bytes(Pattern pattern, char bytes[sizeof(uint64_t)]);
/* The size of a tail that starts at `address`, if its expression has the value `amount`. */
uint64_t tail_size(const Tail *tail, uint32_t address, int64_t amount);
void layout_refuse_size(Assembler *as, Site site, uint32_t flags);

/* For all data sections together. Arrays in the PPU's memory (__ea) may be far larger than a local store. */
enum { MAX_DATA_SIZE = 1024 * 1024 * 1024 };

static inline uint32_t section_size_limit(uint32_t flags)
{
    return flags & SECTION_IS_CODE ? MAX_SECTION_SIZE : MAX_DATA_SIZE;
}

static inline Subsection *current_subsection(const Assembler *as)
{
    return &as->layout->subsections.items[as->layout->choice.current];
}

static inline Fragment *current_fragment(const Assembler *as)
{
    return &as->layout->fragments.items[current_subsection(as)->last_fragment];
}

static inline bool is_in_struct(const Assembler *as)
{
    return as->layout->choice.current == STRUCT_SUBSECTION;
}

static inline Place emit_place(const Assembler *as)
{
    return (Place){current_subsection(as)->last_fragment, current_fragment(as)->size};
}

static inline uint32_t layout_section(const Layout *layout, Place place)
{
    return layout->fragments.items[place.fragment].section;
}

static inline uint32_t layout_address(const Layout *layout, Place place)
{
    return layout->fragments.items[place.fragment].address + place.offset;
}

#endif
