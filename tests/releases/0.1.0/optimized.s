# Small functions that between them fill every key of the JSON.
	.file	1 "kernels.c"
	.text
	.align	3
	.global	scale
	.type	scale,@function
scale:	.loc	1 3
	il	$6,64
	lnop
.Lloop:
	# pipelined: start the first iterations
	.loc	1 4
	ai	$6,$6,-1
	lqd	$38,0($4)
	ai	$4,$4,16
	brz	$6,.Lopt1
	ai	$3,$3,16
	hbrr	.Lopt3,.Lopt2_x2
	ai	$6,$6,-1
	lqd	$39,0($4)
	ai	$4,$4,16
	lnop
	fm	$7,$38,$5
	brz	$6,.Lopt4
	ai	$3,$3,16
	lnop
	ai	$6,$6,-1
	lqd	$38,0($4)
	ai	$4,$4,16
	lnop
	fm	$37,$39,$5
	brz	$6,.Lopt5
	# pipelined: each pass is 2 iterations
.Lopt2_x2:
	ai	$3,$3,16
	lnop
	ai	$6,$6,-1
	lqd	$39,0($4)
	ai	$4,$4,16
	stqd	$7,-48($3)
	fm	$7,$38,$5
	brz	$6,.Lopt6
	ai	$3,$3,16
	lnop
	ai	$6,$6,-1
	lqd	$38,0($4)
	ai	$4,$4,16
	stqd	$37,-48($3)
	fm	$37,$39,$5
.Lopt3:
	brnz	$6,.Lopt2_x2
	# pipelined: finish the iterations that are due
.Lopt5:
	ai	$3,$3,16
	hbrr	.Lopt8,.Lopt7
	nop
	stqd	$7,-48($3)
	fm	$7,$38,$5
	stqd	$37,-32($3)
	nop
	stqd	$7,-16($3)
	nop
.Lopt8:
	br	.Lopt7
.Lopt6:
	fm	$38,$39,$5
	hbrr	.Lopt9,.Lopt7
	ai	$3,$3,16
	lnop
	nop
	stqd	$7,-32($3)
	nop
	stqd	$37,-48($3)
	ori	$7,$38,0
	stqd	$38,-16($3)
	nop
.Lopt9:
	br	.Lopt7
.Lopt4:
	fm	$37,$39,$5
	hbrr	.Lopt10,.Lopt7
	ai	$3,$3,16
	lnop
	nop
	stqd	$7,-32($3)
	ori	$7,$37,0
	stqd	$37,-16($3)
	nop
.Lopt10:
	br	.Lopt7
.Lopt1:
	fm	$7,$38,$5
	ai	$3,$3,16
	stqd	$7,-16($3)
.Lopt7:
	hbr	.Lopt11,$lr
	nop
	lnop
	nop
	lnop
	nop
	lnop
	nop
.Lopt11:
	bi	$lr
	.space	4	# keeps the alignment of what follows
	.size	scale,.-scale

	.type	main,@function
main:	.loc	1 9
.Louter:
	brz	$3,.Lskip
	hbrr	.Lopt12,scale
	dfa	$4,$4,$4
	fa	$5,$5,$5
	lnop
	mpy	$6,$6,$6
	lnop
.Lskip:
	nop
	rdch	$7,$ch29
.Lopt12:
	brsl	$lr,scale
	hbr	.Lopt13,$9
	nop
	lnop
	nop
	lnop
	nop
	lnop
	nop
.Lopt13:
	bisl	$lr,$9
.Lback:
	nop
	hbrr	.Lopt14,.Louter
	nop
	lnop
	nop
	lnop
	nop
	lnop
	nop
.Lopt14:
	brnz	$8,.Louter
	nop
	hbr	.Lopt15,$lr
	nop
	lnop
	nop
	lnop
	nop
	lnop
	nop
.Lopt15:
	bi	$lr
	.size	main,.-main
