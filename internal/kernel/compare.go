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

// AtMost stores 1 in dst[k] if x[k] ≤ limit, and otherwise 0.
func AtMost(dst, x []float64, limit float64) {
	x = x[:len(dst)]
	done := 0
	if vectorised {
		atMostAVX2(dst, x, limit)
		done = len(dst) &^ (vectorLanes - 1)
	}
	for k := done; k < len(dst); k++ {
		var holds int
		if x[k] <= limit {
			holds = 1
		}
		dst[k] = float64(holds)
	}
}
