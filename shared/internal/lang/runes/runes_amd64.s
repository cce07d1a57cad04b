//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define ALL(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x;      \
	VPBROADCASTD x, y

// func decodeEights(dst *rune, src *byte, length int, t *vectorTables) int
TEXT ·decodeEights(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ length+16(FP), CX
	MOVQ t+24(FP), R8
	XORQ BX, BX

	ALL(8, X8, Y8)
	ALL(0x40014001, X9, Y9)   // weights that join two groups of 6 bits
	ALL(0x10000001, X10, Y10) // and two of 12
	ALL(0xbfbfbfbf, X11, Y11) // the highest continuation byte; as signed bytes, all others are above it

eight:
	VBROADCASTI128 (SI), Y0
	VPSHUFB        vectorTables_spread(R8), Y0, Y1
	VPSRLD         $28, Y1, Y2
	VPSUBUSB       Y8, Y2, Y2
	VPERMD         vectorTables_masks(R8), Y2, Y3
	VPERMD         vectorTables_shifts(R8), Y2, Y2
	VPAND          Y3, Y1, Y1
	VPMADDUBSW     Y9, Y1, Y1
	VPMADDWD       Y10, Y1, Y1
	VPSRLVD        Y2, Y1, Y1

	VPCMPGTB  X11, X0, X0
	VPMOVMSKB X0, AX
	MOVBLZX   AX, AX
	VPMOVZXBD vectorTables_starts(R8)(AX*8), Y2
	VPERMD    Y1, Y2, Y1
	VMOVDQU   Y1, (DI)(BX*4)
	POPCNTL   AX, AX
	ADDQ      AX, BX

	ADDQ $8, SI
	SUBQ $8, CX
	JGT  eight
	VZEROUPPER
	MOVQ BX, ret+32(FP)
	RET
