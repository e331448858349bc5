package bots

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/client"
)

// joinAll returns when every bot has joined, or with the error of the first that could not.
func (r *run) joinAll(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var joining sync.WaitGroup
	connecting := make(chan struct{}, joinsAtOnce)
	for i := 0; i < len(r.bots) && sleep(ctx, joinSpacing); i++ {
		connecting <- struct{}{}
		joining.Go(func() {
			b, err := r.connect(ctx, i)
			<-connecting // A Join step may wait for other bots, so it holds no place.
			if err == nil {
				err = b.join(ctx)
			}
			if err != nil {
				fail(fmt.Errorf("%s could not join: %w", r.config.nameOf(i), err))
				return
			}
			r.joined.Add(1)
		})
	}
	joining.Wait()
	return context.Cause(ctx)
}

func (r *run) connect(ctx context.Context, index int) (*Bot, error) {
	b := &Bot{
		Index: index, Count: len(r.bots), Remaining: r.config.Duration, run: r,
		Rand: rand.New(rand.NewPCG(r.config.Seed, uint64(index))),
	}
	options := r.config.optionsOf(index)
	options.OnSpawn = func(spawn client.Spawn) {
		b.Client = spawn.Client
		b.tickRate.Store(int64(b.Client.View().TickRate))
		b.brain = r.scenario.New(b)
		r.journal.spawned(spawn, b.brain.Spawned)
	}
	options.OnView = func(view client.View) { b.tickRate.Store(int64(view.TickRate)) }
	options.OnEvent = b.queueEvent
	options.OnSaved = func(scene string, waypoint int) {
		r.tally.saved.Add(1)
		r.journal.saved(b.Client.Character(), scene, waypoint)
	}

	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	if _, err := client.Connect(ctx, options); err != nil {
		return nil, err
	}
	r.bots[index].Store(b)
	return b, nil
}

func (b *Bot) join(ctx context.Context) error {
	if b.brain.Join == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	return b.brain.Join(ctx, b)
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}
