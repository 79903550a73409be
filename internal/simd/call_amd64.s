//go:build !purego

// func call(code *byte, frame, data, tape *float64, rows int, constants, arguments *float64)
TEXT ·call(SB), 0, $8-56
	MOVQ code+0(FP), AX
	MOVQ frame+8(FP), DI
	MOVQ data+16(FP), SI
	MOVQ tape+24(FP), DX
	MOVQ rows+32(FP), R8
	MOVQ constants+40(FP), BX
	MOVQ arguments+48(FP), CX
	CALL AX
	VZEROUPPER
	RET
