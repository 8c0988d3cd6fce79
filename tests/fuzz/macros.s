# A seed with the parts of the language that compilers do not use.
	.set	acc, 9
	.macro	step to, by=1, rest:vararg
	.if	\by > 2
	.exitm
	.endif
l\@:	ai	$\to,$\to,\by
	step	\to, "(\by+1)"
	.endm
	.pushsection .text.k,"ax",@progbits
	.irp	r, 3, acc
	step	\r
	.endr
	.popsection
	.text	1
top:	.rept	2
	lqd	$3,-(2+2)*16($sp)
	.endr
	.balignl 16,0x40200000
	.irpc	c, 12
1:	brnz	$\c,1b ; ilhu $4,(top+4)@h
	.endr
	.org	. + 8
	.ifdef	later
	.fill	2,4,0x00200000
	.else
	bi	$lr
	.endif
later = . - top
