package udp

import (
	"bytes"
	"crypto/rand"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// withheld returns the datagram for a packet that the network loses.
func (w *world) withheld(c *client, text string) []byte {
	c.socket.SetCut(true)
	defer c.socket.SetCut(false)
	c.say(text)
	sent := w.sentTo(nodeAddress)
	return sent[len(sent)-1]
}

func TestPlayFollowsAClientToANewAddress(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		for range 3 {
			c.socket.Move()
			c.say("moved")
			tt.Next(t, c.player.Packets)
			synctest.Wait()
			c.wantPlay(t)
		}
	})
}

func TestOnlyAnAuthenticNewestPacketDrawsAnythingToANewAddress(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		late, forged := w.withheld(c, "late!"), bytes.Clone(w.withheld(c, "forged"))
		forged[len(forged)-1]++
		c.wantPlay(t)
		replayed := w.sentTo(nodeAddress)[4]
		forged[5] += 10

		for _, d := range [][]byte{late, forged, replayed} {
			w.inject(elsewhere, d)
		}
		if got := tt.Next(t, c.player.Packets); string(got) != "late!" {
			t.Errorf("took %q", got)
		}
		c.wantPlay(t)
		if sent := w.sentTo(elsewhere); len(sent) > 0 {
			t.Errorf("the other address got %x", sent)
		}
		w.wantDropped(gate.Forged, 1)
		w.wantDropped(gate.Replayed, 1)
	})
}

func TestAPlayerCannotTurnSnapshotsOnAForgedAddress(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		own := host(1)
		ticket, secret := w.Ticket("mallory")
		greeter, first, err := wire.Greet(ticket, secret, &messages.Hello{}, rand.Reader)
		w.inject(elsewhere, tt.Must(first, err))
		w.inject(own, first)
		_, session, err := greeter.Read(first, w.sentTo(own)[0])
		tt.Must(session, err)

		var player *tt.Player
		for i, text := range []string{"input", "x", "1234", "a longer input"} {
			before := len(slices.Concat(w.sentTo(elsewhere)...))
			datagram := session.Seal(new(wire.Buffer), wire.Data, []byte(text))
			w.inject(elsewhere, datagram)
			w.inject(elsewhere, session.Seal(new(wire.Buffer), wire.Probe, make([]byte, tokenSize)))
			if i == 0 {
				player = tt.Next(t, w.Accepted)
			}
			player.Send(make([]byte, link.MaxPacket))
			if got := len(slices.Concat(w.sentTo(elsewhere)...)) - before; got > len(datagram) {
				t.Errorf("%d forged bytes drew %d", len(datagram), got)
			}
		}
	})
}

func TestAFloodLosesOnlyItsOwnPackets(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		flooder, other := w.join("mallory"), w.join("ada")
		time.Sleep(time.Second)
		for range 2000 {
			flooder.say("flood")
		}
		other.wantPlay(t)
		if taken := len(flooder.player.Packets); taken != 512 {
			t.Errorf("%d packets of the flood were taken", taken)
		}
		w.wantDropped(gate.PacketRate, 2000-512)
	})
}

func TestAClosedLinkIsForgotten(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		w.server.Cork()
		c.player.Send([]byte("goodbye"))
		c.player.Close()
		c.player.Send([]byte("too late"))
		w.server.Uncork()
		c.say("anyone?")
		w.wantDropped(gate.UnknownLink, 1)
		w.server.Close()
		select {
		case <-c.player.Lost:
			t.Error("the link's owner was told of its own Close")
		default:
		}
		if len(c.packets) != 1 {
			t.Errorf("%d packets arrived, want only the one before Close", len(c.packets))
		}
	})
}

func TestCorkHoldsSendsUntilAnyUncork(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		sendAndWant := func(send, want int) {
			t.Helper()
			for range send {
				c.player.Send([]byte("x"))
			}
			if synctest.Wait(); len(c.packets) != want {
				t.Errorf("%d packets have arrived, want %d", len(c.packets), want)
			}
		}
		sendAndWant(0, 0)
		w.server.Cork()
		w.server.Cork()
		sendAndWant(3, 0)
		w.server.Uncork()
		sendAndWant(1, 3)
		sendAndWant(batchSize, 3+batchSize)
		w.server.Uncork()
		sendAndWant(1, 5+batchSize)
	})
}

func TestBytesAndRoundsAreCounted(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.join("ada")
		c.wantPlay(t)
		w.inject(elsewhere, nil)
		c.player.Send(make([]byte, link.MaxPacket+1))
		in, out := len(slices.Concat(w.sentTo(nodeAddress)...)), len(slices.Concat(w.sentTo(c.socket.Addr())...))
		if tt.Count(w.Stats.BytesIn) != in || tt.Count(w.Stats.BytesOut) != out || w.Rounds.Load() != 4 {
			t.Errorf("counted %d in, %d out and %d rounds, want %d, %d and 4", tt.Count(w.Stats.BytesIn), tt.Count(w.Stats.BytesOut), w.Rounds.Load(), in, out)
		}
		w.wantDropped(gate.Malformed, 1)
		w.wantDropped(gate.SendFailed, 1)
	})
}

// side drives a link.Endpoint over a transport.
type side struct {
	link.Endpoint
	message []byte
}

func (*side) Acked(uint32)             {}
func (*side) Unreliable([]byte) error  { return nil }
func (s *side) Message(message []byte) { s.message = bytes.Clone(message) }

func (s *side) step(packets chan []byte, send func([]byte)) {
	for range len(packets) {
		_ = s.Read(time.Now(), <-packets, s)
	}
	for s.Due(time.Now()) {
		send(s.Write(time.Now(), nil, nil, 0))
	}
}

func TestALargeMessageCrossesAPathWithASmallMTU(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const ipv6AndUDP = 48
		narrow := simnet.Faults{MTU: 1280 - ipv6AndUDP}
		w.network.SetFaults(narrow)
		c := w.join("ada")
		narrow.Loss, narrow.Repeat, narrow.Delay, narrow.Jitter = 0.2, 0.05, 30*time.Millisecond, 10*time.Millisecond
		w.network.SetFaults(narrow)

		var node, player side
		spawn := make([]byte, 40_000)
		_, _ = rand.Read(spawn)
		if err := node.Send(spawn, link.SendOptions{}); err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); !bytes.Equal(player.message, spawn); time.Sleep(10 * time.Millisecond) {
			if time.Since(began) > 5*time.Second {
				t.Fatalf("%d bytes are still queued", node.Queued())
			}
			node.step(c.player.Packets, c.player.Send)
			player.step(c.packets, func(packet []byte) { _ = c.Send(packet) })
		}
	})
}
