package udp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/waystone-engine/waystone/internal/transport/gate"
)

// idleAfterRounds empty ones, a little over a tick, make the socket wait for a datagram instead of
// for the clock.
const idleAfterRounds = 6

// batched is a socket that Go's netpoller does not know. The poller would wake a thread for every
// datagram, which costs more than all the rest of receiving it.
type batched struct {
	addr        netip.AddrPort
	ipv6        bool
	emptyRounds atomic.Int32

	// inUse is read-held around each system call, so that a descriptor is never used after its
	// number has gone to another file.
	inUse    sync.RWMutex
	closed   atomic.Bool
	fd, wake int
}

// fastest moves conn's socket out of the netpoller by closing all but a duplicate of it.
func fastest(conn *net.UDPConn) (Socket, error) {
	defer func() { _ = conn.Close() }()
	s := &batched{addr: boundTo(conn), fd: -1, wake: -1}
	s.ipv6 = s.addr.Addr().Is6()
	s.emptyRounds.Store(idleAfterRounds)
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var openErr error
	if err := errors.Join(raw.Control(func(fd uintptr) { openErr = s.open(fd) }), openErr); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *batched) open(original uintptr) (err error) {
	if s.fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return fmt.Errorf("duplicating the socket: %w", err)
	}
	if s.wake, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return fmt.Errorf("making an eventfd: %w", err)
	}
	if !s.addr.Addr().IsUnspecified() {
		return nil
	}
	level, option := unix.IPPROTO_IP, unix.IP_PKTINFO
	if s.ipv6 {
		level, option = unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO
	}
	if err := unix.SetsockoptInt(s.fd, level, option, 1); err != nil {
		return fmt.Errorf("asking for each datagram's local address: %w", err)
	}
	return nil
}

func (s *batched) Wait() bool {
	if s.emptyRounds.Add(1) <= idleAfterRounds {
		time.Sleep(gate.UntilRound(time.Now()))
		return !s.closed.Load()
	}
	s.emptyRounds.Store(idleAfterRounds)
	s.inUse.RLock()
	defer s.inUse.RUnlock()
	if !s.closed.Load() {
		// After a signal or any other failure, the caller reads nothing and comes back.
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLIN}, {Fd: int32(s.wake), Events: unix.POLLIN}}, -1)
	}
	return !s.closed.Load()
}

func (s *batched) Read(batch []Datagram) int {
	v := vectors.Get().(*vector)
	defer vectors.Put(v)
	for i := range batch {
		v.prepareRead(i, batch[i].Data[:cap(batch[i].Data)])
	}
	n, _ := s.call(unix.SYS_RECVMMSG, v.headers[:len(batch)])
	for i := range n {
		batch[i] = Datagram{Path: v.path(i), Data: batch[i].Data[:v.headers[i].length]}
	}
	if n > 0 {
		s.emptyRounds.Store(0)
	}
	return n
}

func (s *batched) Write(batch []Datagram) (datagrams, bytes int) {
	v := vectors.Get().(*vector)
	defer vectors.Put(v)
	for i := range batch {
		v.prepareWrite(i, &batch[i], s.ipv6)
	}
	for rest := v.headers[:len(batch)]; len(rest) > 0; {
		n, errno := s.call(unix.SYS_SENDMMSG, rest)
		if errno == unix.EAGAIN || errno == unix.EBADF {
			break
		}
		for i := range n {
			bytes += int(rest[i].length)
		}
		datagrams += n
		rest = rest[max(n, 1):] // one unreachable address must not hold up the others
	}
	return datagrams, bytes
}

// call is raw because it never waits. Telling the scheduler would make it wake another thread to
// stand in for one that is busy, not blocked.
func (s *batched) call(trap uintptr, headers []mmsghdr) (int, unix.Errno) {
	s.inUse.RLock()
	defer s.inUse.RUnlock()
	if s.closed.Load() {
		return 0, unix.EBADF
	}
	n, _, errno := unix.RawSyscall6(trap, uintptr(s.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func (s *batched) Addr() netip.AddrPort { return s.addr }

func (s *batched) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	_, _ = unix.Write(s.wake, []byte{7: 1})
	s.inUse.Lock()
	defer s.inUse.Unlock()
	return errors.Join(unix.Close(s.fd), unix.Close(s.wake))
}
