# naive.s with the two halves overlapped, for arrays that do not overlap.
	.set	n, 3
	.set	x, 4
	.set	y, 5
	.set	a, 6
	.set	b, 7

	.text
	.align	3
	.global	affine
affine:
	hbrr	again, loop
	lnop
loop:
	ai	$n, $n, -2
	lqd	$8, 0($x)
	ai	$y, $y, 32
	lqd	$9, 16($x)
	ai	$x, $x, 32
	fma	$8, $8, $a, $b
	fma	$9, $9, $a, $b
	stqd	$8, -32($y)
	stqd	$9, -16($y)
again:
	brnz	$n, loop
	bi	$lr
