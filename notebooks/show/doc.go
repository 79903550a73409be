// Package show puts figures, tables and progress bars into a GoNB notebook,
// and keeps slow results from one cell to the next.
//
// GoNB builds and runs a new program for each cell, so the functions here do
// not return errors: they print the cause and end that program, which fails
// the cell and leaves the kernel running. Outside a notebook they write plain
// text to standard output, so a cell's code also runs as an ordinary program.
package show
