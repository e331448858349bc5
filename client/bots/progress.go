package bots

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// startProgress writes a line to Config.Progress each second, until stop returns.
func (r *run) startProgress() (stop func()) {
	if r.config.Progress == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var writing sync.WaitGroup
	writing.Go(func() {
		start, snapshots := time.Now(), make([]int, len(r.bots))
		for last := start; sleep(ctx, progressEvery); last = time.Now() {
			// The report follows, so a line that cannot be written is no loss.
			_, _ = fmt.Fprintf(r.config.Progress, "%4.0fs  %s\n", time.Since(start).Seconds(), r.progress(snapshots, time.Since(last)))
		}
	})
	return func() {
		cancel()
		writing.Wait()
	}
}

// progress describes the last interval. snapshots has each bot's count before it, and is updated.
func (r *run) progress(snapshots []int, interval time.Duration) string {
	connected, received := 0, 0
	for b := range r.all() {
		stats := b.Client.Stats()
		if b.Client.Err() == nil && stats.Silence < connectedSilence {
			connected++
		}
		if stats.Snapshots < snapshots[b.Index] { // The duration has started, and reset the count.
			snapshots[b.Index] = 0
		}
		received += stats.Snapshots - snapshots[b.Index]
		snapshots[b.Index] = stats.Snapshots
	}
	if joined := int(r.joined.Load()); joined < len(r.bots) {
		return fmt.Sprintf("%d/%d joined", joined, len(r.bots))
	}
	return fmt.Sprintf("%d/%d connected  %4.1f snapshots/s  %d waypoints saved  %d commands done",
		connected, len(r.bots), float64(received)/float64(len(r.bots))/interval.Seconds(), r.tally.saved.Load(), r.tally.done.Load())
}
