package udp

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

// pktinfo is a control message with the local address of a datagram. IPv4's is the shorter, and
// uses the start of info.
type pktinfo struct {
	unix.Cmsghdr
	info unix.Inet6Pktinfo
}

func (p *pktinfo) ipv4() *unix.Inet4Pktinfo { return (*unix.Inet4Pktinfo)(unsafe.Pointer(&p.info)) }

// sockaddr has room for either family. Both start with the family and the port.
type sockaddr struct{ unix.RawSockaddrInet6 }

func (a *sockaddr) ipv4() *unix.RawSockaddrInet4 { return (*unix.RawSockaddrInet4)(unsafe.Pointer(a)) }

func (a *sockaddr) port() []byte { return (*[2]byte)(unsafe.Pointer(&a.Port))[:] }

// vector is the arguments of one recvmmsg or sendmmsg.
type vector struct {
	headers [batchSize]mmsghdr
	buffers [batchSize]unix.Iovec
	remotes [batchSize]sockaddr
	locals  [batchSize]pktinfo
}

var vectors = sync.Pool{New: func() any {
	v := new(vector)
	for i := range v.headers {
		h := &v.headers[i]
		h.Name, h.Control = (*byte)(unsafe.Pointer(&v.remotes[i])), (*byte)(unsafe.Pointer(&v.locals[i]))
		h.Iov, h.Iovlen = &v.buffers[i], 1
	}
	return v
}}

func (v *vector) prepare(i int, data []byte, remoteSize uint32, localSize int) {
	v.buffers[i].Base = unsafe.SliceData(data)
	v.buffers[i].SetLen(len(data))
	v.headers[i].Namelen = remoteSize
	v.headers[i].SetControllen(localSize)
}

func (v *vector) prepareRead(i int, into []byte) {
	v.prepare(i, into, unix.SizeofSockaddrInet6, int(unsafe.Sizeof(pktinfo{})))
}

func (v *vector) prepareWrite(i int, d *Datagram, ipv6 bool) {
	remote, local, to := &v.remotes[i], &v.locals[i], d.Path.Remote.Addr()
	*remote = sockaddr{}
	binary.BigEndian.PutUint16(remote.port(), d.Path.Remote.Port())
	remoteSize := uint32(unix.SizeofSockaddrInet6)
	if ipv6 || !to.Is4() {
		remote.Family, remote.Addr = unix.AF_INET6, to.As16()
		if zone := to.Zone(); zone != "" {
			scope, _ := strconv.ParseUint(zone, 10, 32) // path wrote it
			remote.Scope_id = uint32(scope)
		}
	} else {
		remote.Family, remote.ipv4().Addr, remoteSize = unix.AF_INET, to.As4(), unix.SizeofSockaddrInet4
	}

	localSize := 0
	if from := d.Path.Local; from.IsValid() {
		*local = pktinfo{}
		if ipv6 {
			local.Level, local.Type, local.info.Addr = unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, from.As16()
			localSize = unix.CmsgLen(unix.SizeofInet6Pktinfo)
		} else {
			local.Level, local.Type, local.ipv4().Spec_dst = unix.IPPROTO_IP, unix.IP_PKTINFO, from.As4()
			localSize = unix.CmsgLen(unix.SizeofInet4Pktinfo)
		}
		local.SetLen(localSize)
	}
	v.prepare(i, d.Data, remoteSize, localSize)
}

// path is that of the datagram that was read into place i.
func (v *vector) path(i int) (p Path) {
	remote, local := &v.remotes[i], &v.locals[i]
	from := netip.AddrFrom4(remote.ipv4().Addr)
	if remote.Family == unix.AF_INET6 {
		from = netip.AddrFrom16(remote.Addr).Unmap()
		if remote.Scope_id != 0 {
			from = from.WithZone(strconv.FormatUint(uint64(remote.Scope_id), 10))
		}
	}
	p.Remote = netip.AddrPortFrom(from, binary.BigEndian.Uint16(remote.port()))
	switch {
	case v.headers[i].Controllen == 0:
	case local.Level == unix.IPPROTO_IP && local.Type == unix.IP_PKTINFO:
		p.Local = netip.AddrFrom4(local.ipv4().Addr)
	case local.Level == unix.IPPROTO_IPV6 && local.Type == unix.IPV6_PKTINFO:
		p.Local = netip.AddrFrom16(local.info.Addr).Unmap()
	}
	return p
}
