package text

import "testing"

func TestEditDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{{"kitten", "sitting"}: 3, {"sigam", "sigma"}: 1, {"", "μν"}: 2, {"ca", "abc"}: 3, {"mu", "mu"}: 0} {
		if got := EditDistance(pair[0], pair[1]); got != want {
			t.Errorf("%q are %d apart, want %d", pair, got, want)
		}
	}
}
