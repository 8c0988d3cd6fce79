# Rare code in line, and moved away by __builtin_expect.
# No compiler made this: it is written as one would translate the C in docs/advice.md, for 256 elements.
	.text
	.align	7
	.global	before
	.type	before, @function
before:
	ila	$3,data
	lnop
	il	$5,256
	hbrr	.Lbefore_end,.Lbefore
.Lbefore:
	ai	$5,$5,-1
	lqd	$6,0($3)
	ai	$3,$3,16
	brnz	$6,.Lskip
	wrch	$ch28,$6
	lnop
.Lskip:
	a	$8,$8,$6
.Lbefore_end:
	brnz	$5,.Lbefore
	bi	$lr
	.align	7
	.global	after
	.type	after, @function
after:
	ila	$3,data
	lnop
	il	$5,256
	hbrr	.Lafter_end,.Lafter
.Lafter:
	ai	$5,$5,-1
	lqd	$6,0($3)
	ai	$3,$3,16
	brz	$6,.Lrare
.Lback:
	a	$8,$8,$6
.Lafter_end:
	brnz	$5,.Lafter
	bi	$lr
.Lrare:
	wrch	$ch28,$6
	br	.Lback
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, 1000, 0, 0, 0
	.endr
