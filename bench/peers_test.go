package bench

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/bench/arena"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

// clump is how many inputs go back to back: a millisecond's worth, as with Waystone's bots.
const clump = arena.Players * arena.TickRate / 1000

// peerLoad is the bots of a server that is not Waystone.
type peerLoad struct{ updates, bytes atomic.Int64 }

func (l *peerLoad) count(size int) {
	l.updates.Add(1)
	l.bytes.Add(int64(size))
}

// measure has each bot send an input a tick, and turn about once a second.
func (l *peerLoad) measure(b *testing.B, server *proctest.Process, send func(bot int, heading float32)) cost {
	ctx, stop := context.WithCancel(b.Context())
	var pacing sync.WaitGroup
	defer pacing.Wait()
	defer stop()
	pacing.Go(func() {
		start, order, headings := time.Now(), rand.Perm(arena.Players), make([]float32, arena.Players)
		for k := 0; ctx.Err() == nil; k++ {
			if k%clump == 0 {
				time.Sleep(time.Duration(k)*time.Second/(arena.TickRate*arena.Players) - time.Since(start))
			}
			bot := order[k%arena.Players]
			if k < arena.Players || rand.IntN(arena.TickRate) == 0 {
				headings[bot] = rand.Float32() * 2 * math.Pi
			}
			send(bot, headings[bot])
		}
	})
	r := rates(func() float64 { return cpu(b, server) }, func() float64 { return float64(l.updates.Load()) }, func() float64 { return float64(l.bytes.Load()) })
	return cost{micros: 1e6 * r[0] / r[1], updates: r[1] / arena.Players, bytes: r[2] / arena.Players}
}

func floor(b *testing.B) cost {
	program, address := filepath.Join(b.TempDir(), "floor"), porttest.Address(b, "127.0.0.1")
	check(b, proctest.New(b, "go build", "go", "build", "-buildvcs=false", "-o", program, "./floor").Launch().Wait())
	server := proctest.New(b, "floor", program, address).Launch()
	server.AwaitLog("listening", 1)

	var load peerLoad
	senders := make([]func(float32), arena.Players)
	for bot := range senders {
		conn, err := net.Dial("udp4", address)
		check(b, err)
		b.Cleanup(func() { conn.Close() })
		up, down := arena.Keys(bot)
		sent, body, out := uint64(0), make([]byte, arena.UpBody), make([]byte, arena.UpSize)
		senders[bot] = func(heading float32) {
			sent++
			binary.LittleEndian.PutUint32(body, math.Float32bits(heading))
			_, _ = conn.Write(arena.Seal(out, up, bot, sent, body))
		}
		go func() {
			for in := make([]byte, 1500); ; {
				size, err := conn.Read(in)
				if err != nil {
					return
				}
				if _, err := arena.Open(down, in[:size]); err == nil {
					load.count(size)
				}
			}
		}()
	}
	return load.measure(b, server, func(bot int, heading float32) { senders[bot](heading) })
}

// The first byte of a Colyseus message.
const joinRoom, roomData, statePatch = 10, 13, 15

func colyseus(b *testing.B) cost {
	address := porttest.Address(b, "127.0.0.1")
	server := proctest.New(b, "colyseus", "node", "colyseus/server.mjs", strings.TrimPrefix(address, "127.0.0.1:"))
	server.Env = []string{"NODE_ENV=production"}
	server.Launch().AwaitLog("listening", 1)

	var load peerLoad
	conns := make([]*websocket.Conn, arena.Players)
	for bot := range conns {
		conns[bot] = joinColyseus(b, address)
		go func() {
			for in := make([]byte, 16<<10); ; {
				_, message, err := conns[bot].Reader(context.Background())
				if err != nil {
					return
				}
				if size, _ := io.ReadFull(message, in); in[0]&31 == statePatch {
					load.count(size)
				}
			}
		}()
	}
	// room.send("move", {dir}) in MessagePack. The last 8 bytes are the heading.
	move := append([]byte{roomData}, "\xa4move\x81\xa3dir\xcb00000000"...)
	return load.measure(b, server, func(bot int, heading float32) {
		binary.BigEndian.PutUint64(move[len(move)-8:], math.Float64bits(float64(heading)))
		_ = conns[bot].Write(context.Background(), websocket.MessageBinary, move)
	})
}

func joinColyseus(b *testing.B, address string) *websocket.Conn {
	response, err := http.Post("http://"+address+"/matchmake/joinOrCreate/arena", "application/json", strings.NewReader("{}"))
	check(b, err)
	defer response.Body.Close()
	var seat struct{ SessionID, RoomID, ProcessID string }
	check(b, json.NewDecoder(response.Body).Decode(&seat))
	conn, _, err := websocket.Dial(b.Context(), fmt.Sprintf("ws://%s/%s/%s?sessionId=%s", address, seat.ProcessID, seat.RoomID, seat.SessionID), nil) //nolint:bodyclose // Dial closes it.
	check(b, err)
	b.Cleanup(func() { _ = conn.CloseNow() })
	if _, answer, err := conn.Read(b.Context()); err != nil || answer[0] != joinRoom {
		b.Fatalf("the room refused a bot: %q, %v", answer, err)
	}
	check(b, conn.Write(b.Context(), websocket.MessageBinary, []byte{joinRoom}))
	return conn
}
