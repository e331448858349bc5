package udp

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

func host(n int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{172, 16, byte(n >> 8), byte(n)}), 1)
}

func TestALinkIsAcceptedOnlyOnceItsKeysAreProved(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.network.SetFaults(simnet.Faults{Loss: 0.5, Repeat: 0.5})
		c := tt.Must(w.dial(w.Ticket("ada")))
		w.network.SetFaults(simnet.Faults{})
		if synctest.Wait(); len(w.Accepted) > 0 {
			t.Fatal("the greeting alone made a link")
		}
		c.prove(t, w.Node)
		if c.player.Ticket.Character != "ada" || c.player.Hello.GetLink() != 3 {
			t.Errorf("accepted %q with %v", c.player.Ticket.Character, c.player.Hello)
		}
		time.Sleep(2 * handshakeLife)
		c.wantPlay(t)
		w.wantDropped(gate.HandshakeTimeout, 0)
	})
}

func TestAReplayedGreetingChangesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		first := w.sentTo(nodeAddress)[0]
		w.inject(c.socket.Addr(), first)
		if answers := w.sentTo(c.socket.Addr()); len(answers) != 2 || !bytes.Equal(answers[0], answers[1]) {
			t.Errorf("a repeat got %x", answers)
		}
		for n := range 2 * maxPerCharacter {
			w.inject(host(n), first)
		}
		if answer := w.sentTo(host(0))[0]; len(answer) > len(first) || bytes.Equal(answer, w.sentTo(c.socket.Addr())[0]) {
			t.Errorf("another address got %x, want a short answer with other keys", answer)
		}
		if len(w.Accepted) > 0 {
			t.Error("a replay made a link")
		}
		c.wantPlay(t)
		w.join("ada").wantPlay(t)

		time.Sleep(handshakeLife)
		w.wantDropped(gate.HandshakeTimeout, maxPerGreeting-1)
	})
}

func TestAReusedTicketNeverRepeatsAKey(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ticket, secret := w.Ticket("ada")
		ciphertexts := map[string]bool{}
		for use := range 3 {
			if use == 2 {
				w.server.Close()
				w.start()
			}
			c := tt.Must(w.dial(ticket, secret))
			c.prove(t, w.Node)
			c.player.Send([]byte("first"))
			up, down := w.sentTo(nodeAddress), w.sentTo(c.socket.Addr())
			for _, d := range [][]byte{up[len(up)-1], down[len(down)-1]} {
				ciphertexts[string(d[wire.HeaderSize:][:len("first")])] = true
			}
		}
		if len(ciphertexts) != 6 {
			t.Errorf("one text under counter 0 gave %d ciphertexts, want 6", len(ciphertexts))
		}
	})
}

func TestARecordedSessionIsUselessAfterARestart(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		w.server.Close()
		tt.Next(t, c.player.Lost)
		w.start()
		for _, d := range w.sentTo(nodeAddress) {
			w.inject(c.socket.Addr(), d)
		}
		w.wantDropped(gate.UnknownLink, 1)
		if answers := w.sentTo(c.socket.Addr()); bytes.Equal(answers[0][:33], answers[1][:33]) || len(w.Accepted) > 0 {
			t.Error("the replay got the same ephemeral key, or made a link")
		}
	})
}

func TestABadGreetingIsCountedAndUnanswered(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ticket, secret := w.Ticket("ada")
		damaged := bytes.Clone(ticket)
		damaged[len(damaged)-1]++
		for reason, datagram := range map[gate.Reason][]byte{
			gate.Malformed:        w.greeting("ada")[:wire.MinGreeting-1],
			gate.Forged:           greeting(ticket, [32]byte{}),
			gate.TicketMalformed:  greeting(ticket[:3], secret),
			gate.TicketForged:     greeting(damaged, secret),
			gate.TicketUnknownKey: greeting(tt.NewNode(t).Ticket("ada")),
			gate.TicketExpired:    greeting(w.Keys.Issue(keys.Ticket{Character: "ada", Expires: time.Now().Add(-time.Second)})),
		} {
			w.inject(elsewhere, datagram)
			w.wantDropped(reason, 1)
		}
		if answers := w.sentTo(elsewhere); len(answers) > 0 {
			t.Errorf("answered with %x", answers)
		}
		if _, err := w.dial(damaged, secret); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("dialling gave %v, want the context's error", err)
		}
	})
}

