# A 32-bit multiply, and a 16-bit one.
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
	mpyh	$7,$6,$12
	mpyh	$8,$12,$6
	mpyu	$9,$6,$12
	a	$10,$7,$8
	a	$11,$10,$9
	stqd	$11,0($3)
	ai	$3,$3,16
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
	mpyu	$11,$6,$12
	stqd	$11,0($3)
	ai	$3,$3,16
.Lafter_end:
	brnz	$5,.Lafter
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, -1000, 0, 0, 0
	.endr
