/* A program: what every reader makes and everything after them works on. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "instruction.h"
#include "relocation.h"
#include "statement.h"

typedef struct {
    const char *name;
    uint32_t address; /* 0 unless the file is linked */
    uint32_t size;
    uint32_t alignment; /* in bytes */
    /* `size` bytes in the program's arena, or null if all are zero. A relocation's field is not filled in. */
    const uint8_t *bytes;
    bool is_code;
    bool is_allocated; /* it is loaded into the local store */
    bool is_writable;
    bool is_nobits; /* like .bss, it takes no room in the file */
    uint32_t data_start,
        data_end; /* what spans the data that is written outside its functions; 0 if none is */
} Section;

/* A piece of a linked file that a loader puts in the local store. */
typedef struct {
    uint32_t address, size; /* not checked against the size of the local store */
    uint32_t file_size;     /* how many `bytes` there are; the rest of `size` is zeros */
    const uint8_t *bytes;
    bool is_overlay; /* the program loads it itself, when it is needed */
} Segment;

typedef enum {
    PARAMETER_INTEGER, /* characters, bool and enumerations too */
    PARAMETER_FLOAT,
    PARAMETER_POINTER, /* references too */
    PARAMETER_VECTOR,
    PARAMETER_OTHER, /* such as a structure, which may take several registers */
} ParameterKind;

typedef struct {
    const char *name; /* may be empty */
    const char *type; /* as C spells it: "const float *" */
    ParameterKind kind;
    uint32_t size; /* in bytes; 0: not known */
} FunctionParameter;

/* A function's parameters as it was declared, from the debugging records. */
typedef struct {
    const FunctionParameter *parameters;
    uint32_t count;
    uint32_t result_size; /* in bytes; 0 for void, and UINT32_MAX if it is not known */
    bool is_variadic;
} Signature;

typedef enum { SYMBOL_PLAIN, SYMBOL_FUNCTION, SYMBOL_OBJECT } SymbolType;

typedef struct {
    const char *name;           /* of a numeric label, its digits */
    const char *file;           /* of a local symbol in a binary, the file that it came from; or null */
    const Signature *signature; /* of the function that starts here, or null */
    int32_t section;            /* or SECTION_CONSTANT, or SECTION_EXTERNAL */
    uint32_t address;
    uint32_t size; /* 0: not given */
    uint32_t line; /* of the input file, as for an instruction */
    /* Not 0 for a common symbol (.comm): it is external, and the linker reserves `size` zeros for it. */
    uint32_t common_alignment;
    uint8_t type; /* SymbolType */
    bool is_global;
    bool is_weak;      /* it is global too */
    bool is_temporary; /* .L and numeric labels, which an object file does not keep */
    bool is_assigned;  /* by .set or its kin, so it need not move with what it names */
} Symbol;

/* A word of data that holds an address in code: an entry of a jump table, or a function pointer. */
typedef struct {
    int32_t section, target_section;
    uint32_t address, target;
} CodePointer;

typedef struct {
    const char *name; /* the symbol, or a made-up name */
    const char *demangled_name;
    const char *display_name;   /* that, and a suffix such as "@a.c" if another function has the same */
    const Signature *signature; /* null if no debugging record gives it */
    int32_t section;
    uint32_t address;
    /* Its instructions, at least one, by rising address. Data and unreached padding leave gaps. */
    uint32_t first, count;
} Function;

/* The optimizer's labels are .Lopt and a number, and that of a kernel which it unrolled 4 times ends in _x4.
 * An object keeps no such label, so a local symbol marks the kernel too: __spu_timing_opt3_x4_p27_n8 also
 * says that the prologue has 27 words and that the original loop ran 8 times (0: not known). At a branch,
 * __spu_timing_opt4_t1 says that the timed path of the original took it, and _t0 that it did not.
 * docs/loops.md has the other fields. */
#define OPTIMIZER_LABEL ".Lopt"
#define OPTIMIZER_MARK "__spu_timing_opt"

/* What the optimizer recorded at a loop that it rewrote: at its kernel, if it is pipelined. */
typedef struct {
    int32_t section;
    uint32_t address;
    uint32_t unrolled;       /* the original iterations in one pass */
    bool is_marked;          /* if not, version 0.1.0 wrote it, and the rest is not known */
    uint32_t prologue_words; /* just before it; each conditional branch there ends one original iteration */
    double trips;            /* of the original, unless they were given or the default; else 0 */
    uint8_t doubt;           /* 0 if they were derived, 1 if assumed from the code, 2 if guessed */
    bool is_plain;           /* the loop was rewritten, but not pipelined */
    bool is_from_run;        /* its function's counts and probabilities are those of a run */
} LoopMark;

/* A register operand that was written as something other than its number: `acc`, `$acc` or `$sp`. */
typedef struct {
    const char *name;
    int32_t section; /* of the instruction */
    uint32_t address;
    uint8_t number;
} RegisterName;

/* Code that was left out, so that no total covers it. */
typedef struct {
    const char *name;
    const char *reason;
} Skipped;

