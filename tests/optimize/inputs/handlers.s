# The shape of a C++ function with a cleanup, and of its table of exceptions, after GCC's.
	.text
	.align	3
	.global	guarded
	.type	guarded, @function
guarded:
.LFB0:
	stqd	$lr,16($sp)
	stqd	$80,-16($sp)
	stqd	$sp,-48($sp)
	ai	$sp,$sp,-48
	lqd	$5,0($3)
	fa	$6,$5,$5
	lqd	$7,16($3)
	fa	$80,$7,$7
	ori	$3,$6,0
.LEHB0:
	brsl	$lr,may_throw
.LEHE0:
	fa	$3,$80,$80
	brsl	$lr,clean_up
	br	.L2
.L3:
	ori	$80,$72,0
	brsl	$lr,clean_up
	ori	$3,$80,0
.LEHB1:
	brsl	$lr,_Unwind_Resume
.LEHE1:
.L2:
	ai	$sp,$sp,48
	lqd	$lr,16($sp)
	lqd	$80,-16($sp)
	bi	$lr
.LFE0:
	.section	.gcc_except_table,"aw",@progbits
.LLSDA0:
	.byte	0xff
	.byte	0xff
	.byte	0x1
	.uleb128 .LLSDACSE0-.LLSDACSB0
.LLSDACSB0:
	.uleb128 .LEHB0-.LFB0
	.uleb128 .LEHE0-.LEHB0
	.uleb128 .L3-.LFB0
	.uleb128 0
	.uleb128 .LEHB1-.LFB0
	.uleb128 .LEHE1-.LEHB1
	.uleb128 0
	.uleb128 0
.LLSDACSE0:
	.text
	.size	guarded, .-guarded
