"""GNU as's language by example. `make test` checks what is written here, and `make test-binutils` checks it
against GNU as itself.

A program's expected instructions are each a mnemonic and the register that it writes, at consecutive words from
address 0 or from the latest @ADDRESS."""

EXPRESSIONS = {
    "1+2<<3": 17,
    "1|2+4": 7,
    "-(2==2)": 1,
    "7-2-1": 4,
    "2*3%4": 2,
    "[16+32]/4": 12,
    "010": 8,
    "0x1F": 31,
    "0b101": 5,
    "'x'": 120,
    "~0&15": 15,
    "!0+!5": 1,
    "6^3": 5,
    "(1!-2)&7": 1,
    "-(1<2)-(2<=2)-(1<>1)-(3>2)-(2>=3)": 3,
    "(2&&3)+(0||0)": 1,
    "64>>2>>1": 8,
    "-7/2+10": 7,
}

ACCEPTED = [
    *((f"il $({text}),0", f"il{value}") for text, value in EXPRESSIONS.items()),
    ("IL $LR,0; Il $sp,0; il $fp,0; il $rp,0; il 9,0", "il0 il1 il127 il0 il9"),
    (".set acc,9\nil $acc,0\nacc = acc+1\nil acc,0\n.equ z,3; .equiv y,4; il $(z+y),0", "il9 il10 il7"),
    (
        ".eqv late,n*2\nn = 2\n.rept late-3\nil $3,0\n.endr\nn = 3\n.rept late-4\nil $4,0\n.endr",
        "il3 il4 il4",
    ),
    ("il $3,later; ilhu $4,x@h; iohl $4,x@l; later = 5", "il3 ilhu4 iohl4"),
    ("K = 2\nlqd $3,-(K+2)*16($sp); lqd $4,[16+32]($sp); lqd $5,-16($1)", "lqd3 lqd4 lqd5"),
    (
        "wrch $MFC_TagID,$3; rdch $4,$MFC_RdTagStat; rchcnt $5,$ch21; mfspr $6,$sp3",
        "wrch rdch4 rchcnt5 mfspr6",
    ),
    ("nop; nop $127; heq $3,$4; lr $3,$4; binze $3,$4; stop 0x10", "nop nop heq lr3 binze stop"),
    ("1: brz $3,1f; brz $3,1b\n1: hbrr 2f,1b\n2: br 1b", "brz brz hbrr br"),
    ("il $3,0 # a; il $4,0 '\n#nop; lnop\n/* il $5,0\n */ il $6,0 ;# x\\\nil $7,0", "il3 il6 il7"),
    ("il $3,0\r\nx: il $4,0\r\n", "il3 il4"),
    ("il $3,0; .align 4; il $4,0", "il3 lnop nop lnop il4"),
    ("il $3,0; .balign 8; il $4,0; .p2align 4,,3; il $5,0", "il3 lnop il4 il5"),
    ("il $3,0; .balignl 16,0x40200000; il $4,0", "il3 nop nop nop il4"),
    ("f: br 1f; .space 4; .fill 2,4,0; .byte 1,2; .short 3\n1: br 2f; .org 40\n2: bi $0", "br @20 br @40 bi"),
    (
        'f: br 1f; .ascii "ab;#"; .asciz "c\\n\\0"; .quad 1; .octa 2; .float 1.5; .double 2\n1: bi $0',
        "br @48 bi",
    ),
    ("f: br 1f; .uleb128 300; .sleb128 -1; .dc.b 0; .ds.l 1; .dcb.w 2,0; .zero 4\n1: bi $0", "br @20 bi"),
    ("f: br 1f; . = . + 24\n1: bi $0", "br @28 bi"),
    ("f: br 2f; .skip 3f-2f\n2: il $3,0; il $4,0\n3: bi $0", "br @12 il3 il4 bi"),
    ("il $3,0; .long 0x40800004; il $5,0", "il3 il4 il5"),
    (".text 1; il $4,0; .text 0; il $3,0; .subsection 2; il $5,0", "il3 il4 il5"),
    (
        "il $3,0; .data; .long 1; .previous; il $4,0; .pushsection .rodata; .byte 1; .popsection; il $5,0",
        "il3 il4 il5",
    ),
    (".struct 0\nx: .space 4\ny: .space 4\n.text\nil $(y),0", "il4"),
    (
        ".comm a,16,16; .lcomm b,16; .bss c,128,16; .weak w; lqa $3,a; lqr $4,b; ila $5,c; brsl $0,w",
        "lqa3 lqr4 ila5 brsl0",
    ),
    (
        ".macro m a,b=7\nil $\\a,0; il $\\b,0\n.endm\nm 3; m 4,5; m b=6,a=8; M 9 10",
        "il3 il7 il4 il5 il8 il6 il9 il10",
    ),
    (".macro m op,rest:vararg\n\\op \\rest\n.endm\nm a,$3,$4,$5", "a3"),
    (".macro m a:req\nil $\\a\\()1,\\@\nl\\@: il $\\@,0\n.endm\nm 1; m 2", "il11 il0 il21 il1"),
    (
        '.macro sv lo,hi\nil $(\\lo),0\n.if \\hi-\\lo\nsv "(\\lo+1)",\\hi\n.endif\n.endm\nsv 3,5',
        "il3 il4 il5",
    ),
    (".macro m\nil $3,0\n.exitm\nil $4,0\n.endm\nm\n.purgem m\n.macro m\nil $5,0\n.endm\nm", "il3 il5"),
    (".macro outer n\n.macro inner\nil $\\n,0\n.endm\n.endm\nouter 6\ninner", "il6"),
    (".macro ai a,b,c\nil $9,0\n.endm\nai $3,$4,5\n", "il9"),
    (".altmacro\n.macro m a\nLOCAL here\nhere: il a,0\n.endm\nm %1+2\nm <4>", "il3 il4"),
    ("n = 3\n.rept 2\n.rept 2\nil $n,0\nn = n+1\n.endr\n.endr\n.rept 0\nstop\n.endr", "il3 il4 il5 il6"),
    (".irp r,3,4\nil $\\r,0\n.endr\n.irpc r,56\nil $\\r,0\n.endr", "il3 il4 il5 il6"),
    (".if 0\nbad\n.if 1\nworse\n.endif\n.elseif 1\nil $3,0\n.else\nbad\n.endif", "il3"),
    *(
        (f"x = 0\n.{condition}\nil $3,0\n.else\nil $4,0\n.endif", "il3" if holds else "il4")
        for holds, conditions in [
            (
                True,
                'ifdef x|ifndef y|ifeq x|ifne 2|iflt -1|ifle 0|ifgt 1|ifge 0|ifb|ifnb a|ifc a,a|ifnc a,b|ifeqs "a","a"',
            ),
            (
                False,
                'ifdef y|ifnotdef x|ifeq 1|ifne x|iflt 0|ifle 1|ifgt 0|ifge -1|ifb a|ifnb|ifc a,A|ifnes "a","a"',
            ),
        ]
        for condition in conditions.split("|")
    ),
    (
        '.file 1 "a.c"\n.loc 1 2 3 is_stmt 0 discriminator 3\nil $3,0\n.loc 1 4 0 view .LVU1\nil $4,0',
        "il3 il4",
    ),
    ("text; GLOBL one; one: il $3,0; align 3; il $4,0", "il3 lnop il4"),
    ("macro m r\nrept 2\nil $\\r,0\nendr\n.endm\n.macro n\nm 4\nENDM\nn", "il4 il4"),
    ("if 0\nif 1\n.endif\nil $3,0\nelse\nil $4,0\nendif", "il4"),
    ("equ n,3; size = 4; data: il $n,0; il $size,0", "il3 il4"),
    (".macro set r\nil $\\r,0\n.endm\nset 3", "il3"),
    ('.section ._ea,"w"; .space 20<<20; .long 1; .text; il $3,0', "il3"),
    (".reloc 1f,SPU_ADDR18,x+4; .reloc 0,BFD_RELOC_NONE; il $3,0; 1: ila $4,0", "il3 ila4"),
    ('il $3,0; .warning "hm"; .fail 500; .reloc .,SPU_NONE; il $4,0', "il3 il4"),
    ('.data; a: .octa 0x1_2_3_4, 0x123456789abcdef0123; .string16 "a"\nb: .text; il $(b-a),0', "il36"),
    ("il $3,(2f-1f)/4*2+(2f>1f); 1: il $4,0; 2: bi $0", "il3 il4 bi"),
    ('.section .k,"axG",@progbits,k,comdat\nil $3,0\n.section .m,"aM",@progbits,4\n.long 1', "il3"),
    ("il $3,0\n.end\nnot assembly", "il3"),
]

