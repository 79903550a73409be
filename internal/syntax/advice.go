package syntax

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/density"
	"github.com/darwinlab/darwinlab/internal/text"
)

const (
	adviceOnBar        = "write a comma in the place of |, as in normal_lpdf(y, mu, sigma)"
	adviceOnArrow      = "write := for a new variable, or = for an old one, in the place of <-"
	adviceOnTwoIndices = "write an element of a matrix as m[i][j], a row as m[i], and a column as column(m, j)"
)

// habits are what users of Stan and R write, and Go cannot parse. The advice is
// placed at the first group, and may quote the others.
var habits = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`(#)`), "a comment starts with //"},
	{
		regexp.MustCompile(`^\s*((?:transformed )?(?:data|parameters)|model|functions|generated quantities)\s*\{`),
		"there are no blocks: data need no declaration, a parameter is mu := param(), keep(x) reports a quantity, and return gives minus the log density",
	},
	{regexp.MustCompile(`^\s*(real)\s*<\s*lower\s*=\s*([^,>]+)>\s*(\w+)`), "declare a parameter as $3 := param($2, inf). Data need no declaration"},
	{regexp.MustCompile(`^\s*(simplex|ordered|positive_ordered)\s*\[(.*?)\]\s*(\w+)`), "declare it as $3 := $1($2)"},
	{regexp.MustCompile(`^\s*(cholesky_factor_corr|corr_matrix)\s*\[(.*?)\]`), "declare its Cholesky factor as L := cholesky_corr($2), and the matrix is tcrossprod(L)"},
	{
		regexp.MustCompile(`^\s*(real|int|vector|row_vector|matrix|array)(?:\s*<[^-].*>|\s*\[.*\]|\s)\s*[a-zA-Z\[]`),
		"there are no types: a parameter is x := param(min, max) or x := params(n, min, max), a variable is x := …, and data need no declaration",
	},
	{regexp.MustCompile(`(?:^|[{;])\s*(?P<y>[^{;~]*?)\s*(?P<at>~)\s*(?P<name>\w+)\s*\((?P<args>.*)\)`), ""},
	{regexp.MustCompile(`(~)`), "there is no ~: add up terms such as normal_lpdf(y, mu, sigma), and return minus the total"},
	{regexp.MustCompile(`[a-zA-Z_)\]\s](\.([*/]))`), "write $2 alone, which works by element. dot(a, b) multiplies matrices"},
	{regexp.MustCompile(`(\.\^)`), "write pow(x, y), which works by element"},
	{regexp.MustCompile(`(%\*%)`), "write dot(a, b) to multiply matrices"},
	{regexp.MustCompile(`(%%)`), "write % for a remainder, which has the sign of its left side"},
	{regexp.MustCompile(`[\w)\]](')`), "write transpose(m) in the place of m'"},
	{regexp.MustCompile(`\b(for)\s*\(?\s*(\w+)\s+in\b`), "write the loop as: for $2 := range n { … }, which counts from 0 to n-1"},
	{regexp.MustCompile(`\b(for)\s*\(`), "write the loop without brackets, as: for i := 0; i < n; i++ { … }"},
	{regexp.MustCompile(`\b(while)\b`), "there is no while: write for range n { … }, with a break"},
	{regexp.MustCompile(`\b(function)\s*\(`), "write a function as: f := func(x float64) float64 { return … }"},
	{regexp.MustCompile(`^\s*(func)\s+(\w+)`), "write a function as: $2 := func(x float64) float64 { return … }"},
	{regexp.MustCompile(`(\?)`), "write where(condition, a, b) in the place of condition ? a : b"},
	{regexp.MustCompile(`\w(\$)(\w+)`), "a column of the data goes by its own name: write $2 alone"},
	{regexp.MustCompile(`\w\[[^\[\]()]*?(,)`), adviceOnTwoIndices},
	{regexp.MustCompile(`^\s*(else)\b`), "else goes on the line of the } before it"},
	{regexp.MustCompile(`^\s*([*/]|&&|\|\|)`), "a line that goes on must end with its operator: move this $1 to the end of the line before"},
	{regexp.MustCompile(`^\s*(if)\s*\([^{]*[^{,&|+*/(\s-]\s*$`), "an if needs braces, the first on its own line: if a > b { … }"},
}

// boundInType is as in real<lower=0> x, which Go takes for an assignment.
var boundInType = regexp.MustCompile(`<\s*(lower|upper)\s*=[^=]`)

// foreignHabit returns the first habit of another language in the lines up to the
// one that could not be parsed, or nil.
func foreignHabit(source string, lines int) *Error {
	start := 0
	for line := range strings.Lines(source) {
		if lines--; lines < 0 {
			break
		}
		code, _, _ := strings.Cut(line, "//")
		for _, h := range habits {
			match := h.pattern.FindStringSubmatchIndex(code)
			if match == nil {
				continue
			}
			advice, group := h.advice, 1
			if advice == "" {
				group = h.pattern.SubexpIndex("at")
				advice = adviceOnTilde(string(h.pattern.ExpandString(nil, "$name", code, match)))
			}
			return place(source, len(prefix)+start+match[2*group], string(h.pattern.ExpandString(nil, advice, code, match)))
		}
		start += len(line)
	}
	return nil
}

