# Pointers that may overlap, and restrict ones in an unrolled loop.
# No compiler made this: it is written as one would translate the C in docs/advice.md, for 256 elements.
# Both functions take the two pointers: --arg=data --arg=data+8192
	.text
	.align	7
	.global	before
	.type	before, @function
before:
	il	$5,256
	hbrr	.Lbefore_end,.Lbefore
.Lbefore:
	ai	$5,$5,-1
	lqd	$6,0($3)
	ai	$3,$3,16
	fm	$7,$6,$6
	stqd	$7,0($4)
	ai	$4,$4,16
.Lbefore_end:
	brnz	$5,.Lbefore
	bi	$lr
	.align	7
	.global	after
	.type	after, @function
after:
	il	$5,64
	hbrr	.Lafter_end,.Lafter
.Lafter:
	ai	$5,$5,-1
	lqd	$6,0($3)
	lqd	$7,16($3)
	lqd	$8,32($3)
	ai	$4,$4,64
	lqd	$9,48($3)
	ai	$3,$3,64
	fm	$6,$6,$6
	fm	$7,$7,$7
	fm	$8,$8,$8
	fm	$9,$9,$9
	stqd	$6,-64($4)
	stqd	$7,-48($4)
	stqd	$8,-32($4)
	stqd	$9,-16($4)
.Lafter_end:
	brnz	$5,.Lafter
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, -1000, 0, 0, 0
	.endr
