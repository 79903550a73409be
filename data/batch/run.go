package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

var errNoContext = errors.New("the context is nil: give context.Background()")

// run fits what the journal lacks, and hands it to finish when it is whole.
func run(ctx context.Context, parts *data.Parts, o Options, finish func(*journal) error) (s Summary, err error) {
	if ctx == nil {
		return s, errNoContext
	}
	if parts == nil || len(parts.Labels) == 0 {
		return s, errors.New("there are no series to fit: check the error that data.Each returned")
	}
	if err := o.check(); err != nil {
		return s, err
	}
	p, err := newPlan(ctx, parts, o)
	if err != nil {
		return s, err
	}
	j, err := openJournal(o.Folder, p)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, j.close()) }()

	resumed := len(j.lines)
	if err := fitPending(ctx, parts, o, j); err != nil {
		return s, err
	}
	if s, err = j.summary(); err != nil {
		return s, err
	}
	s.Resumed = resumed
	if o.CSV != nil {
		err = j.printTables(o.CSV)
	}
	err = errors.Join(err, finish(j))
	if o.Folder != "" {
		err = errors.Join(err, j.publish())
	}
	return s, err
}

// fitPending fits the series that the journal lacks.
func fitPending(ctx context.Context, parts *data.Parts, o Options, j *journal) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	share := j.plan.share()
	pending := slices.DeleteFunc(slices.Clone(share), j.has)
	workers := cmp.Or(o.Fit.Workers, runtime.GOMAXPROCS(0))
	// Whole fits side by side never wait for each other, as one fit's chains do.
	o.Fit.Workers, o.Fit.Progress = max(1, workers/max(1, len(pending))), nil

	t := tracker{journal: j, options: o, unprinted: share, total: len(share), resumed: len(j.lines), start: time.Now()}
	if err := t.tell(); err != nil {
		return err
	}
	parallel.Each(len(pending), workers, func(_, k int) {
		if ctx.Err() == nil {
			// What an interrupted fit returns is not its result.
			if r := o.fitOne(ctx, parts, pending[k]); ctx.Err() == nil && !t.add(r) {
				stop()
			}
		}
	})
	return cmp.Or(t.err, ctx.Err())
}

// fitOne returns the record of one series, whatever becomes of it.
func (o Options) fitOne(ctx context.Context, parts *data.Parts, index int) (r record) {
	label := parts.Labels[index]
	defer func() {
		if fault := recover(); fault != nil { // It must not cost the other series their turn.
			r = newRecord(index, label, darwinfit.Report{}, fmt.Errorf("the fit met a fault in the program: %v", fault))
		}
	}()
	report, err := o.report(ctx, parts, label)
	return newRecord(index, label, report, err)
}

func (o Options) report(ctx context.Context, parts *data.Parts, label string) (r darwinfit.Report, err error) {
	s, err := parts.Series(label)
	if err != nil {
		return r, err
	}
	result, err := darwinfit.Fit(ctx, s, o.Fit)
	if err != nil {
		return r, parts.Explain(err)
	}
	r.Below = o.Below
	if o.Derive != nil {
		r, err = o.Derive(ctx, result)
	} else if steps := cmp.Or(o.Forecast, result.StepsAhead()); steps > 0 {
		r.Forecast, err = result.Forecast(steps)
	}
	r.Result = result
	return r, err
}

// A tracker takes the records of all workers, and tells the caller of them.
type tracker struct {
	sync.Mutex
	journal        *journal
	options        Options
	unprinted      []int
	total, resumed int
	start          time.Time
	err            error
}

// add reports whether the run can go on.
func (t *tracker) add(r record) bool {
	t.Lock()
	defer t.Unlock()
	if t.err == nil {
		t.err = t.journal.add(r)
	}
	if t.err == nil {
		t.err = t.tell()
	}
	return t.err == nil
}

// tell prints the records that have no gap before them, and reports progress.
func (t *tracker) tell() error {
	for ; t.options.JSON != nil && len(t.unprinted) > 0 && t.journal.has(t.unprinted[0]); t.unprinted = t.unprinted[1:] {
		r, err := t.journal.record(t.unprinted[0])
		if err == nil {
			err = r.writeJSON(t.options.JSON)
		}
		if err != nil {
			return err
		}
	}
	p := Progress{Done: len(t.journal.lines), Total: t.total}
	if p.Done > t.resumed {
		p.Left = time.Since(t.start) / time.Duration(p.Done-t.resumed) * time.Duration(p.Total-p.Done)
	}
	if t.options.Progress != nil {
		t.options.Progress(p)
	}
	return nil
}
