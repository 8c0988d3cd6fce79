	.text
	.align	3
	.global	norm
	.type	norm,@function
norm:
	ila	$9,top
	hbr	end,$9
top:
	lqd	$5,0($3)
	fm	$5,$5,$5
	lqd	$6,16($3)
	fm	$6,$6,$6
	fa	$7,$7,$5
	fa	$8,$8,$6
	ai	$3,$3,32
	ai	$4,$4,-1
end:	brnz	$4,top
	fa	$3,$7,$8
	bi	$lr
