# One sum, and four.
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
	fa	$10,$10,$6
.Lbefore_end:
	brnz	$5,.Lbefore
	bi	$lr
	.align	7
	.global	after
	.type	after, @function
after:
	ila	$3,data
	lnop
	il	$5,64
	hbrr	.Lafter_end,.Lafter
.Lafter:
	ai	$5,$5,-1
	lqd	$6,0($3)
	lqd	$7,16($3)
	lqd	$8,32($3)
	lqd	$9,48($3)
	ai	$3,$3,64
	fa	$10,$10,$6
	fa	$11,$11,$7
	fa	$12,$12,$8
	fa	$13,$13,$9
.Lafter_end:
	brnz	$5,.Lafter
	fa	$10,$10,$11
	fa	$12,$12,$13
	fa	$10,$10,$12
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, -1000, 0, 0, 0
	.endr
