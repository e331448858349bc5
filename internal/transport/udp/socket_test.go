package udp

import (
	"bytes"
	"net"
	"net/netip"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

func listenPortable(address string) (Socket, error) {
	conn, err := bind(address)
	return Portable(conn), err
}

func onEachSocket(t *testing.T, test func(t *testing.T, listen func(string) (Socket, error))) {
	t.Helper()
	t.Run("fastest", func(t *testing.T) { test(t, Listen) })
	t.Run("portable", func(t *testing.T) { test(t, listenPortable) })
}

func serve(t *testing.T, socket Socket) (*tt.Node, *Server) {
	t.Helper()
	node := tt.NewNode(t)
	server := Serve(socket, Config{Keys: node.Keys, Acceptor: node, Stats: node.Stats})
	t.Cleanup(server.Close)
	return node, server
}

func dialLoopback(host string, port uint16) net.Conn {
	return tt.Must(net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(host), port))))
}

func joinLoopback(t *testing.T, node *tt.Node, host string, port uint16) *client {
	t.Helper()
	ticket, secret := node.Ticket("ada")
	c := tt.Must(connect(t, dialLoopback(host, port), ticket, secret))
	c.prove(t, node)
	return c
}

func needIPv6(t *testing.T) {
	t.Helper()
	conn, err := bind("[::1]:0")
	if err != nil {
		t.Skipf("no IPv6 loopback here: %v", err)
	}
	_ = conn.Close()
}

func TestRealSocketsCarryBothFamilies(t *testing.T) {
	onEachSocket(t, func(t *testing.T, listen func(string) (Socket, error)) {
		for _, c := range []struct{ bind, dial string }{
			{"127.0.0.1:0", "127.0.0.1"}, {"0.0.0.0:0", "127.0.0.1"}, {":0", "127.0.0.1"}, {"[::1]:0", "::1"}, {":0", "::1"},
		} {
			t.Run(c.dial+" to "+c.bind, func(t *testing.T) {
				if c.dial == "::1" {
					needIPv6(t)
				}
				node, server := serve(t, tt.Must(listen(c.bind)))
				joinLoopback(t, node, c.dial, server.Addr().Port()).wantPlay(t)
			})
		}
	})
}

func TestAWildcardAnswersFromTheAddressThatWasDialled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the Linux socket chooses its source address")
	}
	for _, wildcard := range []string{"0.0.0.0:0", ":0"} {
		node, server := serve(t, tt.Must(Listen(wildcard)))
		joinLoopback(t, node, "127.0.0.2", server.Addr().Port()).wantPlay(t)
	}
}

func TestABurstLargerThanABatchArrivesWhole(t *testing.T) {
	onEachSocket(t, func(t *testing.T, listen func(string) (Socket, error)) {
		node, server := serve(t, tt.Must(listen("127.0.0.1:0")))
		c := joinLoopback(t, node, "127.0.0.1", server.Addr().Port())
		packets := [][]byte{bytes.Repeat([]byte("x"), link.MaxPacket)}
		for n := range batchSize + 10 {
			packets = append(packets, []byte(strconv.Itoa(n)))
		}
		for _, packet := range packets {
			_ = c.Send(packet)
		}
		for _, packet := range packets {
			if got := tt.Next(t, c.player.Packets); !bytes.Equal(got, packet) {
				t.Fatalf("the node got %q, want %q", got, packet)
			}
		}
		server.Cork()
		missing := map[string]bool{}
		for _, packet := range packets {
			c.player.Send(packet)
			missing[string(packet)] = true
		}
		server.Uncork()
		for range packets {
			delete(missing, string(tt.Next(t, c.packets)))
		}
		if len(missing) > 0 {
			t.Errorf("the client lacks %v", missing)
		}
	})
}

func TestEmptyAndOversizedDatagramsAreCounted(t *testing.T) {
	onEachSocket(t, func(t *testing.T, listen func(string) (Socket, error)) {
		node, server := serve(t, tt.Must(listen("127.0.0.1:0")))
		stray := dialLoopback("127.0.0.1", server.Addr().Port())
		defer func() { _ = stray.Close() }()
		for _, size := range []int{0, wire.MaxDatagram + 1, 9000} {
			tt.Must(stray.Write(bytes.Repeat([]byte{0x80}, size)))
		}
		joinLoopback(t, node, "127.0.0.1", server.Addr().Port()).wantPlay(t)
		if got := node.Dropped(gate.Malformed); got != 3 {
			t.Errorf("%d were counted, want 3", got)
		}
	})
}

func TestOneBadAddressDoesNotHoldUpABatch(t *testing.T) {
	onEachSocket(t, func(t *testing.T, listen func(string) (Socket, error)) {
		socket := tt.Must(listen("127.0.0.1:0"))
		defer func() { _ = socket.Close() }()
		good := Datagram{Path: Path{Remote: socket.Addr()}, Data: []byte("abc")}
		portZero := Datagram{Path: Path{Remote: netip.MustParseAddrPort("127.0.0.1:0")}, Data: []byte("x")}
		if datagrams, size := socket.Write([]Datagram{good, portZero, good}); datagrams != 2 || size != 6 {
			t.Errorf("sent %d datagrams of %d bytes, want 2 of 6", datagrams, size)
		}
	})
}

func TestAPortInUseIsOneLineAndCloseFreesIt(t *testing.T) {
	onEachSocket(t, func(t *testing.T, listen func(string) (Socket, error)) {
		address := porttest.Address(t, "127.0.0.1")
		_, server := serve(t, tt.Must(listen(address)))
		if _, err := Listen(address); err == nil || !strings.Contains(err.Error(), address+": address already in use") || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v", err)
		}
		server.Close()
		serve(t, tt.Must(listen(address)))
	})
}

// BenchmarkBatch sends a batch to itself and reads it back, and reports the cost of a datagram.
func BenchmarkBatch(b *testing.B) {
	socket := tt.Must(Listen("127.0.0.1:0"))
	defer func() { _ = socket.Close() }()
	out, in, datagram := sender{socket: socket, gate: gate.New(nil)}, newReadBatch(), make([]byte, 100)
	b.ReportAllocs()
	for b.Loop() {
		out.cork()
		for range batchSize {
			out.send(Path{Remote: socket.Addr()}, datagram)
		}
		out.uncork()
		for read := socket.Read(in); read < batchSize && socket.Wait(); {
			read += socket.Read(in)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchSize), "ns/datagram")
}
