package simnet

import (
	"errors"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// arrivals sends 200 numbered datagrams of two bytes, and returns those that arrive within a second.
func arrivals(t *testing.T, faults Faults, prepare func(*Network, *Conn)) (numbers []byte) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		n := New(1)
		n.SetFaults(faults)
		listener, listenErr := n.Listen("10.0.0.1:1")
		client, err := n.Dial("10.0.0.1:1")
		if err := errors.Join(listenErr, err); err != nil {
			t.Fatal(err)
		}
		if prepare != nil {
			prepare(n, client)
		}
		for i := range 200 {
			_, _ = client.Write([]byte{byte(i), 0})
		}
		time.AfterFunc(time.Second, func() { _ = listener.Close() })
		for buffer := make([]byte, 2); ; numbers = append(numbers, buffer[0]) {
			if _, err := listener.Read(buffer); errors.Is(err, net.ErrClosed) {
				return
			}
		}
	})
	return numbers
}

func TestEachFaultHasItsEffect(t *testing.T) {
	for name, c := range map[string]struct {
		faults      Faults
		prepare     func(*Network, *Conn)
		least, most int
		reordered   bool
	}{
		"none":   {least: 200, most: 200},
		"loss":   {faults: Faults{Loss: 0.2}, least: 140, most: 180},
		"repeat": {faults: Faults{Repeat: 0.2}, least: 220, most: 260},
		"delay":  {faults: Faults{Delay: 2 * time.Second}},
		"jitter": {faults: Faults{Jitter: time.Millisecond}, least: 200, most: 200, reordered: true},
		"mtu":    {faults: Faults{MTU: 1}},
		"cut":    {prepare: func(_ *Network, c *Conn) { c.SetCut(true) }},
		"tap":    {prepare: func(n *Network, _ *Conn) { n.Tap(func(d Datagram) bool { return d.Data[0] < 50 }) }, least: 50, most: 50},
	} {
		if got := arrivals(t, c.faults, c.prepare); len(got) < c.least || len(got) > c.most || slices.IsSorted(got) == c.reordered {
			t.Errorf("%s: %d arrived: %v", name, len(got), got)
		}
	}
}

func TestASeedRepeatsItsFaults(t *testing.T) {
	faults := Faults{Loss: 0.3, Repeat: 0.3}
	if !slices.Equal(arrivals(t, faults, nil), arrivals(t, faults, nil)) {
		t.Error("two runs differ")
	}
}
