//go:build !purego

// func call(code *byte, frame, data, tape *float64, rows int, constants, arguments *float64)
TEXT ·call(SB), 0, $8-56
	MOVD code+0(FP), R8
	MOVD frame+8(FP), R0
	MOVD data+16(FP), R1
	MOVD tape+24(FP), R2
	MOVD rows+32(FP), R3
	MOVD constants+40(FP), R4
	MOVD arguments+48(FP), R5
	CALL (R8)
	RET
