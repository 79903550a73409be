package census

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Before returns the census as it stood before a time.
func (c *Census) Before(time float64) (*Census, error) {
	past := *c
	past.Populations = nil
	for _, p := range c.Populations {
		end, _ := slices.BinarySearch(p.Time, time)
		for end > 0 && !slices.ContainsFunc(p.Values[end-1], draws.Finite) {
			end--
		}
		if end == 0 {
			continue
		}
		p.Time, p.Values, p.Noise, p.Shown, p.Covariates = p.Time[:end], p.Values[:end], p.Noise[:end], p.Shown[:end], slices.Clone(p.Covariates)
		p.samples = samplesBefore(p.samples, end)
		for j := range p.Covariates {
			if !p.Covariates[j].fitLine(end) {
				return nil, Faultf(-1, c.Covariates[j], "it has no value before %s", c.Date(time))
			}
		}
		past.Populations = append(past.Populations, p)
	}
	return &past, nil
}
