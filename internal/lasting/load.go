package lasting

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// loader takes the actor's next epoch in the database, and keeps the mail that comes meanwhile.
//
// A load names the epoch that it expects, and a newer one is tried only after the cluster has
// confirmed that this node is still the owner. So a late or repeated load steals nothing.
type loader struct {
	*shell
	token    string
	expected uint64
	// strike goes first, so that a post which panics is parked before it is fetched again.
	strike     *messages.Strike
	number     uint64
	retry      Retry
	rechecking bool
	// giveUp is set when the state cannot be used here. Another node, or a later start, may do better.
	giveUp time.Time

	early  []any
	wanted time.Time
}

func (l *loader) receive(message any) {
	switch msg := message.(type) {
	case *messages.StoreReply:
		if l.number != 0 && msg.GetNumber() == l.number {
			l.answered(msg)
		}
	case clustered.Rechecked:
		l.rechecking = false
	case clustered.Changed:
		l.retry = Retry{}
	case encoded, worked:
	default:
		if l.wanted = l.now; len(l.early) < maxEarly {
			l.early = append(l.early, msg)
		} else {
			l.countDrop("loading")
		}
	}
}

func (l *loader) answered(reply *messages.StoreReply) {
	if reply.GetError() != "" {
		l.Warn("cannot load yet", "error", reply.GetError())
		return
	}
	l.number, l.retry = 0, Retry{}
	switch loaded := reply.GetLoaded(); {
	case l.strike != nil:
		l.struck(l.strike, reply)
		l.strike = nil
	case loaded.GetStale():
		l.expected, l.rechecking = loaded.GetEpoch(), true
		l.lease.Recheck()
	case loaded != nil:
		l.start(loaded)
	}
}

func (l *loader) start(loaded *messages.Loaded) {
	record := &messages.Record{}
	err := proto.Unmarshal(loaded.GetRecord(), record)
	if err != nil {
		err = fmt.Errorf("its saved record is damaged: %w", err)
	} else {
		l.host, err = newHost(l.shell, loaded, record)
	}
	if err != nil {
		l.logger.Error("cannot start", "error", err)
		l.fail()
		return
	}
	l.loader = nil
	for _, message := range l.early {
		if l.host != nil {
			l.host.receive(message)
		}
	}
}

func (l *loader) fail() { l.giveUp, l.early = l.now.Add(lastRetry), nil }

func (l *loader) advance() time.Time {
	d := &l.departure
	patience := l.wanted.Add(loadPatience)
	if d.stage == preparing {
		patience = d.since.Add(maxFreeze)
	}
	switch leaveAt := Earliest(l.giveUp, patience); {
	case d.stage == frozen:
		l.leave()
		return time.Time{}
	case d.stage == holding:
		return time.Time{}
	case Passed(leaveAt, l.now):
		if d.stage == staying {
			d.begin(Idle, l.now)
		}
		d.hold(l.lease)
		return time.Time{}
	case l.rechecking || !l.giveUp.IsZero():
		return leaveAt
	default:
		if l.retry.Due(l.now) {
			l.send()
		}
		return Earliest(leaveAt, l.retry.At())
	}
}

// leave gives up an actor that never started. Its mail follows it if it is being moved.
func (l *loader) leave() {
	if l.departure.reason == Moving {
		for _, message := range l.early {
			l.ctx.Send(clustered.Named(l.lease.Name()), message)
		}
	}
	l.end()
	l.lease.Release()
}

func (l *loader) send() {
	if l.number == 0 {
		l.number = l.nextRequest()
	}
	if l.strike != nil {
		l.request(&messages.StoreRequest{Number: l.number, Body: &messages.StoreRequest_Strike{Strike: l.strike}}, &l.retry)
		return
	}
	load := &messages.Load{Actor: l.lease.Name(), Token: l.token, ExpectedEpoch: l.expected}
	if l.spec.Waypoints {
		_, load.Character = script.Split(l.lease.Name())
	}
	l.request(&messages.StoreRequest{Number: l.number, Body: &messages.StoreRequest_Load{Load: load}}, &l.retry)
}
