	.file	"pic.c"
.text
	.align	3
	.global	scale
	.type	scale, @function
scale:
	ila	$75,.+8
	brsl	$74,4
	ilhu	$5,buf+4096@h
	hbrr	.L5,.L2
	ila	$2,%pic(buf)
	stqd	$sp,-48($sp)
	iohl	$5,buf+4096@l
	sf	$4,$75,$74
	ai	$sp,$sp,-48
	a	$8,$2,$4
	a	$6,$5,$4
	lnop
.L2:
	ai	$8,$8,16
	lqd	$7,-16($8)
	ceq	$10,$8,$6
	fm	$9,$7,$3
	stqd	$9,-16($8)
.L5:
	brz	$10,.L2
	ai	$sp,$sp,48
	bi	$lr
	.size	scale, .-scale
	.comm	buf,4096,16
	.ident	"GCC: (GNU) 7.5.0"
