// Package gameplay runs the actors that a game declares, such as guilds and markets, and the
// groups that pass events on to their members.
package gameplay

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

const (
	// saveAfter is how long a change of state waits for its save, if nothing asks for one sooner.
	saveAfter = time.Second
	// idleAfter is how long an actor stays loaded after its last message.
	idleAfter = time.Minute
)

// Kind returns what a node needs to run one kind of gameplay actor.
func Kind(env lasting.Env, actors *script.Actors) clustered.Kind {
	return lasting.Kind(&lasting.Spec{
		Env: env, SaveAfter: saveAfter, IdleAfter: idleAfter,
		Start: func(host *lasting.Host, loaded lasting.Loaded) (lasting.Body, error) {
			return start(actors, host, loaded)
		},
	})
}

type gameplay struct {
	host   *lasting.Host
	script *script.Script
}

func start(actors *script.Actors, host *lasting.Host, loaded lasting.Loaded) (lasting.Body, error) {
	s, err := host.NewScript(actors.Kind, loaded.Record.GetScript(), loaded.SchemaVersion)
	if err != nil {
		return nil, err
	}
	s.Host = actors.Bind(s)
	if loaded.Record.GetScript() == nil {
		if err := s.Hook(actors.OnCreate); err != nil {
			return nil, err
		}
	}
	host.Env().Stats.Actors.Inc()
	return &gameplay{host, s}, nil
}

func (g *gameplay) Receive(message any) { g.host.Unexpected(message) }

func (g *gameplay) Call(call *messages.Call) (proto.Message, error) {
	return g.script.Run(call, script.Origin{})
}

// Notice passes an event for a group on to its members.
func (g *gameplay) Notice(notice *messages.Notice) {
	group, ok := g.script.State.(*messages.Group)
	if !ok || notice.GetEvent() == nil {
		g.host.Unexpected(notice)
		return
	}
	for _, listener := range group.GetListeners() {
		g.host.Notify(listener, &messages.Notice{Body: notice.GetBody()})
	}
}

func (g *gameplay) Script() *script.Script { return g.script }

func (*gameplay) Advance() time.Time { return time.Time{} }

func (*gameplay) Capture(*messages.Save, *messages.Record, lasting.Reason) func() { return nil }

func (*gameplay) Busy() bool { return false }

func (*gameplay) Settled() bool { return true }

func (g *gameplay) Stop() { g.host.Env().Stats.Actors.Dec() }