typedef struct {
    Arena arena;         /* holds every string below */
    const char *path;    /* for an image in a container, "container(member)" */
    bool is_linked;      /* its addresses are final */
    bool is_disassembly; /* it is objdump's text, which lacks the data, so it cannot be run */
    bool is_preprocessed;

    /* Of a linked file. */
    bool has_overlays; /* some of its sections share addresses */
    uint32_t entry;
    VECTOR(Segment) segments;

    /* The assembly file as the user wrote it, without a byte order mark; null for a binary. */
    const char *text;
    size_t text_size;

    VECTOR(Section) sections;
    VECTOR(Relocation) relocations; /* by section and address; none if the program is linked */
    /* Every label and common symbol, every global constant, and every symbol that an Immediate names. */
    VECTOR(Symbol) symbols;
    /* The symbols that lie in a section, as indexes, by section, address, and the most telling name first. */
    IndexVector labels;
    VECTOR(CodePointer) code_pointers;   /* by target section and target; none from debugging sections */
    VECTOR(const char *) source_files;   /* each name once */
    VECTOR(const char *) included_files; /* paths */

    VECTOR(Function) functions;          /* in file order */
    IndexVector functions_by_address;    /* indexes, by section and address */
    VECTOR(Instruction) instructions;    /* function after function */
    VECTOR(RegisterName) register_names; /* by section and address */

    VECTOR(Statement) statements; /* in order; only if the reader was asked for them */
    VECTOR(WrittenOperand) written_operands;
    VECTOR(Mention) mentions;
    VECTOR(LoopMark) loop_marks; /* by section and address */
    VECTOR(Skipped) skipped;
    VECTOR(const char *) notes; /* sentences on how this reading is poorer than it might be */
} Program;

typedef VECTOR(Program) ProgramList;

/* Whether it names an object of known size that the linker cannot make one with another. */
bool symbol_is_variable(const Symbol *symbol);
/* Whether it lies in .rodata, and cannot be replaced by the linker. */
bool symbol_is_constant(const Program *program, const Symbol *symbol);
bool symbol_is_debugging(const Symbol *symbol);
/* Whether it holds tables for a debugger or an unwinder. */
bool section_describes_code(const Section *section);
/* Whether it tells the unwinder which calls have which handlers of exceptions. */
bool section_lists_handlers(const Section *section);
/* Whether it is one of the labels that GCC puts around the calls that share a handler. */
bool mention_bounds_calls(const Mention *mention);

/* Fills `labels`. */
void program_index_labels(Program *program);
/* Fills `functions_by_address`, and sorts `code_pointers`, `relocations` and `register_names`. */
void program_index(Program *program);
/* A program of one function, for code that is in no file yet. It lasts as long as `arena`, as `code` (at
 * least one instruction) and as `whole`, whose sections and symbols the code names. */
const Program *program_of_code(Arena *arena, const Program *whole, int32_t section, Instruction *code,
                               uint32_t count);
void program_free(Program *program);
void program_list_free(ProgramList *programs);

/* The function into which a brsl or brasl aims, or null. */
const Function *direct_callee(const Program *program, const Instruction *call);
/* Whether it is at the entry point, or in an unlinked file is main. */
bool function_starts_program(const Program *program, const Function *function);

/* Each of these gives an index, or NO_INDEX. */
uint32_t program_function_at(const Program *program, int32_t section, uint32_t address);
uint32_t program_instruction_at(const Program *program, const Function *function, uint32_t address);
uint32_t program_instruction_in(const Program *program, int32_t section, uint32_t address);
uint32_t program_function_of(const Program *program, uint32_t instruction);

static inline const Function *function_holding(const Program *program, uint32_t instruction)
{
    return &program->functions.items[program_function_of(program, instruction)];
}

/* The function that an operand names or points into, or NO_INDEX. */
static inline uint32_t function_at_address(const Program *program, Immediate address)
{
    return program_function_at(program, address.section, (uint32_t)address.value);
}

/* The instruction that an operand names, or NO_INDEX. */
static inline uint32_t instruction_at_address(const Program *program, Immediate address)
{
    return program_instruction_in(program, address.section, (uint32_t)address.value);
}

/* The position in `functions_by_address` of the first one at or after an address. */
uint32_t program_first_function(const Program *program, int32_t section, uint32_t address);
/* The position in `labels` of the first one at or after an address. */
uint32_t program_first_label(const Program *program, int32_t section, uint32_t address);
/* The best name for exactly this address, or null. */
const Symbol *program_label_at(const Program *program, int32_t section, uint32_t address);
/* The kernel that starts at an address, or null. */
const LoopMark *program_loop_mark_at(const Program *program, int32_t section, uint32_t address);
/* The relocation of a word that holds an address in its own section, as in a jump table; or null. */
const Relocation *program_table_word(const Program *program, int32_t section, uint32_t address);
/* The position in `code_pointers` of the first whose target is at or after an address. */
uint32_t program_first_pointer(const Program *program, int32_t section, uint32_t target);

/* The line of the input file that shows an instruction best: its own in a body, if that is in this file. */
static inline uint32_t program_shown_line(const Program *program, const Instruction *instruction)
{
    return instruction->body && instruction->body->path == program->path ? instruction->body->line
                                                                         : instruction->line;
}

/* An instruction's source line or, if that lies in a header of the toolchain, the line of the user's own code
 * at which it was inlined. `outer` gives the calls that this line was inlined through in turn. */
InlinedCall instruction_user_frame(const Program *program, const Instruction *instruction);

/* A register as that instruction's text names it, or else as "$5", made in `arena`. */
const char *program_register_name(Arena *arena, const Program *program, uint32_t instruction,
                                  unsigned number);

enum { DISASSEMBLY_SIZE = 256 };
/* Writes one operand as program_disassemble does, without a terminator; gives the length. */
size_t program_spell_operand(const Program *program, int32_t section, const Instruction *instruction,
                             OperandKind kind, char text[DISASSEMBLY_SIZE]);
/* Writes "mnemonic\toperands", terminated, with labels for addresses and long names clipped; gives the
 * length. */
size_t program_disassemble(const Program *program, int32_t section, const Instruction *instruction,
                           char text[DISASSEMBLY_SIZE]);

#endif
