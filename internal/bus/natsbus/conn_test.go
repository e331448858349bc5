package natsbus_test

import (
	"bytes"
	"crypto/rand"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natstest"
)

// password begins with digits, so that a part of it can pass for a port.
const password = "0hunter2"

type logLines struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logLines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, options natsbus.Options, log *logLines) *natsbus.Conn {
	t.Helper()
	conn, err := natsbus.Dial(options, "test", hclog.New(&hclog.LoggerOptions{Output: log, Level: hclog.Trace}))
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func dialError(options natsbus.Options) error {
	conn, err := natsbus.Dial(options, "test", hclog.NewNullLogger())
	if err == nil {
		conn.Close()
	}
	return err
}

// wantLine checks that an error is one line with some phrases, and without the password.
func wantLine(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hunter") {
		t.Fatalf("got %v, want one line with no password", err)
	}
	t.Log(err)
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %q, want %q in it", err, phrase)
		}
	}
}

func listen(t *testing.T, conn *natsbus.Conn, subject, queue string) chan bus.Message {
	t.Helper()
	got := make(chan bus.Message, 64)
	_, err := conn.Subscribe(subject, queue, func(m bus.Message) { got <- m })
	must(t, err)
	return got
}

func lossesOf(conn *natsbus.Conn) chan struct{} {
	losses := make(chan struct{}, 64)
	conn.OnLoss(func() { losses <- struct{}{} })
	return losses
}

func TestUnreachableNATSIsOneLineWithNoPassword(t *testing.T) {
	one, other := natstest.New(t).Start(), natstest.New(t).Start()
	one.Stop()
	other.Stop()
	err := dialError(natsbus.Options{URL: "nats://ada:" + password + "@" + one.Host() + ", nats://" + password + "@" + other.Host()})
	wantLine(t, err, "cannot connect to NATS at "+one.Host()+","+other.Host(), "--nats")
}

func TestRestartIsReportedAsALossAndSubscriptionsGoOn(t *testing.T) {
	server := natstest.New(t)
	server.Options.Username, server.Options.Password = "ada", password
	log := &logLines{}
	conn := dial(t, natsbus.Options{URL: "nats://ada:" + password + "@" + server.Start().Host()}, log)
	got, losses, bucket := listen(t, conn, "s", ""), lossesOf(conn), members(t, conn)

	server.Stop()
	natstest.Until(t, "both connections notice", func() bool { return strings.Count(log.String(), "lost the connection") == 2 })
	wantLine(t, conn.Publish(bus.Message{Subject: "s", Data: []byte("stale")}), "not connected")
	_, err := bucket.Swap(t.Context(), "a", nil, 0)
	wantLine(t, err, "not connected")

	server.Start()
	natstest.Next(t, losses)
	natstest.Next(t, losses)
	must(t, conn.Publish(bus.Message{Subject: "s", Data: []byte("fresh")}))
	if m := natstest.Next(t, got); string(m.Data) != "fresh" {
		t.Errorf("got %q", m.Data)
	}
	if listed, err := bucket.List(t.Context()); err != nil || len(listed) != 0 {
		t.Errorf("a write that failed came through later: %v (%v)", listed, err)
	}
	if strings.Contains(log.String(), password) {
		t.Errorf("the log has the password: %s", log)
	}
}

func TestSlowSubscriberIsReportedAsALoss(t *testing.T) {
	conn := natstest.New(t).Start().Dial()
	losses := lossesOf(conn)
	_, err := conn.Subscribe("s", "", func(bus.Message) { <-t.Context().Done() })
	must(t, err)
	data := make([]byte, 1<<20)
	for range nats.DefaultSubPendingBytesLimit/len(data) + 2 {
		must(t, conn.Publish(bus.Message{Subject: "s", Data: data}))
		_ = conn.Flush() // It only keeps the server's own queue short.
	}
	natstest.Next(t, losses)
}

func TestMessagesOverMaxPayloadGoInPartsToOneOfAQueueAndToAllOthers(t *testing.T) {
	server := natstest.New(t)
	server.Options.MaxPayload = 4096
	sender := server.Start().Dial()
	one, other, plain := listen(t, server.Dial(), "s", "q"), listen(t, server.Dial(), "s", "q"), listen(t, server.Dial(), "s", "")
	for _, size := range []int{4096, 4097, 8192, 100_000} {
		data := make([]byte, size)
		rand.Read(data)
		must(t, sender.Publish(bus.Message{Subject: "s", Data: data}))
		natstest.Until(t, "one of the queue has it", func() bool { return len(one)+len(other) == 1 })
		taker := one
		if len(other) == 1 {
			taker = other
		}
		if !bytes.Equal((<-taker).Data, data) || !bytes.Equal(natstest.Next(t, plain).Data, data) {
			t.Fatalf("%d bytes came changed", size)
		}
	}
}

func TestOfferThatCannotBeTakenIsALossAndHoldsUpNothing(t *testing.T) {
	conn := natstest.New(t).Start().Dial()
	got, losses := listen(t, conn, "s", ""), lossesOf(conn)
	for _, offer := range [][2]string{{"withdrawn", "5000000"}, {"a.*", "10"}, {"id", "-1"}, {"id", "99999999999"}} {
		must(t, conn.NATS().PublishMsg(&nats.Msg{Subject: "s", Header: nats.Header{"Waystone-Offer": {offer[0]}, "Waystone-Size": {offer[1]}}}))
		natstest.Next(t, losses)
	}
	must(t, conn.Publish(bus.Message{Subject: "s", Data: []byte("next")}))
	if m := natstest.Next(t, got); string(m.Data) != "next" {
		t.Errorf("got %q", m.Data)
	}
}

func TestLargeMessagesThatNobodyTakesAreBounded(t *testing.T) {
	conn, data := natstest.New(t).Start().Dial(), make([]byte, bus.MaxMessage)
	var err error
	natstest.Until(t, "one is refused", func() bool {
		err = conn.Publish(bus.Message{Subject: "nobody", Data: data})
		return err != nil
	})
	wantLine(t, err, "already wait")
}

func TestConnectionThatTheLibraryGivesUpSaysSo(t *testing.T) {
	server := natstest.New(t).Start()
	conn := server.Dial()
	// The server does not tell its clients of a lower limit, and its answer to a breach is final.
	lower := server.Options.Clone()
	lower.MaxPayload = 1024
	must(t, server.NATS().ReloadOptions(lower))
	must(t, conn.Publish(bus.Message{Subject: "s", Data: make([]byte, 2048)}))
	wantLine(t, natstest.Next(t, conn.Broken()), "for good", "Maximum Payload")
}
