# y[i] = x[i] * a + b for n quadwords, two at a time, in the order that one would think of it.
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
	lqd	$8, 0($x)
	fma	$8, $8, $a, $b
	stqd	$8, 0($y)
	lqd	$9, 16($x)
	fma	$9, $9, $a, $b
	stqd	$9, 16($y)
	ai	$x, $x, 32
	ai	$y, $y, 32
	ai	$n, $n, -2
again:
	brnz	$n, loop
	bi	$lr
