//go:build !linux

package udp

import "net"

func fastest(conn *net.UDPConn) (Socket, error) { return Portable(conn), nil }
