package main

import (
	"flag"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var sweepFolder = flag.String("sweep", "", "run all of testdata/sweep.txt, and keep the results in this folder")

// TestNothingUnboundedIsPrintedOrDrawn runs the examples. To run every kind of fit
// on every field file, which takes about two minutes, and to look at the figures:
//
//	DARWINLAB_REFERENCE_DATA=DIR go test ./cmd/darwinlab -run NothingUnbounded -sweep /path/to/results
func TestNothingUnboundedIsPrintedOrDrawn(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits and draws the examples")
	}
	list, err := os.ReadFile("testdata/sweep.txt")
	noError(t, err)
	places := map[string]string{"FIELD": filepath.Join(os.Getenv("DARWINLAB_REFERENCE_DATA"), "field-data"), "OUT": *sweepFolder}
	if *sweepFolder == "" {
		places["OUT"] = t.TempDir()
	}
	noError(t, os.MkdirAll(places["OUT"], 0o755))
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" || *sweepFolder == "" && !strings.HasPrefix(words[0], "quick") {
			continue
		}
		t.Run(words[0], func(t *testing.T) {
			folder, args := filepath.Join(places["OUT"], words[0]), words[1:]
			for i, arg := range args {
				args[i] = os.Expand(arg, func(name string) string { return places[name] })
			}
			if args[0] != "heritability" {
				args = append(args, "--out", folder)
			}
			checkWords(t, succeed(t, "", "", args...))
			pictures, _ := filepath.Glob(filepath.Join(folder, "*.png"))
			for _, path := range pictures {
				checkPicture(t, path)
			}
			if args[0] == "fit" && pictures == nil {
				t.Error("there is no figure")
			}
		})
	}
}

var (
	// No data here reach a million.
	noNumber  = regexp.MustCompile(`∞|NaN|\bInf\b|%!|[ (]-?\d{7}|\de\+\d|or more\)|\d or more  +\d+%  +\d\.\d`)
	intervals = regexp.MustCompile(`[ (]([-+]?\d[-+.\de]*%?) to ([-+]?\d[-+.\de]*%?)`)
)

func checkWords(t *testing.T, printed string) {
	t.Helper()
	for line := range strings.Lines(printed) {
		if noNumber.MatchString(line) || slices.ContainsFunc(intervals.FindAllStringSubmatch(line, -1), func(m []string) bool { return m[1] == m[2] }) {
			t.Errorf("this has no meaning: %s", line)
		}
	}
	answer, _, _ := strings.Cut(printed, "\n\n")
	if answer, _, found := strings.Cut(strings.Join(strings.Fields(answer), " "), " Brackets hold 90% intervals."); found {
		if len(strings.Fields(answer)) > 116 || !strings.Contains(answer, "is forecast at") {
			t.Errorf("the answer is too long, or has no forecast: %s", answer)
		}
	}
}

func checkPicture(t *testing.T, path string) {
	t.Helper()
	file, err := os.Open(path)
	noError(t, err)
	defer func() { _ = file.Close() }() // it was only read
	picture, err := png.Decode(file)
	noError(t, err)
	name, panels := filepath.Base(path), panelsOf(picture)
	if panels == nil && name != "life_cycle.png" {
		t.Errorf("%s has no axes", name)
	}
	for _, panel := range panels {
		inks, white := map[color.Color]int{nil: 0}, color.RGBAModel.Convert(color.White)
		for y := panel.Min.Y; y < panel.Max.Y; y++ {
			for x := panel.Min.X; x < panel.Max.X; x++ {
				inks[color.RGBAModel.Convert(picture.At(x, y))]++
			}
		}
		area, blank := float64(panel.Dx()*panel.Dy()), float64(inks[white])
		delete(inks, white)
		if commonest := float64(slices.Max(slices.Collect(maps.Values(inks)))); commonest > 0.85*area || area-blank < 20 {
			t.Errorf("%s: the panel at %v is %.0f%% blank, and %.0f%% of one colour", name, panel, 100*blank/area, 100*commonest/area)
		}
	}
}

// panelsOf finds the areas between each upright axis and the level one that starts at its foot.
func panelsOf(picture image.Image) (panels []image.Rectangle) {
	const shortest, corner = 30, 45 // pixels
	bounds := picture.Bounds()
	run := func(p, step image.Point) (length int) {
		for ; p.In(bounds); p, length = p.Add(step), length+1 {
			if r, g, b, _ := picture.At(p.X, p.Y).RGBA(); r != g || g != b || r > 0xb000 {
				break
			}
		}
		return length
	}
	for x := range bounds.Dx() {
		for y := 0; y < bounds.Dy(); y++ {
			height := run(image.Pt(x, y), image.Pt(0, 1))
			for k := 0; height >= shortest && k < corner*corner/3; k++ {
				start := image.Pt(x+2+k%corner, y+height+k/corner)
				width := run(start, image.Pt(1, 0))
				if panel := image.Rect(start.X, y, start.X+width, y+height); width >= shortest {
					if !slices.ContainsFunc(panels, panel.Overlaps) {
						panels = append(panels, panel)
					}
					break
				}
			}
			y += height
		}
	}
	return panels
}
