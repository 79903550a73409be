// Package batch fits each of many series by itself, on all cores, and gathers
// the results in tidy tables.
//
//	parts, err := data.ReadEach("scheme.csv", data.Format{}, "site", data.Columns{})
//	tables, err := batch.Fit(ctx, parts, batch.Options{Forecast: 10})
//
// A series that cannot be fitted gets a row with its reason, and the run goes
// on. With a folder, each result is saved as it ends, and a run that was stopped
// resumes there. Past one machine, give each a shard and [Merge] their folders.
// However the work is shared out, a label's result is that of its series alone.
package batch
