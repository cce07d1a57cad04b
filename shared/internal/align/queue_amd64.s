//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AVX2. The names are those of fillPortable.
#define rises      Y0
#define falls      Y1
#define equal      Y2
#define level      Y3
#define sum        Y4
#define notUp      Y5
#define down       Y6
#define didNotRise Y7
#define fell       Y8

// MASK puts in every lane of to the mask of one lane's unit. It reads only the unit's low
// byte, so it stays within the masks.
#define MASK(lane, to) \
	MOVBLZX      (lane*4*const_queueColumns)(DX), AX; \
	VPBROADCASTQ (lane*8*const_queueUnits)(R8)(AX*8), to

// func fillAbreast(table, carries *columns, hyps *[abreast][queueColumns]int32, n int, masks *[abreast][queueUnits]uint64)
TEXT ·fillAbreast(SB), NOSPLIT, $0-40
	MOVQ table+0(FP), DI
	MOVQ carries+8(FP), SI
	MOVQ hyps+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ masks+32(FP), R8

	VPCMPEQQ rises, rises, rises
	VPXOR    falls, falls, falls
	JMP      store

column:
	MASK(0, Y9)
	MASK(1, Y10)
	MASK(2, Y11)
	MASK(3, Y12)
	VPBLENDD $0x0c, Y10, Y9, Y9
	VPBLENDD $0xc0, Y12, Y11, Y11
	VPBLENDD $0xf0, Y11, Y9, equal

	VMOVDQU (SI), didNotRise
	VMOVDQU 32(SI), fell
	VPSRLQ  $63, didNotRise, didNotRise
	VPSRLQ  $63, fell, fell

	VPOR   falls, equal, level
	VPOR   fell, equal, equal
	VPAND  rises, equal, sum
	VPADDQ rises, sum, sum
	VPOR   rises, equal, notUp
	VPOR   sum, notUp, notUp
	VPANDN notUp, falls, notUp
	VPANDN sum, equal, down    // ^(^sum | equal)
	VPANDN rises, down, down

	VMOVDQU notUp, (SI)
	VMOVDQU down, 32(SI)
	VPADDQ  notUp, notUp, notUp
	VPADDQ  down, down, down
	VPOR    didNotRise, notUp, notUp
	VPOR    fell, down, down

	VPANDN notUp, level, rises
	VPOR   down, rises, rises
	VPANDN level, notUp, falls

	ADDQ $4, DX
	ADDQ $64, SI
	ADDQ $64, DI

store:
	VMOVDQU rises, (DI)
	VMOVDQU falls, 32(DI)
	DECQ    CX
	JGE     column
	VZEROUPPER
	RET