# Each with words of our message.
REFUSED = [
    (".reloc .,SPU_WRONG; nop", "relocation type"),
    ("set x,1", "'.set'"),
    ("lqdd $3,0($4)", "did you mean 'lqd'"),
    ("a $3,$4", "too few operands"),
    ("a $3,$4,$5,$6", "too many operands"),
    ("a $3,$4,$128", "128"),
    ("ai $3,$4,512", "512"),
    ("ai $3,$4,x; x = 600", "600"),
    ("lqd $3,8192($4)", "8192"),
    ("lqd $3,0", "base register"),
    ("il $3,09", "octal"),
    ("il $3,(1", "ends too soon"),
    ("il $3,1 2", "unexpected"),
    ("rdch $3,$nothing", "nothing"),
    ("x: nop\nx: nop", "already"),
    (".equiv x,1; .equiv x,2", "already"),
    ("br 1f", "1"),
    ("x = y\ny = x\nil $3,x", "circle"),
    ("nop; nop; .org 4", "back"),
    (".balign 3", "power"),
    (".if 1", ".endif"),
    (".endif", ".if"),
    (".if later\n.endif\nlater = 1", "known here"),
    (".macro m", ".endm"),
    (".rept 2\nnop", ".endr"),
    (".macro m a:req\n.endm\nm", "a"),
    (".macro m a\n.endm\nm 1,2", "too many"),
    (".macro m a\n.endm\nm b=1", "b"),
    (".macro m\n.endm\n.macro m\n.endm", "already"),
    ('.error "stop here"', "stop here"),
    (".err", ".err"),
    (".fail 1", ".fail"),
    (".loc 7 1\nnop", "7"),
    ('.file 1 "a.c"\n.file 1 "b.c"', "1"),
    ("il $3,x*2", "not defined"),
    (".abort", ".abort"),
    ('.include "absent.s"', "absent.s"),
    ('.incbin "absent.bin"', "absent.bin"),
    (".frobnicate", ".frobnicate"),
]

# Where we differ from GNU as 2.40 on purpose: the text, and whether we accept it. docs/assembly.md says why.
EXCEPTIONS = [
    ("il $3,0 // a comment", True),
    ("\ufeffil $3,0", True),
    ("ai $3,$4,$5", False),
    (".mri 0", False),
    (".macro cfi_endproc\nnop\n.endm\ncfi_endproc", True),
    (".eqv r,n+1\nn = 2\nil $(r),0", True),
]


def spell(result):
    """A result's instructions in the form above."""
    words, address = [], 0
    for instruction in (i for function in result["functions"] for i in function["instructions"]):
        if instruction["address"] != address:
            words.append(f"@{instruction['address']}")
        words.append(instruction["mnemonic"] + "".join(map(str, instruction["writes"])))
        address = instruction["address"] + 4
    return " ".join(words)
