package scripted

import (
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
)

// Link is the server's end of one link.
type Link struct {
	Node  *Node
	Hello *messages.Hello
	// Packets counts those that arrived.
	Packets int

	player   *Player
	out      transport.Link
	endpoint link.Endpoint
	encoder  snapshot.Encoder
	view     uint32
	muted    bool
	over     bool
}

// Admit is transport.Acceptor's.
func (n *Node) Admit(keys.Ticket) (refusal *messages.Closed) {
	n.server.Do(func() { refusal = n.Refusal })
	return refusal
}

// Accept is transport.Acceptor's. It attaches the link at once, which ends the one before.
func (n *Node) Accept(ticket keys.Ticket, hello *messages.Hello, out transport.Link) transport.Receiver {
	s := n.server
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &Link{Node: n, Hello: hello, out: out, muted: n.Mute, player: new(Player)}
	s.links = append(s.links, l)
	if n.Farewell != nil {
		l.End(n.Farewell.GetCode(), n.Farewell.GetReason())
		return l
	}

	p := s.Players[ticket.Character]
	switch {
	case p == nil:
		p = &Player{Name: ticket.Character, Entity: uint32(len(s.order) + 1), shard: "wilds/1", visit: 1, epoch: 1}
		s.Players[p.Name], s.order = p, append(s.order, p)
	case ticket.Login == 0:
		p.Link.End(messages.CloseCode_CLOSE_CODE_DISPLACED, "the character logged in elsewhere")
		p.Ran, p.newest, p.applied = nil, 0, 0
	default:
		p.Link.End(messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, "a newer link has attached")
	}
	l.player, p.Link = p, l
	l.welcome()
	if ticket.Login == 0 {
		p.Respawn(100, &messages.WaypointPage{Scene: "wilds", Unlocked: 1 | 1<<63, Saved: 1 | 1<<63})
	} else {
		// All of the stream goes again, whatever Hello says, so that the client must drop repeats.
		for _, d := range p.deliveries {
			l.Say(&messages.ToClient{Body: &messages.ToClient_Delivery{Delivery: d}})
		}
	}
	l.startView()
	return l
}

func (l *Link) welcome() {
	resume := new(messages.Resume)
	resume.Ticket, resume.Secret = l.Node.server.ticket(l.player.Name, 1)
	for _, n := range l.Node.server.Nodes {
		if n != l.Node && !l.Node.Secretive {
			resume.Udp, resume.Http = append(resume.Udp, n.UDP), append(resume.Http, n.URL)
		}
	}
	l.Say(&messages.ToClient{Body: &messages.ToClient_Welcome{Welcome: &messages.Welcome{
		Character: l.player.Name, Node: l.Node.Name, Resume: resume,
		Budget: &messages.Budget{Remaining: 30, Capacity: 120, RefillPerSecond: 60},
	}}})
}

func (l *Link) startView() {
	p := l.player
	name, _, _ := strings.Cut(p.shard, "/")
	scene := &messages.Scene{Name: name, TickRate: TickRate, Quantum: quantum}
	l.view++
	l.encoder.Reset(l.view, p.Entity, scene)
	l.say(link.SendOptions{Urgent: true, Tag: uint64(l.view)}, &messages.ToClient{Body: &messages.ToClient_View{View: &messages.View{
		Number: l.view, Shard: p.shard, Node: l.Node.Name, Visit: p.visit, Epoch: p.epoch, Entity: p.Entity, Scene: scene,
	}}})
}

// Say queues a message, which goes with the next tick.
func (l *Link) Say(m *messages.ToClient) { l.say(link.SendOptions{}, m) }

func (l *Link) say(options link.SendOptions, m *messages.ToClient) {
	if l.muted {
		return
	}
	if err := l.endpoint.Send(must(proto.Marshal(m)), options); err != nil {
		panic(err)
	}
}

// Redirect asks the client to resume elsewhere.
func (l *Link) Redirect() {
	l.Say(&messages.ToClient{Body: &messages.ToClient_Redirect{Redirect: &messages.Redirect{}}})
}

// End sends Closed, and takes nothing more from the client.
func (l *Link) End(code messages.CloseCode, reason string) {
	l.Say(&messages.ToClient{Body: &messages.ToClient_Closed{Closed: &messages.Closed{Code: code, Reason: reason}}})
	l.over = true
}

// show sends a tick's packets. frame may be nil.
func (l *Link) show(frame *snapshot.Frame) {
	now := time.Now()
	if frame != nil && !l.over && !l.muted {
		room := l.endpoint.Room(now)
		body, note := l.encoder.Encode(nil, frame, room, room)
		if l.endpoint.Confirmed() != uint64(l.view) {
			note = 0
		}
		if packet := l.endpoint.Write(now, nil, body, note); packet != nil {
			l.out.Send(packet)
		}
	}
	for l.endpoint.Due(now) {
		l.out.Send(l.endpoint.Write(now, nil, nil, 0))
	}
}

// Packet is transport.Receiver's.
func (l *Link) Packet(plaintext []byte) {
	l.Node.server.Do(func() {
		l.Packets++
		_ = l.endpoint.Read(time.Now(), plaintext, l) // The network may repeat packets.
	})
}

// Closed is transport.Receiver's.
func (l *Link) Closed() { l.Node.server.Do(func() { l.over = true }) }

// Acked is link.Handler's.
func (l *Link) Acked(note uint32) { l.encoder.Acked(note) }

// Unreliable is link.Handler's.
func (l *Link) Unreliable(body []byte) error {
	p := l.player
	for number, data := range must(snapshot.ReadInputs(body)).All() {
		var speed wrapperspb.DoubleValue
		if !l.over && number > p.newest && proto.Unmarshal(data, &speed) == nil {
			p.newest, p.Inputs, p.waiting = number, p.Inputs+1, append(p.waiting, input{number, speed.GetValue()})
		}
	}
	return nil
}

// Message is link.Handler's.
func (l *Link) Message(data []byte) {
	var m messages.ToServer
	switch err := proto.Unmarshal(data, &m); {
	case err != nil:
		panic(err)
	case l.over:
	case m.GetGoodbye() != nil:
		l.player.LoggedOut, l.over = true, true
	default:
		l.player.take(l.Node.server, m.GetCommand())
	}
}
