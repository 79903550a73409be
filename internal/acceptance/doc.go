// Package acceptance tests darwinlab from the outside, as its users meet it:
// in JupyterLab, as HTML, through the README and once installed. It is a module
// of its own so that importers of darwinlab do not need a browser driver.
//
// Run it on Linux with "make acceptance". It needs Chromium, on the PATH or
// named by $CHROMIUM. Screenshots go to .env/screenshots.
package acceptance
