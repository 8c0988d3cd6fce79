# vec_float4 sum(const vec_float4 *v, int count): adds count vectors, for a count of at least 1.
	.text
	.align	3
	.global	sum
	.type	sum, @function
sum:
	lr	$5, $3
	hbrr	.Lnext, .Lloop
	il	$3, 0
	lnop
.Lloop:
	ai	$4, $4, -1
	lqd	$6, 0($5)
	ai	$5, $5, 16
	lnop
	fa	$3, $3, $6
.Lnext:
	brnz	$4, .Lloop
	bi	$lr
	.size	sum, .-sum
