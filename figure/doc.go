// Package figure draws the results of darwinfit and sfpl with gonum/plot.
//
// Each function returns a [Figure]: one or more *plot.Plot in a grid, which
// can be changed before the figure is saved as PNG, SVG or PDF. [Plot] draws
// curves, points, bands, histograms and surfaces of your own in the same
// style, and [Grid] joins figures.
//
// No function here returns an error or panics on its data. Values that are
// missing or infinite are left out. Input that cannot be drawn at all, such
// as a nil result, is reported when the figure is saved.
package figure
