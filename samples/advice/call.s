# A call in a loop, and its callee inlined.
# No compiler made this: it is written as one would translate the C in docs/advice.md, for 256 elements.
	.text
	.align	7
	.global	before
	.type	before, @function
before:
	ila	$3,data
	lnop
	il	$5,256
	ori	$4,$lr,0
	ori	$7,$3,0
	lnop
.Lbefore:
	ai	$5,$5,-1
	lqd	$3,0($7)
	brsl	$lr,square
	stqd	$3,0($7)
	ai	$7,$7,16
	brnz	$5,.Lbefore
	ori	$lr,$4,0
	bi	$lr
	.align	7
	.global	after
	.type	after, @function
after:
	ila	$3,data
	lnop
	il	$5,256
	lnop
.Lafter:
	ai	$5,$5,-1
	lqd	$6,0($3)
	fm	$6,$6,$6
	stqd	$6,0($3)
	ai	$3,$3,16
	brnz	$5,.Lafter
	bi	$lr
	.align	7
	.type	square, @function
square:
	fm	$3,$3,$3
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, -1000, 0, 0, 0
	.endr
