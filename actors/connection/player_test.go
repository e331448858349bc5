package connection

import (
	"bytes"
	"sync"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
)

// player is the far end of a link, and the path to it.
type player struct {
	stage     *stage
	character string
	server    transport.Receiver

	latency time.Duration // each way
	loss    float64
	silent  bool // it sends nothing

	endpoint link.Endpoint
	decoder  snapshot.Decoder
	inputs   snapshot.InputQueue
	up       []parcel
	commands uint64

	heard []*messages.ToClient
	view  *messages.View
	ticks []uint64 // of its snapshots

	mu      sync.Mutex
	down    []parcel
	packets int
	closed  bool
}

type parcel struct {
	sent  time.Time
	bytes []byte
}

func (p *player) Send(packet []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.packets++
	p.down = append(p.down, parcel{time.Now(), bytes.Clone(packet)})
}

func (p *player) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
}

// wire returns how many packets the node has sent, and whether it has closed the link.
func (p *player) wire() (packets int, closed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.packets, p.closed
}

func (p *player) Acked(note uint32) { p.inputs.Acked(note) }

func (p *player) Unreliable(body []byte) error {
	seen, err := p.decoder.Decode(body)
	p.stage.must(err)
	if seen != nil {
		p.ticks = append(p.ticks, seen.Tick)
	}
	return nil
}

func (p *player) Message(encoded []byte) {
	message := &messages.ToClient{}
	p.stage.must(proto.Unmarshal(encoded, message))
	p.heard = append(p.heard, message)
	if view := message.GetView(); view != nil {
		p.view = view
		p.decoder.Reset(view.Number)
		p.inputs.Reset(view.Number)
	}
}

// arrived takes the packets that have spent their time on the path, and loses some.
func (p *player) arrived(path *[]parcel) (packets [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(*path) > 0 && time.Since((*path)[0].sent) >= p.latency {
		if p.stage.random.Float64() >= p.loss {
			packets = append(packets, (*path)[0].bytes)
		}
		*path = (*path)[1:]
	}
	return packets
}

func (p *player) step(ticks bool) {
	now := time.Now()
	for _, packet := range p.arrived(&p.down) {
		p.stage.must(p.endpoint.Read(now, packet, p))
	}
	if p.silent {
		return
	}
	if ticks && p.view != nil {
		_, err := p.inputs.Push([]byte{1})
		p.stage.must(err)
		p.write(p.inputs.Encode(nil, p.endpoint.Room(now)))
	}
	for p.endpoint.Due(now) {
		p.write(nil, 0)
	}
	for _, packet := range p.arrived(&p.up) {
		p.server.Packet(packet)
	}
}

func (p *player) write(body []byte, note uint32) {
	if packet := p.endpoint.Write(time.Now(), nil, body, note); packet != nil {
		p.up = append(p.up, parcel{time.Now(), packet})
	}
}

func (p *player) say(message *messages.ToServer) {
	encoded, err := proto.Marshal(message)
	p.stage.must(err)
	p.stage.must(p.endpoint.Send(encoded, link.SendOptions{Urgent: message.GetCommand().GetClaim() != nil}))
}

// command numbers a command and sends it.
func (p *player) command(command *messages.Command) {
	p.commands++
	command.Id = p.commands
	p.say(&messages.ToServer{Body: &messages.ToServer_Command{Command: command}})
}

// tell sends the player's connection a message, as its character would.
func (p *player) tell(message any) {
	p.server.(*connection).tell(message)
	synctest.Wait()
}

// move gives the character a new answer to Attach, which it also sends at once.
func (p *player) move(attached *messages.Attached) {
	p.stage.answer(p.server.(*connection).character.name, attached)
	p.tell(attached)
}

// heard returns the bodies of one kind that a player has had.
func heard[T any](p *player, body func(*messages.ToClient) *T) []*T {
	var found []*T
	for _, message := range p.heard {
		if b := body(message); b != nil {
			found = append(found, b)
		}
	}
	return found
}

func (p *player) wantClosed(code messages.CloseCode) {
	p.stage.Helper()
	if got := heard(p, (*messages.ToClient).GetClosed); len(got) != 1 || got[0].Code != code || got[0].Reason == "" {
		p.stage.Errorf("the client heard %v, want one %v with a reason", got, code)
	}
	if _, closed := p.wire(); !closed {
		p.stage.Error("the link is still open")
	}
}

func (p *player) wantDetach(logout bool) {
	p.stage.Helper()
	if got := taken[*messages.Detach](p.stage, p.character); len(got) != 1 || got[0].Logout != logout {
		p.stage.Errorf("the character got %v, want one Detach with logout %v", got, logout)
	}
}
