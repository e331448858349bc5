// Package porttest reserves ports for the servers of tests.
//
// Port 0 will not do for a server that starts later, or that restarts: meanwhile the system may give
// its port to a client, or to the tests of another package. These ports lie below the range that the
// system gives out, and each is reserved against other processes by listening on its twin.
package porttest

import (
	"context"
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
)

// A port's twin is portCount above it. Linux gives out ports from 32768, and the others from 49152.
const firstPort, portCount = 10000, 10000

var (
	offset = rand.Int64N(portCount)
	tried  atomic.Int64
)

// Port returns one that is free on loopback for TCP and UDP, and is the test's until it ends.
func Port(tb testing.TB) int {
	tb.Helper()
	for range portCount {
		if port := firstPort + int((offset+tried.Add(1))%portCount); reserve(tb, port) {
			return port
		}
	}
	tb.Fatal("no port is free")
	return 0
}

// Address is a host with a Port.
func Address(tb testing.TB, host string) string {
	tb.Helper()
	return net.JoinHostPort(host, strconv.Itoa(Port(tb)))
}

func reserve(tb testing.TB, port int) bool {
	twin, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback(port+portCount))
	if err != nil {
		return false
	}
	if !isFree(loopback(port)) {
		_ = twin.Close()
		return false
	}
	tb.Cleanup(func() { _ = twin.Close() })
	return true
}

func isFree(address string) bool {
	var config net.ListenConfig
	stream, err := config.Listen(context.Background(), "tcp", address)
	if err != nil {
		return false
	}
	defer stream.Close()
	datagrams, err := config.ListenPacket(context.Background(), "udp", address)
	return err == nil && datagrams.Close() == nil
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
