# A branch on data, and spu_sel in its place.
# No compiler made this: it is written as one would translate the C in docs/advice.md, for 256 elements.
	.text
	.align	7
	.global	before
	.type	before, @function
before:
	ila	$3,data
	ila	$4,data+8192
	il	$5,256
	hbrr	.Lbefore_end,.Lbefore
.Lbefore:
	ai	$5,$5,-1
	lqd	$6,0($3)
	ai	$3,$3,16
	lnop
	cgti	$7,$6,0
	brz	$7,.Lskip
	a	$8,$8,$6
	lnop
.Lskip:
	stqd	$8,0($4)
.Lbefore_end:
	brnz	$5,.Lbefore
	bi	$lr
	.align	7
	.global	after
	.type	after, @function
after:
	ila	$3,data
	ila	$4,data+8192
	il	$5,256
	hbrr	.Lafter_end,.Lafter
.Lafter:
	ai	$5,$5,-1
	lqd	$6,0($3)
	ai	$3,$3,16
	cgti	$7,$6,0
	a	$9,$8,$6
	selb	$8,$8,$9,$7
	stqd	$8,0($4)
.Lafter_end:
	brnz	$5,.Lafter
	bi	$lr
	.data
	.align	4
data:
	.rept	512
	.long	1000, 0, 0, 0, -1000, 0, 0, 0
	.endr
