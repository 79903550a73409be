version: "2"

linters:
  default: none
  enable: [depguard, errcheck, govet, revive, staticcheck, unused]
  settings:
    errcheck:
      # The command can do nothing about a failed write to the terminal.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # The table of imports in docs/contributing.md. Tests may import any
      # package of this module, but not GoNB. A final $ makes a path exact.
      rules:
        internal:
          files: ["**/internal/**", "!**/darwinfit/internal/**", "!**/data/internal/**", "!**/sfpl/internal/**", "!**/figure/internal/**", "!**/internal/kernel/gen/**", "!**/internal/netkernel/gen/**", "!**/internal/acceptance/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/sys
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
        sfpl:
          files: ["**/sfpl/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl/internal
        # Data passes through sfpl/internal in this order, and no stage imports a later one.
        sfpl-base:
          files: ["**/sfpl/internal/{box,numeric,target,marginal}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl/internal/box
            - github.com/darwinlab/darwinlab/sfpl/internal/numeric
            - github.com/darwinlab/darwinlab/sfpl/internal/target
            - github.com/darwinlab/darwinlab/sfpl/internal/marginal
        sfpl-state:
          files: ["**/sfpl/internal/{run,storage,bridge}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl/internal/box
            - github.com/darwinlab/darwinlab/sfpl/internal/numeric
            - github.com/darwinlab/darwinlab/sfpl/internal/target
            - github.com/darwinlab/darwinlab/sfpl/internal/marginal
            - github.com/darwinlab/darwinlab/sfpl/internal/run
        sfpl-samplers:
          files: ["**/sfpl/internal/{modesearch,transport,nuts,mirror,sweep,minimize}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl/internal/box
            - github.com/darwinlab/darwinlab/sfpl/internal/numeric
            - github.com/darwinlab/darwinlab/sfpl/internal/target
            - github.com/darwinlab/darwinlab/sfpl/internal/marginal
            - github.com/darwinlab/darwinlab/sfpl/internal/run
            - github.com/darwinlab/darwinlab/sfpl/internal/bridge
            - github.com/darwinlab/darwinlab/sfpl/internal/modesearch
            - github.com/darwinlab/darwinlab/sfpl/internal/transport
            - github.com/darwinlab/darwinlab/sfpl/internal/nuts
        sfpl-control:
          files: ["**/sfpl/internal/{warmup,sampling}/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl/internal/box
            - github.com/darwinlab/darwinlab/sfpl/internal/numeric
            - github.com/darwinlab/darwinlab/sfpl/internal/target
            - github.com/darwinlab/darwinlab/sfpl/internal/marginal
            - github.com/darwinlab/darwinlab/sfpl/internal/run
            - github.com/darwinlab/darwinlab/sfpl/internal/bridge
            - github.com/darwinlab/darwinlab/sfpl/internal/modesearch
            - github.com/darwinlab/darwinlab/sfpl/internal/transport
            - github.com/darwinlab/darwinlab/sfpl/internal/nuts
            - github.com/darwinlab/darwinlab/sfpl/internal/mirror
            - github.com/darwinlab/darwinlab/sfpl/internal/sweep
        above-sfpl:
          files: ["**/sfpl/*/*.go", "!**/sfpl/internal/**", "**/formula/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl$
        formula-posterior:
          files: ["**/formula/posterior/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/formula$
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl$
        darwinfit:
          files: ["**/darwinfit/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal
            - github.com/darwinlab/darwinlab/darwinfit/lifecycle
            - github.com/darwinlab/darwinlab/sfpl$
        # Data passes through darwinfit/internal in this order, and no stage imports a later one.
        fit-data:
          files: ["**/darwinfit/internal/draws/*.go", "**/darwinfit/internal/warning/*.go", "**/darwinfit/internal/census/*.go", "**/darwinfit/internal/trend/*.go", "**/darwinfit/internal/units/*.go", "**/darwinfit/internal/fitness/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal/draws
            - github.com/darwinlab/darwinlab/darwinfit/internal/warning
            - github.com/darwinlab/darwinlab/darwinfit/internal/census
        fit-model:
          files: ["**/darwinfit/internal/model/*.go", "**/darwinfit/internal/prior/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal/draws
            - github.com/darwinlab/darwinlab/darwinfit/internal/warning
            - github.com/darwinlab/darwinlab/darwinfit/internal/census
            - github.com/darwinlab/darwinlab/darwinfit/internal/units
            - github.com/darwinlab/darwinlab/darwinfit/internal/fitness
            - github.com/darwinlab/darwinlab/darwinfit/internal/model
        fit-equations:
          files: ["**/darwinfit/internal/dynamics/*.go", "**/darwinfit/internal/leastsquares/*.go", "**/darwinfit/internal/filter/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal/draws
            - github.com/darwinlab/darwinlab/darwinfit/internal/warning
            - github.com/darwinlab/darwinlab/darwinfit/internal/census
            - github.com/darwinlab/darwinlab/darwinfit/internal/units
            - github.com/darwinlab/darwinlab/darwinfit/internal/model
            - github.com/darwinlab/darwinlab/darwinfit/internal/dynamics
        fit-draws:
          files: ["**/darwinfit/internal/simulate/*.go", "**/darwinfit/internal/posterior/*.go", "**/darwinfit/internal/findings/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal/draws
            - github.com/darwinlab/darwinlab/darwinfit/internal/census
            - github.com/darwinlab/darwinlab/darwinfit/internal/model
            - github.com/darwinlab/darwinlab/darwinfit/internal/prior
            - github.com/darwinlab/darwinlab/darwinfit/internal/leastsquares
            - github.com/darwinlab/darwinlab/darwinfit/internal/trend
            - github.com/darwinlab/darwinlab/darwinfit/internal/filter
            - github.com/darwinlab/darwinlab/darwinfit/lifecycle
            - github.com/darwinlab/darwinlab/sfpl$
        fit-words:
          files: ["**/darwinfit/internal/predict/*.go", "**/darwinfit/internal/caution/*.go", "**/darwinfit/internal/verdict/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/darwinfit/internal/draws
            - github.com/darwinlab/darwinlab/darwinfit/internal/warning
            - github.com/darwinlab/darwinlab/darwinfit/internal/census
            - github.com/darwinlab/darwinlab/darwinfit/internal/model
            - github.com/darwinlab/darwinlab/darwinfit/internal/prior
            - github.com/darwinlab/darwinlab/darwinfit/internal/filter
            - github.com/darwinlab/darwinlab/darwinfit/internal/posterior
            - github.com/darwinlab/darwinlab/darwinfit/internal/findings
            - github.com/darwinlab/darwinlab/darwinfit/internal/predict
            - github.com/darwinlab/darwinlab/darwinfit/internal/caution
            - github.com/darwinlab/darwinlab/sfpl$
        above-darwinfit:
          files: ["**/darwinfit/*/*.go", "!**/darwinfit/internal/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/darwinfit$
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl$
        # The truth that a fit is tested against must share no code with it.
        simulator:
          files: ["**/darwinfit/individuals/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - gonum.org/v1/gonum
        data:
          files: ["**/data/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/text
            - github.com/go-gota/gota
            - gonum.org/v1/gonum
            - github.com/darwinlab/darwinlab/data/internal
            - github.com/darwinlab/darwinlab/darwinfit$
            - github.com/darwinlab/darwinlab/darwinfit/individuals
            - github.com/darwinlab/darwinlab/darwinfit/pedigree
            - github.com/darwinlab/darwinlab/internal
        # A table passes through data/internal in this order, and no stage imports a later one.
        table-text:
          files: ["**/data/internal/phrase/*.go", "**/data/internal/lex/*.go", "**/data/internal/calendar/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/text
            - github.com/darwinlab/darwinlab/data/internal/phrase
            - github.com/darwinlab/darwinlab/data/internal/lex
        table-cells:
          files: ["**/data/internal/grid/*.go", "**/data/internal/table/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/go-gota/gota
            - github.com/xuri
            - golang.org/x/text
            - github.com/darwinlab/darwinlab/data/internal/phrase
            - github.com/darwinlab/darwinlab/data/internal/lex
            - github.com/darwinlab/darwinlab/data/internal/calendar
        table-rows:
          files: ["**/data/internal/timing/*.go", "**/data/internal/subset/*.go", "**/data/internal/totals/*.go", "**/data/internal/join/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/darwinlab/darwinlab/data/internal/phrase
            - github.com/darwinlab/darwinlab/data/internal/lex
            - github.com/darwinlab/darwinlab/data/internal/calendar
            - github.com/darwinlab/darwinlab/data/internal/table
            - github.com/darwinlab/darwinlab/data/internal/timing
            - github.com/darwinlab/darwinlab/data/internal/subset
            - github.com/darwinlab/darwinlab/data/internal/totals
        batch:
          files: ["**/data/batch/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/go-gota/gota
            - github.com/darwinlab/darwinlab/darwinfit$
            - github.com/darwinlab/darwinlab/data$
            - github.com/darwinlab/darwinlab/figure$
            - github.com/darwinlab/darwinlab/internal
        figure:
          files: ["**/figure/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - codeberg.org/go-fonts
            - github.com/go-gota/gota
            - golang.org/x/image
            - gonum.org/v1
            - github.com/darwinlab/darwinlab/formula/posterior
            - github.com/darwinlab/darwinlab/darwinfit
            - github.com/darwinlab/darwinlab/data
            - github.com/darwinlab/darwinlab/figure/internal
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl
        figure-internal:
          files: ["**/figure/internal/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/image
            - gonum.org/v1/plot
        report:
          files: ["**/report/*.go", "!**/internal/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/go-gota/gota
            - gonum.org/v1/plot
            - github.com/darwinlab/darwinlab/darwinfit$
            - github.com/darwinlab/darwinlab/data
            - github.com/darwinlab/darwinlab/figure
            - github.com/darwinlab/darwinlab/formula/posterior
            - github.com/darwinlab/darwinlab/internal
            - github.com/darwinlab/darwinlab/sfpl$
        gonb:
          files: ["$all", "!**/notebooks/show/*.go"]
          list-mode: lax
          deny:
            - pkg: github.com/janpfeifer/gonb
              desc: only notebooks/show talks to the kernel
            - pkg: github.com/darwinlab/darwinlab/notebooks
              desc: it would bring GoNB with it

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
