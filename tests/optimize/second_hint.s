# ChaCha's rounds, as spu-gcc 7.5 compiles them. The loop has free slots, and too little follows it for the
# return's hint. By rule H3 that hint could stand just before the loop's branch.
.text
	.align	3
	.global	chacha1
	.type	chacha1, @function
chacha1:
	il	$9,10
	hbrp	# 1
	lnop
	hbrr	.L6+4,.L2
	lqd	$13,0($4)
	lqd	$12,16($4)
	lqd	$11,32($4)
	lqd	$10,48($4)
	stqd	$sp,-48($sp)
	ai	$sp,$sp,-48
	ori	$29,$13,0
	ori	$37,$12,0
	ori	$35,$11,0
	ori	$33,$10,0
.L2:
	a	$2,$29,$37
	hbrp	# 2
	ai	$9,$9,-1
	xor	$5,$2,$33
	roti	$8,$5,16
	a	$6,$8,$35
	xor	$4,$6,$37
	roti	$14,$4,12
	a	$15,$2,$14
	xor	$7,$8,$15
	roti	$16,$7,8
	lnop
	a	$17,$6,$16
	rotqbyi	$18,$16,12
	xor	$19,$14,$17
	rotqbyi	$20,$17,8
	roti	$21,$19,7
	rotqbyi	$22,$21,4
	a	$23,$15,$22
	xor	$24,$23,$18
	roti	$25,$24,16
	a	$26,$25,$20
	xor	$27,$26,$22
	roti	$28,$27,12
	a	$29,$23,$28
	xor	$30,$25,$29
	roti	$31,$30,8
	lnop
	a	$32,$26,$31
	rotqbyi	$33,$31,4
	xor	$34,$28,$32
	rotqbyi	$35,$32,8
	roti	$36,$34,7
	rotqbyi	$37,$36,12
.L6:
	nop	127
	brnz	$9,.L2
	a	$38,$13,$29
	hbr	.L5,$lr
	a	$39,$12,$37
	lnop
	a	$40,$11,$35
	stqd	$38,0($3)
	a	$41,$10,$33
	stqd	$39,16($3)
	ai	$sp,$sp,48
	stqd	$40,32($3)
	stqd	$41,48($3)
.L5:
	bi	$lr
	.size	chacha1, .-chacha1
