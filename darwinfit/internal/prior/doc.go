// Package prior turns the sampler's coordinates into a model's parameters, and gives
// their prior density.
//
// # Standard units
//
// Density is divided by its arithmetic mean. Each trait has its mean subtracted, and is
// divided by its sample standard deviation. Below, everything is in those units, and
//
//   - Δ is a variable's root mean square change between successive measurements, each
//     divided by √steps, and Δ₀ is that of ln x;
//   - cv is the sample standard deviation of density;
//   - p and o are a variable's process and observation variances, and k is its mean
//     squared standard error;
//   - C is z at the mean density and traits, and a = σ/w².
//
// Δ and cv are rounded to 2⁻¹⁰ on the log scale, and the data to 2⁻²⁶, so that the
// sampler sees the same bits whatever units the data came in.
//
// # The default priors
//
// The named parameters trade off along curved ridges. So the priors are set on the
// rates that a series shows directly, and the sampler moves in one standard normal
// coordinate ξ for each. Each t is ξ(1 + 0.05ξ²) for a coordinate of its own, which is
// about Student's t with six degrees of freedom. softplus(v) is 0.15·ln(1 +
// exp(v/0.15)).
//
//	noises          √v = 0.7·Δ·exp(t), √r = s·exp(0.6t)
//	                p = v/(1+r) + (0.01Δ)², o = v·r/(1+r)
//	sigma           σ = (m/Δ₀)·exp(1.5t)
//	c0              C = R/√(1 + R²/9)
//	kappa           κ = t/√((σ·C·cv/0.2)² + f)
//	w               a = softplus(0.3 + 0.3t − q)
//	optimum         a·μ + σκC = trend[T] + 0.4·t·N(min(a, 1))
//	b0              ln b0 = C + Σᵢ (μᵢ² + Vᵢ)/(2wᵢ²) + g·t·N(min(C, 1))
//	trend[density]  b·Δ₀·t
//	sd_drift        e·Δ₀·exp(0.3t), or 0.25t for one series of counts
//	trend[T]        0.5t, for one sd of time
//	correlation[T]  tanh(0.4t)
//	effects         β = 0.4·Δ₀·t, B = 0.8t, A = t, for one sd of the covariate
//
// The total noise is well measured, and its split is not. Its floor, which is 0.001Δ
// without observation error, keeps very smooth series from making thin, separate modes.
// The larger σ is, the less selection a given change of the trait needs, and so the
// less the trait affects density. The priors of the optimum and b0 expect trends about
// as large as the noise hides, or less. Few series can measure sd_drift, so it mostly
// keeps long forecasts wide enough.
//
//   - N(ρ) = √(p + ρ²(o + k) + 0.1Δ²) is the long-run noise of the variable in
//     question.
//   - V = p/(p + (o + k)·ρ(2−ρ)), with ρ = min(a, 1), is the part of a trait's variance
//     that is real, less what follows a moving optimum.
//   - Under fixed competition f = C/(0.15Δ₀) and q = min(σκ²C, 2). Under relative
//     competition f = (C/(0.15Δ₀))² and q = 0. f limits κ's effect on density, and q is
//     the share of the trait's return that competition supplies.
//   - One population with no classes follows its capacity: trend[density] adds to ln b0.
//     Its prior is also multiplied by 1.5 − logistic(10·b·t), since a rise seldom lasts
//     as a fall does.
//   - With one of a variable's two noises fixed or absent, the other's variance is v.
//   - With several traits, the ln σᵢ share most of their uncertainty, and differ by
//     0.7t each. The partial correlations of Σ are tanh(0.35t).
//
// No two rows lean on each other. Fixing a parameter or giving it a prior replaces its
// row and leaves the others proper, which keeps the evidence of rivals comparable.
//
// # The kind of study
//
// These numbers are a [model.Expectations]. Those for one series of counts were learned
// by bench/environment. The others are round figures, tuned on simulations and on half
// of the vertebrate series. fading is 0.04.
//
//	                R                  m    s       g     b        e        damping  tails
//	with a trait    0.3·exp(1.1t)      0.7  0.6     0.6   0.22     0.06     0.05     0.2
//	with records    0.4·exp(0.9t)           0.3     0.6   0.22     0.06     0.05     0.2
//	one series      0.17·n²·exp(1.2t)       1.28·n  0.78  0.19/n⁶  0.059/n  0.06     0.37
//	other counts    0.08·exp(1.3t)     10   1.1     0.6   0.27     0.06     0.05     0.2
//	a fished stock  0.08·exp(0.9t)                  0.8   0.01     0.02
//
// One series is of counts alone, drifting, with no hidden trait. There n = (Δ₀/0.3)^¼,
// held between 0.69 and 1.45, since a noisy series is more strongly regulated, and more
// of its noise is error. Its theta is logistic(0.8t − 1), and C is divided by that.
// Other counts are often weakly regulated indices of large areas.
//
// With removals, H is the mean of −ln(1 − removed/counted). It adds to ln b0, and moves
// each number the share H²/(H² + 0.02²) of the way to a fished stock's, on the log
// scale. A relative index has the catchability q₀·exp(0.7t), where q₀ makes the removals
// a tenth of the stock. H is found at q₀, and adds to ln b0 in proportion to q.
//
// # A hidden trait
//
// Counts cannot show its unit or sign, since (θ, w, κ, Σ) → (sθ, sw, κ/s, s²Σ) changes
// nothing. Its standard unit is the one in which σ = m/Δ₀. Each population starts at μ
// + w·√cv·t, κ is 0.7·exp(t) times the scale above, and the priors of b0 and c0 are
// centred on the mean trait that the model itself expects. Two limits rule out fits
// that the counts or the filter cannot resolve: a becomes a/√(1+a²), since a trait that
// overshoots its optimum looks like one that does not, and its process variance v
// becomes v/(1+v).
//
// # Individuals
//
// Where their variance P is known, selection is set against √P, whose prior is
// lognormal about the pooled sd. The optimum's movements are √(1 + P) times as wide,
// but with records its trend beyond the covariates is expected to be small.
//
//	w                      3.2√P·exp(0.8t)
//	gradient at the means  0.25t/√P
//	kappa                  at most 0.1t/√P
//	persistence            0.98·tanh(0.35 + 0.45t)
//	sd_lasting             0.04√P·exp(0.8t)
//	sd_optimum             0.5√P·exp(0.8t)
//
// With a survival, C is ln R0, and its prior is exp(0.7t) whatever the kind of study.
//
// # Classes
//
// The rates into a class about replace it, to within half its typical change, and their
// shares have the logit 1.2t about those at which the rates would be equal.
//
//	crowding              0.2 + 0.6t
//	class_trend[T]        0.7t sds of the class's mean, in one sd of time
//	trend[density]        as for a covariate
//	correlation[density]  tanh(0.6t)
//	catchability          lognormal(1, 0.7)
//
// # Sites
//
// The priors above hold for the average of the sites and years at hand, weighted by
// their rows. A prior of the user's holds for the parameter as it is reported.
//
//   - A site's ln c0 and optimum are normal about a line through the sites' first
//     values (Wooldridge's solution to the problem of initial conditions). The
//     likelihood takes first rows as given, so regulation would otherwise have to find
//     each capacity that a random walk gets for nothing, and short series would look
//     unregulated. sd_site is the spread of both parts. If it is fixed or given a
//     prior, there is no line.
//   - The spread about that line is lognormal about that of the sites' means, with a
//     log sd of 0.7.
//   - Sites are alike in the competition at their own optimum, and not at u. Large
//     sites that happen to have large traits are then no evidence for kappa.
//   - The mean trend[density] has one site's tails, with a middle 0.15 times as wide,
//     since many sites can show that trends are tiny. Its spread is lognormal about
//     0.12 of one site's prior sd, with a log sd of 1.3.
//   - The spread of another parameter is lognormal about half the width of its own
//     prior, or 0.5 for the log of a positive one and 0.15 for ln b0.
//   - sd_year and sd_year[T] are lognormal about half a typical change, with a log sd
//     of 0.7.
//   - A hidden trait starts near its balance, within a spread that the sites learn
//     together. Its optimum is shared, and kappa has a lighter tail. Each site's first
//     value would otherwise have two modes.
//
// The sampler moves each site's and year's effect, and one population's trend[density],
// in units of what the data roughly say about it. That changes its speed, and not the
// posterior.
package prior
