	.file	"conv.c"
.text
	.section	.rodata.cst16,"aM",@progbits,16
	.align	4
.LC0:
	.byte	12
	.byte	13
	.byte	14
	.byte	15
	.byte	16
	.byte	17
	.byte	18
	.byte	19
	.byte	20
	.byte	21
	.byte	22
	.byte	23
	.byte	24
	.byte	25
	.byte	26
	.byte	27
	.align	4
.LC1:
	.byte	4
	.byte	5
	.byte	6
	.byte	7
	.byte	8
	.byte	9
	.byte	10
	.byte	11
	.byte	12
	.byte	13
	.byte	14
	.byte	15
	.byte	16
	.byte	17
	.byte	18
	.byte	19
.text
	.align	3
	.global	conv3x3
	.type	conv3x3, @function
conv3x3:
	cgti	$2,$7,0
	lqd	$27,0($5)
	lqd	$28,16($5)
	hbrp	# 1
	lqd	$29,32($5)
	lqd	$30,48($5)
	lqd	$31,64($5)
	lqd	$32,80($5)
	lqd	$33,96($5)
	lqd	$34,112($5)
	lqd	$35,128($5)
	brz	$2,.L1
	ai	$26,$6,2
	lqr	$16,.LC0
	nop	127
	hbrp	# 2
	ai	$36,$4,16
	lqr	$15,.LC1
	shli	$42,$26,4
	il	$37,0
	cgti	$38,$6,0
	ai	$41,$42,-32
	a	$40,$42,$42
	sfi	$39,$42,0
.L5:
	a	$23,$4,$42
	lqd	$10,0($36)
	a	$24,$41,$3
	lqx	$22,$4,$42
	a	$25,$23,$42
	lqx	$9,$36,$40
	lqx	$20,$23,$39
	lqd	$8,16($23)
	nop	127
	lqx	$21,$23,$42
	brz	$38,.L3
	lnop
	il	$11,32
	hbrr	.L11,.L4
	a	$24,$3,$41
	lnop
.L4:
	ai	$3,$3,16
	shufb	$6,$20,$10,$16
	ori	$20,$10,0
	lqx	$19,$4,$11
	ceq	$53,$24,$3
	shufb	$5,$22,$8,$16
	ori	$22,$8,0
	lqx	$18,$23,$11
	fm	$44,$6,$27
	shufb	$43,$21,$9,$16
	ori	$21,$9,0
	lqx	$17,$25,$11
	ai	$11,$11,16
	shufb	$14,$10,$19,$15
	shufb	$13,$8,$18,$15
	fma	$45,$10,$28,$44
	ori	$10,$19,0
	shufb	$12,$9,$17,$15
	fma	$46,$14,$29,$45
	fma	$47,$5,$30,$46
	fma	$48,$8,$31,$47
	ori	$8,$18,0
	fma	$49,$13,$32,$48
	fma	$50,$43,$33,$49
	fma	$51,$9,$34,$50
	ori	$9,$17,0
	fma	$52,$12,$35,$51
	stqd	$52,-16($3)
.L11:
	brz	$53,.L4
.L3:
	ai	$37,$37,1
	ori	$3,$24,0
	ceq	$54,$7,$37
	a	$36,$36,$42
	lnop
	ori	$4,$23,0
	brz	$54,.L5
.L1:
	bi	$lr
	.size	conv3x3, .-conv3x3
	.align	3
	.global	blur_u8
	.type	blur_u8, @function
blur_u8:
	cgti	$2,$6,2
	brz	$2,.L12
	ori	$22,$4,0
	hbrp	# 1
	ai	$21,$4,-1
	ai	$23,$4,1
	a	$3,$3,$5
	ai	$32,$6,-1
	il	$31,1
	cgti	$33,$5,2
	ai	$29,$5,-1
	ila	$18,65535
	il	$25,1
	il	$24,2
.L14:
	hbrp	# 2
	lnop
	a	$30,$22,$5
	hbrr	.L20,.L15
	il	$12,1
	ori	$15,$30,0
	a	$14,$30,$5
	lnop
	brz	$33,.L17
	lnop
.L15:
	a	$8,$22,$12
	lqx	$27,$22,$12
	a	$20,$21,$12
	hbrp	# 1
	nop	127
	lqx	$6,$21,$12
	ai	$34,$8,13
	lqd	$11,0($15)
	a	$7,$23,$12
	hbrp	# 2
	nop	127
	lqx	$13,$15,$25
	ai	$28,$15,13
	lqx	$4,$23,$12
	ai	$37,$15,14
	lqx	$10,$15,$24
	ai	$40,$20,13
	rotqby	$35,$27,$34
	ai	$43,$7,13
	lqx	$9,$14,$25
	ai	$49,$15,15
	rotqby	$38,$11,$28
	ai	$59,$14,14
	rotqby	$41,$13,$37
	andi	$36,$35,0x00ff
	rotqby	$44,$6,$40
	ai	$63,$14,13
	rotqby	$47,$4,$43
	and	$39,$36,$18
	lqd	$17,0($14)
	andi	$45,$38,0x00ff
	rotqby	$52,$10,$49
	a	$42,$39,$39
	lqx	$16,$14,$24
	andi	$46,$44,0x00ff
	rotqby	$62,$9,$59
	andi	$48,$41,0x00ff
	lqx	$19,$3,$12
	a	$50,$42,$46
	cbx	$26,$3,$12
	andi	$51,$47,0x00ff
	rotqby	$66,$17,$63
	and	$53,$45,$18
	and	$54,$48,$18
	a	$55,$50,$51
	a	$56,$53,$53
	shli	$57,$54,2
	andi	$58,$52,0x00ff
	a	$60,$55,$56
	and	$61,$58,$18
	ai	$71,$14,15
	a	$64,$60,$57
	a	$65,$61,$61
	rotqby	$74,$16,$71
	andi	$67,$62,0x00ff
	a	$68,$64,$65
	andi	$69,$66,0x00ff
	and	$70,$67,$18
	a	$72,$68,$69
	a	$73,$70,$70
	andi	$75,$74,0x00ff
	a	$76,$72,$73
	ai	$15,$15,1
	a	$77,$76,$75
	ai	$14,$14,1
	rotmai	$78,$77,-4
	shufb	$79,$78,$19,$26
	stqx	$79,$3,$12
	ai	$12,$12,1
	ceq	$2,$12,$29
.L20:
	brz	$2,.L15
.L17:
	hbrr	.L19,.L14
	ai	$31,$31,1
	a	$21,$21,$5
	ceq	$12,$31,$32
	ori	$22,$30,0
	a	$23,$23,$5
	a	$3,$3,$5
	nop	$127
	nop	$127
.L19:
	brz	$12,.L14
.L12:
	bi	$lr
	.size	blur_u8, .-blur_u8
	.ident	"GCC: (GNU) 7.5.0"
