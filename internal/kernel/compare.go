package kernel

// Within reports whether each x[k] is between lower[k] and upper[k], and so not NaN.
func Within(x, lower, upper []float64) bool {
	lower, upper = lower[:len(x)], upper[:len(x)]
	done := 0
	if vectorised && len(x) >= vectorLanes {
		if done = len(x) &^ (vectorLanes - 1); withinAVX2(x, lower, upper) != 1<<vectorLanes-1 {
			return false
		}
	}
	for k := done; k < len(x); k++ {
		if !(lower[k] <= x[k] && x[k] <= upper[k]) {
			return false
		}
	}
	return true
}
