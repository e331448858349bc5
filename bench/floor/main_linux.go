// Command floor is the least that an encrypted UDP arena can cost: no framework, one goroutine, and a
// socket outside Go's netpoller that is drained in batches four times a tick.
//
// Usage: floor ADDRESS
package main

import (
	"crypto/cipher"
	"encoding/binary"
	"log"
	"math"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/waystone-engine/waystone/bench/arena"
)

const batch, drainsPerTick = 64, 4

type client struct {
	up, down cipher.AEAD
	address  unix.RawSockaddrInet4
	sent     uint64
}

type mmsghdr struct {
	unix.Msghdr
	length uint32
}

type server struct {
	socket  int
	clients [arena.Players]client
	rooms   [arena.Players / arena.RoomSize]arena.Room

	reads    [batch]mmsghdr
	incoming [batch][1500]byte
	senders  [batch]unix.RawSockaddrInet4
	writes   [arena.RoomSize]mmsghdr
	outgoing [arena.RoomSize][arena.DownSize]byte
	body     [arena.DownBody]byte
}

func main() {
	s := newServer(netip.MustParseAddrPort(os.Args[1]))
	log.Print("listening")
	drains := 0
	for range time.Tick(time.Second / arena.TickRate / drainsPerTick) {
		for full := true; full; {
			full = s.read() == batch
		}
		if drains++; drains%drainsPerTick == 0 {
			s.tick()
		}
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func newServer(address netip.AddrPort) *server {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(err)
	must(unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<20))
	must(unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_SNDBUF, 4<<20))
	must(unix.Bind(socket, &unix.SockaddrInet4{Port: int(address.Port()), Addr: address.Addr().As4()}))
	s := &server{socket: socket}
	for i := range s.clients {
		s.clients[i].up, s.clients[i].down = arena.Keys(i)
	}
	for i := range s.reads {
		s.reads[i] = headerFor(s.incoming[i][:])
		s.reads[i].Name = (*byte)(unsafe.Pointer(&s.senders[i]))
	}
	for i := range s.writes {
		s.writes[i] = headerFor(s.outgoing[i][:])
	}
	return s
}

func headerFor(buffer []byte) mmsghdr {
	vector := &unix.Iovec{Base: &buffer[0]}
	vector.SetLen(len(buffer))
	return mmsghdr{Msghdr: unix.Msghdr{Iov: vector, Iovlen: 1, Namelen: unix.SizeofSockaddrInet4}}
}

func (s *server) call(trap uintptr, headers []mmsghdr, flags uintptr) int {
	n, _, errno := unix.Syscall6(trap, uintptr(s.socket), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), flags, 0, 0)
	if errno == unix.EAGAIN || errno == unix.EINTR {
		return 0
	}
	if errno != 0 {
		must(errno)
	}
	return int(n)
}

func (s *server) read() int {
	n := s.call(unix.SYS_RECVMMSG, s.reads[:], unix.MSG_DONTWAIT)
	for i := range n {
		datagram := s.incoming[i][:s.reads[i].length]
		if len(datagram) != arena.UpSize || binary.LittleEndian.Uint32(datagram) >= arena.Players {
			continue
		}
		player := binary.LittleEndian.Uint32(datagram)
		if body, err := arena.Open(s.clients[player].up, datagram); err == nil {
			s.clients[player].address = s.senders[i]
			s.rooms[player/arena.RoomSize][player%arena.RoomSize].Heading = math.Float32frombits(binary.LittleEndian.Uint32(body))
		}
	}
	return n
}

func (s *server) tick() {
	for room := range s.rooms {
		s.rooms[room].Step(&s.body)
		n := 0
		for player := room * arena.RoomSize; player < (room+1)*arena.RoomSize; player++ {
			if c := &s.clients[player]; c.address.Family != 0 {
				c.sent++
				arena.Seal(s.outgoing[n][:], c.down, player, c.sent, s.body[:])
				s.writes[n].Name = (*byte)(unsafe.Pointer(&c.address))
				n++
			}
		}
		for rest := s.writes[:n]; len(rest) > 0; {
			rest = rest[s.call(unix.SYS_SENDMMSG, rest, 0):]
		}
	}
}
