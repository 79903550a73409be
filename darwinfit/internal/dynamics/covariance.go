package dynamics

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// CheckCovariance checks that sigma is symmetric and positive semi-definite.
func CheckCovariance(sigma [][]float64) error {
	const rounding = 1e-10
	n := len(sigma)
	if n == 0 {
		return nil
	}
	// Correlations keep the check free of the traits' units.
	correlation := mat.NewSymDense(n, nil)
	for i, row := range sigma {
		if row[i] < 0 {
			return fmt.Errorf("darwinfit: sigma of trait %d is %g: give a variance of 0 or more", i+1, row[i])
		}
		correlation.SetSym(i, i, 1)
		for j := range i {
			scale := math.Sqrt(row[i]) * math.Sqrt(sigma[j][j])
			if math.Abs(row[j]-sigma[j][i]) > rounding*scale {
				return fmt.Errorf("darwinfit: Sigma[%d][%d] is %g but Sigma[%d][%d] is %g: make Sigma symmetric", i, j, row[j], j, i, sigma[j][i])
			}
			if row[j] != 0 {
				correlation.SetSym(i, j, min(max(row[j]/scale, -2), 2))
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, false) || eigen.Values(nil)[0] < -rounding {
		return errors.New("darwinfit: Sigma is not a covariance matrix: make its off-diagonal elements smaller")
	}
	return nil
}