func adviceOnTilde(distribution string) string {
	suffix := "_lpdf"
	if d := density.Find(distribution); d != nil && d.Discrete || library()[distribution+"_lpmf"] != nil {
		suffix = "_lpmf"
	}
	return "there is no ~: subtract sum(${name}" + suffix + "($y, $args)) from the cost, and return the cost"
}

// foreignNames holds what to write for the names of R and Stan that have no
// exact counterpart.
var foreignNames = map[string]string{
	"Inf": "inf", "TRUE": "true", "FALSE": "false", "NA": "isnan(y) to test for a missing value", "pi": "pi, with no brackets",
	"c": "[]float64{a, b}", "length": "len(v)", "nrow": "len(m)", "ncol": "cols(m)", "t": "transpose(m)", "chol": "cholesky_decompose(m), which is the lower triangle",
	"rep": "rep_vector(x, n)", "numeric": "zeros(n)", "matrix": "zeros(rows, columns)", "diag": "diag_matrix(v) or diagonal(m)",
	"ifelse": "where(condition, a, b)", "plogis": "logistic(x)", "qlogis": "logit(p)", "pnorm": "exp(normal_lcdf(y, mu, sigma))",
	"dnorm": "normal_lpdf(y, mu, sigma), which is the log", "dpois": "poisson_lpmf(y, mean), which is the log",
	"dbinom": "binomial_lpmf(y, n, p), which is the log", "dgamma": "gamma_lpdf(y, shape, rate), which is the log",
	"dbeta": "beta_lpdf(y, a, b), which is the log", "dexp": "exponential_lpdf(y, rate), which is the log",
	"dlnorm": "lognormal_lpdf(y, mu, sigma), which is the log", "dunif": "uniform_lpdf(y, min, max), which is the log",
	"dnbinom": "neg_binomial_2_lpmf(y, mean, phi), which is the log", "rnorm": "normal_rng(mu, sigma)", "rpois": "poisson_rng(mean)",
	"inverse": "inverse_spd(m), or mdivide_left_tri_low(L, b)", "solve": "inverse_spd(m), or mdivide_left_tri_low(L, b)",
	"log_determinant": "log_determinant_spd(m)", "col": "column(m, j), which counts from 0", "row": "m[i], which counts from 0",
	"segment": "v[from:to]", "head": "v[:n]", "tail": "v[len(v)-n:]", "to_vector": "the vector itself; densities work on a matrix too",
	"positive_infinity": "inf", "negative_infinity": "-inf", "reject": "return inf", "print": "keep(x) to see a value",
	"integrate_ode_rk45": "ode_rk45(f, y0, t0, times)", "ode_bdf": "ode_rk45(f, y0, t0, times); there is no solver for stiff equations",
	"lkj_corr_lpdf": "lkj_corr_cholesky_lpdf(L, eta), with L := cholesky_corr(n)",
}

func adviseOnName(name string, known []string) string {
	if nearest := nearestName(name, known); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	if instead, ok := foreignNames[name]; ok && !strings.Contains(instead, "(") || name == "NA" {
		return "write " + instead
	}
	return "it is no parameter, data or variable; a parameter is declared as " + name + " := param()"
}

func (in *interpreter) adviseOnFunction(name string) string {
	if v, _ := in.find(name); v != nil {
		return "it is " + describe(v.value) + ", so index it with [ ], or put a * before the bracket"
	}
	if instead, ok := foreignNames[name]; ok {
		return "write " + instead
	}
	known := slices.Concat(
		slices.Collect(maps.Keys(elementary)), slices.Collect(maps.Keys(aliases)),
		slices.Collect(maps.Keys(in.builtins)), slices.Collect(maps.Keys(library())),
	)
	for _, family := range density.Names() {
		for _, suffix := range suffixes(density.Find(family)) {
			known = append(known, family+suffix)
		}
	}
	family := strings.ToLower(name)
	if cut := strings.LastIndex(family, "_l"); cut > 0 && strings.HasSuffix(family, "f") && !strings.HasSuffix(family, "cdf") {
		family = family[:cut]
	}
	for _, guess := range []string{family + "_lpdf", family + "_lpmf", nearestName(name, known)} {
		if slices.Contains(known, guess) {
			return "did you mean " + guess + "?"
		}
	}
	return "docs/engine.md lists the functions; the distributions are " + strings.Join(density.Names(), ", ")
}

// nearestName returns the known name that a slip of the fingers may have turned
// into name, or "".
func nearestName(name string, known []string) (nearest string) {
	const lettersPerSlip = 3
	slices.Sort(known)
	least := 1 + len(name)/lettersPerSlip
	for _, k := range known {
		if len(k) >= len(name)+least || len(name) >= len(k)+least {
			continue
		}
		if d := text.EditDistance(strings.ToLower(name), strings.ToLower(k)); d < least {
			nearest, least = k, d
		}
	}
	return nearest
}

func adviseOnShapes(a, b Value) string {
	_, first := a.(*matrix)
	_, second := b.(*matrix)
	if first || second {
		return ": operators work by element, and dot(a, b) multiplies matrices"
	}
	return ""
}
