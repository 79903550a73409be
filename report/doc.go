// Package report takes a fit out of the program: as a folder of tables and
// figures for R, Python, a spreadsheet or a journal, and as one page of HTML
// that needs no other file and no network.
//
// [Save] writes what "darwinlab fit --out" does. Call [Prepare] before a long
// fit, to learn at once if the folder cannot be written.
package report
