# A division by a variable, and a shift.
# No compiler made this: it is written as one would translate the C in docs/advice.md, for 256 elements.
	.text
	.align	7
	.global	before
	.type	before, @function
before:
	ila	$3,data
	lnop
	il	$5,256
	il	$12,8
.Lbefore:
	ai	$5,$5,-1
	lqd	$6,0($3)
	heqi	$12,0
	hbrr	3f,1f
	clz	$9,$12
	clz	$13,$6
	il	$7,1
	fsmbi	$11,0
	sf	$9,$13,$9
	ori	$2,$6,0
	shl	$7,$7,$9
	shl	$13,$12,$9
1:
	or	$10,$11,$7
	rotqmbii	$7,$7,-1
	clgt	$8,$13,$2
	lnop
	sf	$9,$13,$2
	rotqmbii	$13,$13,-1
	selb	$11,$10,$11,$8
	lnop
	selb	$2,$9,$2,$8
3:
	brnz	$7,1b
	stqd	$11,0($3)
	ai	$3,$3,16
	brnz	$5,.Lbefore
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
	rotmi	$11,$6,-3
	stqd	$11,0($3)
	ai	$3,$3,16
	brnz	$5,.Lafter
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, 1000, 0, 0, 0
	.endr
