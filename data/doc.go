// Package data reads tables as people save them, and turns them into the series
// that package darwinfit fits.
//
// [Read] gives a gota frame, and [Series] takes the columns that you name:
//
//	frame, err := data.Read("census.xlsx", data.Format{})
//	series, err := data.Series(frame, data.Columns{Time: "year", Density: "pairs", Traits: []string{"mass"}})
//	result, err := darwinfit.Fit(ctx, series, darwinfit.Options{})
//
// Between the two, the frame can be filtered or changed with gota. [Trout] and
// the other [Dataset] functions give real series to try. [Frame] and [Write]
// go the other way, at full precision.
package data
