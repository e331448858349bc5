package cluster

import (
	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"

	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/messages"
)

// newSystem makes the node's actor system, in which every PID of the cluster works.
func (n *incarnation) newSystem() *actor.ActorSystem {
	system := mailbox.NewSystem(cli.Slog(n.logger))

	// The library's own subscriber logs whole messages, and leaves a goroutine asleep for a second.
	system.EventStream = eventstream.NewEventStream()
	system.EventStream.Subscribe(func(event any) {
		if dead, ok := event.(*actor.DeadLetterEvent); ok {
			n.deadLetter(dead)
		}
	})

	system.ProcessRegistry.Address = n.address
	system.ProcessRegistry.RegisterAddressResolver(func(pid *actor.PID) (actor.Process, bool) {
		switch pid.Address {
		case clustered.NamedAddress:
			return namedProcess{sendOnly{n}}, true
		case clustered.StoreAddress:
			return storeProcess{sendOnly{n}}, true
		default:
			return remoteProcess{n}, isAddress(pid.Address)
		}
	})
	return system
}

func (n *incarnation) deadLetter(dead *actor.DeadLetterEvent) {
	switch message := dead.Message.(type) {
	case *actor.Watch:
		n.signal(message.Watcher, &actor.Terminated{Who: dead.PID, Why: actor.TerminatedReason_NotFound})
	case actor.SystemMessage:
	default:
		n.count(noActor)
		if dead.Sender != nil {
			n.system.Root.Send(dead.Sender, &actor.DeadLetterResponse{Target: dead.PID})
		}
	}
}

// signal sends a system message.
func (n *incarnation) signal(pid *actor.PID, message any) {
	process, _ := n.system.ProcessRegistry.Get(pid)
	process.SendSystemMessage(pid, message)
}

// stopEveryActor stops the actors that have no name too, so that their timers end.
func (n *incarnation) stopEveryActor() {
	var ids []string
	for _, bucket := range n.system.ProcessRegistry.LocalPIDs.LocalPIDs {
		bucket.IterCb(func(id string, process any) {
			if _, ok := process.(*actor.ActorProcess); ok {
				ids = append(ids, id)
			}
		})
	}
	for _, id := range ids {
		n.system.Root.Stop(n.system.NewLocalPID(id))
	}
}

// remoteProcess stands for every actor on another node. A watcher hears when such an actor stops,
// but not when its node is lost: that is what Changed is for.
type remoteProcess struct{ node *incarnation }

func (p remoteProcess) SendUserMessage(pid *actor.PID, message any) {
	p.node.post(pid.Address, letter{kind: toID, to: pid.Id}, message)
}

func (p remoteProcess) SendSystemMessage(pid *actor.PID, message any) {
	p.node.post(pid.Address, letter{kind: toSystem, to: pid.Id}, message)
}

func (p remoteProcess) Stop(pid *actor.PID) { p.SendSystemMessage(pid, &actor.Stop{}) }

// sendOnly is the part of a process that can be neither watched nor stopped.
type sendOnly struct{ node *incarnation }

func (p sendOnly) SendSystemMessage(pid *actor.PID, _ any) { p.node.drop(unsendable, "to", pid.Id) }
func (p sendOnly) Stop(pid *actor.PID)                     { p.SendSystemMessage(pid, nil) }

type namedProcess struct{ sendOnly }

func (p namedProcess) SendUserMessage(pid *actor.PID, message any) {
	if r := p.node.lockRoute(pid.Id); r != nil {
		r.send(mail{message: message})
		r.unlock()
	}
}

type storeProcess struct{ sendOnly }

func (p storeProcess) SendUserMessage(pid *actor.PID, message any) {
	request, ok := actor.UnwrapEnvelopeMessage(message).(*messages.StoreRequest)
	if !ok {
		p.node.drop(unsendable, "to", pid.Id)
		return
	}
	p.node.postToStore(request)
}
