package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

type ser struct {
	y, fut         []float64
	change, spread float64
	thr, risk      float64
}

func mk(all []float64, n int) ser {
	m := 0.0
	for _, v := range all[:n] { m += math.Exp(v) / float64(n) }
	var s ser
	for i, v := range all {
		if i < n { s.y = append(s.y, v-math.Log(m)); s.spread += math.Pow(math.Exp(v)/m-1, 2) / float64(n) } else { s.fut = append(s.fut, v-math.Log(m)) }
	}
	for k := 1; k < n; k++ { s.change += math.Pow(s.y[k]-s.y[k-1], 2) / float64(n-1) }
	s.change, s.spread = math.Sqrt(s.change), math.Sqrt(s.spread)
	return s
}

const N, F = 2500, 400

var z [N][8]float64
var e [F][10][3]float64
var e0 [F][2]float64

func fexp(x float64) float64 { // rough and quick
	x = max(min(x, 30), -30)*1.4426950408889634
	i := math.Floor(x); f := x - i
	return math.Float64frombits(uint64(int64(i)+1023)<<52) * (1 + f*(0.693044+f*(0.241280+f*(0.052242+f*0.013434))))
}

type H map[string]float64
type par struct{ rho, th, b, q, r, dq, v, y, d, p, pd, dd, ll float64 }

func forecast(s ser, h H) (lo, hi [10]float64, risk float64) {
	n := len(s.y)
	mid := float64(n-1) / 2
	ps := make([]par, N)
	best := math.Inf(-1)
	rc, rw, soft, thc, thw, mw, nc, nw, sc, sw, dc, dw, dr, vw, phi, vt := h["rc"], h["rw"], h["soft"], h["thc"], h["thw"], h["mw"], h["nc"], h["nw"], h["sc"], h["sw"], h["dc"], h["dw"], h["dr"], h["vw"], h["phi"], h["vt"]
	d0 := h["d0"]
	for i := range ps {
		z := &z[i]
		p := &ps[i]
		p.rho = rc*math.Exp(rw*z[0]); _ = soft
		p.th = thc * math.Exp(thw*z[1])
		// proposal for the noise is narrower than the prior
		ln := math.Log(0.8) + 0.35*z[2]
		lw := -0.5*math.Pow((ln-math.Log(nc))/nw, 2) + 0.5*z[2]*z[2]
		tot := math.Pow(math.Exp(ln)*s.change, 2)
		ra := math.Pow(sc*math.Exp(sw*z[3]), 2)
		p.q, p.r = tot/(1+ra), tot*ra/(1+ra)
		p.dq = math.Pow(dc*s.change*math.Exp(dw*z[4])*math.Pow((p.rho+d0)/(0.3+d0), dr), 2)
		p.v = vw * s.change * z[5] * math.Exp(vt*z[5]*z[5]/4)
		bal := 0.0
		for k, y := range s.y { bal += fexp(p.th*(y-p.v*(float64(k)-mid))) / float64(n) }
		load := p.rho / p.th
		p.b = load*bal + mw*z[6]*math.Sqrt(p.q+min(p.rho, 1)*min(p.rho, 1)*p.r+0.1*s.change*s.change)
		y, d, P, Pd, D := s.y[0], 0.0, p.r, 0.0, p.dq*math.Floor(mid)
		det, ss := 1.0, 0.0
		for k := 1; k < n; k++ {
			l := load * fexp(p.th*(y-p.v*(float64(k-1)-mid)))
			a, hold := 1-p.th*l, 1.0
			if togo := math.Floor(mid) - float64(k-1); togo > 0 { hold = 1 - 1/togo }
			y += p.b + d - l
			P, Pd, D = a*a*P+2*a*Pd+D+p.q, hold*(a*Pd+D), hold*hold*D+p.dq*hold
			d *= hold
			S := P + p.r; iS := 1 / S
			in := s.y[k] - y
			det *= S / tot; ss += in * in * iS
			y += P * iS * in; d += Pd * iS * in
			P, Pd, D = P*p.r*iS, Pd*p.r*iS, D-Pd*Pd*iS
		}
		p.y, p.d, p.p, p.pd, p.dd = y, d, P, Pd, D
		p.ll = lw - 0.5*(ss+math.Log(det)+float64(n-1)*math.Log(tot))
		if math.IsNaN(p.ll) { p.ll = math.Inf(-1) }
		best = max(best, p.ll)
	}
	tot := 0.0
	for i := range ps { ps[i].ll = math.Exp(ps[i].ll - best); tot += ps[i].ll }
	var out [10][F]float64
	i, c := 0, ps[0].ll/tot
	for f := range F {
		for c < (float64(f)+0.5)/F && i < N-1 { i++; c += ps[i].ll / tot }
		p := ps[i]
		y := p.y + math.Sqrt(p.p)*e0[f][0]
		d := p.d + p.pd/math.Sqrt(p.p)*e0[f][0] + math.Sqrt(max(0, p.dd-p.pd*p.pd/p.p))*e0[f][1]
		hit := false
		u := (float64(f*151%F)+0.5)/F
		stop := h["stop"]*float64(n)*u/(1-u)
		for k := range 10 {
			y += p.b + d - p.rho/p.th*fexp(p.th*(y-p.v*(float64(n-1)+min(float64(k), stop)-mid+float64(k)*h["vs"]*e0[(f*7+3)%F][1]))) + math.Sqrt(p.q)*e[f][k][0]
			d = phi*d + math.Sqrt(p.dq)*e[f][k][1]
			out[k][f] = y + math.Sqrt(p.r)*e[f][k][2]
			hit = hit || out[k][f] < s.thr
		}
		if hit { risk += 1.0 / F }
	}
	for k := range out { slices.Sort(out[k][:]); lo[k], hi[k] = (out[k][F/20-1]+out[k][F/20])/2, (out[k][F-F/20]+out[k][F-F/20-1])/2 }
	return
}

