// Package version names this release.
package version

// Number is the version that the command, the notebooks and the archives report.
const Number = "v0.3.0"
