# Small functions that between them fill every key of the JSON.
	.file	1 "kernels.c"
	.text
	.align	3
	.global	scale
	.type	scale,@function
scale:	.loc	1 3
	il	$6,64
.Lloop:	.loc	1 4
	lqd	$7,0($4)
	fm	$7,$7,$5
	stqd	$7,0($3)
	ai	$4,$4,16
	ai	$3,$3,16
	ai	$6,$6,-1
	brnz	$6,.Lloop
	bi	$lr
	.size	scale,.-scale

	.type	main,@function
main:	.loc	1 9
	hbrr	.Lback,.Louter
	nop
.Louter:
	brz	$3,.Lskip
	dfa	$4,$4,$4
	fa	$5,$5,$5
	mpy	$6,$6,$6
.Lskip:	rdch	$7,$ch29
	brsl	$lr,scale
	bisl	$lr,$9
.Lback:	brnz	$8,.Louter
	bi	$lr
	.size	main,.-main