func is(l, u, t float64) float64 { return u - l + 20*max(l-t, t-u, 0) }

var real []ser
var decl [2][]ser

func eval(h H) (float64, string) {
	var ar, ge, c1, c2, below, above float64
	n := float64(len(real))
	for _, s := range real {
		lo, hi, _ := forecast(s, h)
		var a, b float64
		for k, t := range s.fut {
			r, last := 1.645*s.change*math.Sqrt(float64(k+1)), s.y[len(s.y)-1]
			a += is(lo[k], hi[k], t); b += is(last-r, last+r, t)
			if t < lo[k] { below += 0.1 / n } else if t > hi[k] { above += 0.1 / n } else if k < 5 { c1 += 0.2 / n } else { c2 += 0.2 / n }
		}
		ar += a / b / n; ge += math.Log(a/b) / n
	}
	var gap [2]float64
	for j := range decl { for _, s := range decl[j] { _, _, r := forecast(s, h); gap[j] += (s.risk - r) / float64(len(decl[j])) } }
	obj := ar + 2*max(0, 0.865-c1) + 2*max(0, 0.865-c2) + h["gapw"]*(max(0, gap[0]-0.13)+max(0, gap[1]-0.19))
	return obj, fmt.Sprintf("obj %.3f score %.3f geo %.3f cov %.3f %.3f below %.3f above %.3f gaps %.2f %.2f", obj, ar, math.Exp(ge), c1, c2, below, above, gap[0], gap[1])
}

func main() {
	rng := rand.New(rand.NewPCG(1, 2))
	primes := []int{2, 3, 5, 7, 11, 13, 17, 19}
	for i := range z { for j := range z[i] { u, f := 0.0, 1.0; for k := i + 20; k > 0; k /= primes[j] { f /= float64(primes[j]); u += f * float64(k%primes[j]) }; z[i][j] = distuv.UnitNormal.Quantile(u) } }
	strat := func(set func(f int, v float64)) { for f, p := range rng.Perm(F) { set(f, distuv.UnitNormal.Quantile((float64(p)+0.5)/F)) } }
	for j := range 2 { strat(func(f int, v float64) { e0[f][j] = v }) }
	for k := range 10 { for j := range 3 { strat(func(f int, v float64) { e[f][k][j] = v }) } }
	f, _ := os.Open("/work/shared/field-data/living-planet.csv")
	rows, _ := csv.NewReader(f).ReadAll()
	for i, row := range rows[1:] {
		var best, cur []float64
		for _, c := range row[28:] {
			if v, _ := strconv.ParseFloat(c, 64); v > 0 { cur = append(cur, math.Log(v)); if len(cur) > len(best) { best = cur } } else { cur = nil }
		}
		if i%2 == 0 { real = append(real, mk(best, len(best)-10)) }
	}
	for j, reg := range []float64{0, 0.3} {
		for range 16 {
			step := func(y float64, t int) float64 { return y - 0.04 + reg*(-0.04*float64(t)-y) + 0.1*rng.NormFloat64() }
			y := 0.0
			var obs []float64
			for t := range 30 { if t > 0 { y = step(y, t-1) }; obs = append(obs, y+0.05*rng.NormFloat64()) }
			s := mk(obs, 30)
			s.thr = s.y[29] + math.Log(0.65)
			for range 1000 { for k, u := 0, y; k < 10; k++ { if u = step(u, 29+k); u+0.05*rng.NormFloat64() < obs[29]+math.Log(0.65) { s.risk += 0.001; break } } }
			decl[j] = append(decl[j], s)
		}
	}
	base := H{"rc": .3, "rw": .3, "soft": .15, "thc": 1, "thw": 0, "mw": .4, "nc": .7, "nw": 1, "sc": .8, "sw": .6, "dc": .15, "dw": 1, "dr": 0, "vw": 0, "phi": 1, "vt": 0, "vb": 1, "gapw": 0.5, "d0": 0, "stop": 1e9, "vs": 0}
	for _, arg := range os.Args[1:] {
		h := H{}
		for k, v := range base { h[k] = v }
		for _, kv := range strings.Split(strings.TrimPrefix(arg, "+"), ",") { if k, v, ok := strings.Cut(kv, "="); ok { if _, ok := base[k]; !ok { panic(k) }; h[k], _ = strconv.ParseFloat(v, 64) } }
		if arg[0] == '+' { base = h }
		_, s := eval(h)
		fmt.Printf("%-44s %s\n", arg, s)
	}
}
