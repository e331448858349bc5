package bots

import (
	"context"
	"iter"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waystone-engine/waystone/client"
)

type run struct {
	config   Config
	scenario Scenario
	bots     []atomic.Pointer[Bot] // nil until connected
	joined   atomic.Int64
	tally    tally
	journal  journal
}

// Run connects the bots, lets them play, logs them out and reports. If ctx ends while they play,
// the report covers the time until then and the error is nil. It fails if any bot cannot join, or
// if the journal cannot be written.
func Run(ctx context.Context, config Config, scenario Scenario) (Report, error) {
	if err := config.check(scenario); err != nil {
		return Report{}, err
	}
	r := &run{config: config, scenario: scenario, bots: make([]atomic.Pointer[Bot], config.Count)}
	r.journal.out = config.Journal
	report := Report{Bots: config.Count}

	stopProgress := r.startProgress()
	err := r.joinAll(ctx)
	if err == nil {
		r.play(ctx, &report)
	}
	stopProgress()
	r.finish(&report)
	if err == nil {
		err = r.journal.failure()
	}
	return report, err
}

// all yields the bots that have connected.
func (r *run) all() iter.Seq[*Bot] {
	return func(yield func(*Bot) bool) {
		for i := range r.bots {
			if b := r.bots[i].Load(); b != nil && !yield(b) {
				return
			}
		}
	}
}

// play runs the duration, and measures it.
func (r *run) play(ctx context.Context, report *Report) {
	for b := range r.all() {
		report.Resumes += b.Client.Stats().Resumes
		b.Client.ResetStats()
	}
	start := time.Now()
	r.pace(ctx, start)
	played := time.Since(start)

	stats := make([]client.Stats, 0, len(r.bots))
	for b := range r.all() {
		stats = append(stats, b.Client.Stats())
	}
	report.measure(stats, played)
}

func (r *run) pace(ctx context.Context, start time.Time) {
	duration := r.config.Duration
	if duration == 0 {
		duration = math.MaxInt64
	}
	var now time.Duration
	rateOf := func(i int) int64 { return r.bots[i].Load().tickRate.Load() }
	tick := func(i int) int64 {
		b := r.bots[i].Load()
		b.Elapsed, b.Remaining = now, duration-now
		b.catchUp()
		if b.brain.Tick != nil && b.Client.Err() == nil {
			b.brain.Tick(b)
		}
		return rateOf(i)
	}

	pacer := newPacer(len(r.bots), rateOf)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		if now = time.Since(start); now >= duration {
			return
		}
		timer.Reset(min(pacer.step(now, tick), duration) - time.Since(start))
	}
}

// finish waits briefly for results, counts who is still there, and logs everyone out.
func (r *run) finish(report *Report) {
	for deadline := time.Now().Add(resultWait); r.awaitsResults() && time.Now().Before(deadline); {
		time.Sleep(resultPoll)
	}
	var leaving sync.WaitGroup
	for b := range r.all() {
		if b.Client.Err() != nil {
			report.Disconnects++
		} else if b.Client.Stats().Silence < connectedSilence {
			report.Connected++
		}
		r.tally.unknown.Add(int64(len(b.calls)))
		leaving.Go(func() {
			b.Client.Close()
			<-b.Client.Done() // Its last journal line is written.
		})
	}
	leaving.Wait()
	report.count(&r.tally)
}

func (r *run) awaitsResults() (waiting bool) {
	for b := range r.all() {
		b.Remaining = 0
		b.catchUp()
		waiting = waiting || len(b.calls) > 0
	}
	return waiting
}
