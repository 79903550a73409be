package problems

import (
	"math"
	"math/rand/v2"
)

// ArmNoise is the standard deviation of the noise that RobotArm adds.
const ArmNoise = 0.1

// ArmPosition returns where the hand of a two-jointed arm is, given the angles
// of its joints in radians.
func ArmPosition(x1, x2 float64) (y1, y2 float64) {
	return 2*math.Cos(x1) + 1.3*math.Cos(x1+x2), 2*math.Sin(x1) + 1.3*math.Sin(x1+x2)
}

// RobotArm draws a data set for the robot arm problem, one row a case: the two
// angles, and the hand's position with Gaussian noise. The first angle is
// uniform on ±[0.453, 1.932] and the second on [0.534, 3.142].
func RobotArm(cases int, seed uint64) (angles, positions [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range cases {
		x1 := math.Copysign(0.453+(1.932-0.453)*rng.Float64(), rng.Float64()-0.5)
		x2 := 0.534 + (3.142-0.534)*rng.Float64()
		y1, y2 := ArmPosition(x1, x2)
		angles = append(angles, []float64{x1, x2})
		positions = append(positions, []float64{y1 + ArmNoise*rng.NormFloat64(), y2 + ArmNoise*rng.NormFloat64()})
	}
	return angles, positions
}
