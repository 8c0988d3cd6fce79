	.macro	twice r
	a	\r,\r,\r
	a	\r,\r,\r
	.endm
f:	twice $3
	bi	$lr
	.type	broken,@function
broken:	frob	$3
