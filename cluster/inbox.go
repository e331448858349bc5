package cluster

import (
	"cmp"
	"errors"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// wakeQueue is the queue group in which one node takes each Wake.
const wakeQueue = "nodes"

func (n *incarnation) subscribe() error {
	subjects := n.config.Subjects
	for _, s := range []struct {
		subject, queue string
		handle         func([]byte) error
	}{
		{subjects.Node(n.address), "", func(data []byte) error { return readBatch(data, n.receive) }},
		{subjects.StoreReply(n.address), "", n.receiveStoreReply},
		{subjects.Wake(), wakeQueue, n.receiveWake},
	} {
		cancel, err := n.config.Bus.Subscribe(s.subject, s.queue, func(m bus.Message) {
			if !n.gate.stand() {
				return
			}
			if err := s.handle(m.Data); err != nil {
				n.drop(malformed, "subject", m.Subject, "error", err)
			}
		})
		if err != nil {
			return err
		}
		n.cancels = append(n.cancels, cancel)
	}
	if lossy, ok := n.config.Bus.(bus.Lossy); ok {
		n.cancels = append(n.cancels, lossy.OnLoss(n.members.noteLoss))
	}
	return nil
}

func (n *incarnation) receive(from string, l letter) {
	switch l.kind {
	case toID, toName, toSystem:
		n.receiveMessage(cmp.Or(l.address, from), l)
	case refusal:
		n.drop(rejected, "type", l.typeName, "by", clustered.NodeName(from), "error", string(l.payload))
	case marker, flushed, moved, adopt:
		n.receiveNews(from, l)
	case goodbye:
		n.members.noteGoodbye(from)
	case refresh:
		n.members.hurry.raise()
	default:
		n.drop(unknownType, "letter", uint64(l.kind), "from", clustered.NodeName(from))
	}
}

func (n *incarnation) receiveMessage(origin string, l letter) {
	message, err := l.unpack(n.config.Codecs)
	if _, ok := message.(actor.SystemMessage); err == nil && l.kind == toSystem && !ok {
		err = errors.New("it is not a system message")
	}
	switch {
	case err != nil:
		reason := malformed
		if errors.Is(err, errUnknownType) {
			reason = unknownType
		}
		l.typeName = l.typeName[:min(len(l.typeName), maxName)]
		n.drop(reason, "type", l.typeName, "from", clustered.NodeName(origin))
		n.tell(origin, letter{kind: refusal, typeName: l.typeName, payload: []byte(err.Error())})
		if sender := l.sender(); sender != nil {
			n.system.Root.Send(sender, &actor.DeadLetterResponse{})
		}
	case l.kind == toSystem:
		n.signal(n.system.NewLocalPID(l.to), message)
	case l.kind == toID:
		n.system.Root.Send(n.system.NewLocalPID(l.to), message)
	default:
		if r := n.lockRoute(l.to); r != nil {
			r.arrive(mail{message: message, origin: origin, hops: max(1, l.hops)})
			r.unlock()
		}
	}
}

// receiveNews handles the letters about where a named actor is.
func (n *incarnation) receiveNews(from string, l letter) {
	if (l.kind == moved || l.kind == flushed) && n.routes.find(l.to) == nil {
		return
	}
	r := n.lockRoute(l.to)
	if r == nil {
		return
	}
	defer r.unlock()
	switch l.kind {
	case marker:
		r.arrive(mail{origin: cmp.Or(l.address, from), hops: max(1, l.hops), marker: l.number})
	case flushed:
		r.unpark(l.number)
	case moved:
		if r.owner == from {
			r.redirect(l.address)
		}
	case adopt:
		r.adopt(l.number, l.deliberate != 0)
	}
}

func (n *incarnation) receiveStoreReply(data []byte) error {
	reply := &messages.StoreReply{}
	if err := proto.Unmarshal(data, reply); err != nil {
		return err
	}
	n.system.Root.Send(n.system.NewLocalPID(reply.GetReplyTo()), reply)
	return nil
}

func (n *incarnation) receiveWake(data []byte) error {
	wake := &messages.Wake{}
	if err := proto.Unmarshal(data, wake); err != nil {
		return err
	}
	for _, name := range wake.GetActors() {
		n.system.Root.Send(clustered.Named(name), &messages.Wake{Actors: []string{name}})
	}
	return nil
}