func TestAnotherVersionGetsASmallClearAnswer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		future := w.greeting("ada")
		future[5]++
		w.inject(elsewhere, future)
		if answers := w.sentTo(elsewhere); len(answers) != 1 || !bytes.Equal(answers[0], wire.VersionNotice(future)) {
			t.Errorf("answered with %x", answers)
		}
		w.wantDropped(gate.Version, 1)

		w.network.Tap(func(d simnet.Datagram) bool {
			notice := wire.VersionNotice(d.Data)
			notice[2] = 9
			w.network.Inject(simnet.Datagram{From: d.To, To: d.From, Data: notice})
			return false
		})
		_, err := w.dial(w.Ticket("ada"))
		if other, ok := errors.AsType[*dial.VersionError](err); !ok || other.Server != 9 {
			t.Errorf("dialling a newer node gave %v", err)
		}
	})
}

func TestARefusalReachesTheClient(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Refusal.Store(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, Reason: "draining"})
		_, err := w.dial(w.Ticket("ada"))
		if refused, ok := errors.AsType[*dial.RefusedError](err); !ok || refused.Closed.GetReason() != "draining" {
			t.Errorf("got %v", err)
		}

		w.Refusal.Store(nil)
		w.TurnAway.Store(true)
		c := tt.Must(w.dial(w.Ticket("ada")))
		c.say("first")
		c.say("second")
		w.wantDropped(gate.Refused, 2)
		w.wantDropped(gate.UnknownLink, 1)
	})
}

func TestAThousandPlayersCanShareAnAddressButAFloodCannot(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for n := range 1000 {
			from := netip.AddrPortFrom(elsewhere.Addr(), uint16(1000+n))
			w.network.Inject(simnet.Datagram{From: from, To: nodeAddress, Data: w.greeting(strconv.Itoa(n))})
		}
		if synctest.Wait(); len(w.server.peers) != 1000 {
			t.Errorf("%d were answered", len(w.server.peers))
		}
		junk := greeting(nil, [32]byte{})
		for range 3000 {
			w.inject(elsewhere, junk)
		}
		w.wantDropped(gate.HandshakeRate, 2000)
		w.join("ada").wantPlay(t)
	})
}

func TestOneCharacterCannotOccupyTheNode(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for n := range maxPerCharacter + 5 {
			w.inject(host(n), w.greeting("ada"))
		}
		w.wantDropped(gate.HandshakeRate, 5)
		time.Sleep(handshakeLife)
		w.wantDropped(gate.HandshakeTimeout, maxPerCharacter)
		if len(w.server.peers) > 0 {
			t.Errorf("%d handshakes outlived their time", len(w.server.peers))
		}
		w.join("ada").wantPlay(t)
	})
}

func TestTheOldestHandshakeMakesRoom(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		g, now := newGreeter(w.server), time.Now()
		for n := range maxHandshakes + 10 {
			g.recent.add(handshake{key: handshakeKey{path: Path{Remote: host(n)}}, character: strconv.Itoa(n), expires: now.Add(handshakeLife)}, nil)
		}
		g.expire(now)
		if len(g.recent.answers) != maxHandshakes || len(g.recent.perCharacter) != maxHandshakes || g.recent.oldest().character != "10" {
			t.Errorf("%d are kept, from %s on", len(g.recent.answers), g.recent.oldest().character)
		}
	})
}

// stuck holds the goroutine that answers greetings.
type stuck struct {
	*tt.Node
	release chan struct{}
}

func (s stuck) Admit(ticket keys.Ticket) *messages.Closed {
	if ticket.Character == "slow" {
		<-s.release
	}
	return nil
}

func TestABacklogOfGreetingsIsBoundedAndDelaysNoPacket(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		acceptor := stuck{w.Node, make(chan struct{})}
		defer close(acceptor.release)
		w.server.config.Acceptor = acceptor
		c, slow := w.join("ada"), w.greeting("slow")
		for n := range 1 + maxGreetings + 7 {
			w.inject(host(n), slow)
		}
		w.wantDropped(gate.HandshakeBacklog, 7)
		c.wantPlay(t)
	})
}
