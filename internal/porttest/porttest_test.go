package porttest

import (
	"net"
	"testing"
)

func TestAPortIsReservedThoughNothingListensOnIt(t *testing.T) {
	port := Port(t)
	tried.Add(-1) // As if another process began its search at the same place.
	if again := Port(t); again == port {
		t.Errorf("port %d was given twice", port)
	}
	if !isFree(loopback(port)) {
		t.Errorf("port %d cannot be listened on", port)
	}
}

func TestAPortInUseIsPassedOver(t *testing.T) {
	port := Port(t)
	socket, err := net.ListenPacket("udp", loopback(port))
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	if isFree(loopback(port)) {
		t.Errorf("port %d passes for free", port)
	}
}
