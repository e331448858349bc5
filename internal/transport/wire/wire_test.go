package wire

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/messages"
)

// golden's bytes were made by a second implementation of Noise, so they check the library too.
type golden struct {
	Handshake struct {
		Ticket, Secret string
		Hello          *messages.Hello
		Refused        *messages.Closed
		OtherVersion   int `json:"other_version"`
	}
	UDP struct {
		answers
		ClientEphemeral string `json:"client_ephemeral"`
		NodeEphemeral   string `json:"node_ephemeral"`
		LinkID          uint32 `json:"link_id"`
		Greeting        string
		Datagrams       []struct {
			From, Kind, Plaintext, Hex string
			Counter                    uint64
		}
	}
	WebSocket struct {
		answers
		Opening string
	}
}

type answers struct {
	Accepted, Refused string
	OtherVersion      string `json:"other_version"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unhex(text string) []byte { return must(hex.DecodeString(text)) }

func loadGolden(t testing.TB) *golden {
	t.Helper()
	g := &golden{}
	if err := json.Unmarshal(must(os.ReadFile("../../../testdata/golden/link.json")), g); err != nil {
		t.Fatal(err)
	}
	return g
}

func (g *golden) secret() [32]byte { return [32]byte(unhex(g.Handshake.Secret)) }

// greet plays the golden handshake up to the node's verdict.
func (g *golden) greet() (*Greeter, []byte, *Greeting) {
	client, greeting, err := Greet(unhex(g.Handshake.Ticket), g.secret(), g.Handshake.Hello, bytes.NewReader(unhex(g.UDP.ClientEphemeral)))
	node := must(ParseGreeting(must(greeting, err)))
	must(node.Open(g.secret(), bytes.NewReader(unhex(g.UDP.NodeEphemeral))))
	return client, greeting, node
}

func (g *golden) sessions() (client, node *Session) {
	greeter, greeting, opened := g.greet()
	answer, node, err := opened.Accept(g.UDP.LinkID)
	_, client, err = greeter.Read(greeting, must(answer, err))
	return must(client, err), node
}

func wantHex(t *testing.T, what string, got []byte, want string) {
	t.Helper()
	if hex.EncodeToString(got) != want {
		t.Errorf("%s is %x, want %s", what, got, want)
	}
}

// check has parse read each of the three golden answers.
func (g *golden) check(t *testing.T, a answers, parse func([]byte) (Answer, error)) {
	t.Helper()
	for text, want := range map[string]Answer{a.Accepted: {}, a.Refused: {Refused: g.Handshake.Refused}, a.OtherVersion: {OtherVersion: g.Handshake.OtherVersion}} {
		if got, err := parse(unhex(text)); err != nil || got.OtherVersion != want.OtherVersion || !proto.Equal(got.Refused, want.Refused) {
			t.Errorf("%s is %+v, %v, want %+v", text, got, err, want)
		}
	}
}

func TestGoldenUDPHandshake(t *testing.T) {
	g := loadGolden(t)
	_, greeting, node := g.greet()
	wantHex(t, "the greeting", greeting, g.UDP.Greeting)
	accepted, _, _ := node.Accept(g.UDP.LinkID)
	wantHex(t, "the acceptance", accepted, g.UDP.Accepted)
	_, _, node = g.greet()
	wantHex(t, "the refusal", must(node.Refuse(g.Handshake.Refused)), g.UDP.Refused)
	g.check(t, g.UDP.answers, func(datagram []byte) (Answer, error) {
		client, _, _ := g.greet()
		answer, _, err := client.Read(greeting, datagram)
		return answer, err
	})
}

func TestGoldenDatagrams(t *testing.T) {
	g := loadGolden(t)
	client, node := g.sessions()
	for _, d := range g.UDP.Datagrams {
		from, to := client, node
		if d.From == "node" {
			from, to = node, client
		}
		from.sent.Store(d.Counter)
		datagram := from.Seal(new(Buffer), map[string]Kind{"data": Data, "probe": Probe}[d.Kind], unhex(d.Plaintext))
		wantHex(t, "the datagram", datagram, d.Hex)
		plaintext, _, _ := to.Open(datagram)
		wantHex(t, "its plaintext", plaintext, d.Plaintext)
	}
}

func TestGoldenWebSocketHandshake(t *testing.T) {
	g := loadGolden(t)
	opening := Opening{Ticket: unhex(g.Handshake.Ticket), Secret: g.secret(), Hello: g.Handshake.Hello}
	wantHex(t, "the opening", must(opening.Marshal()), g.WebSocket.Opening)
	wantHex(t, "the parsed opening", must(must(ParseOpening(unhex(g.WebSocket.Opening))).Marshal()), g.WebSocket.Opening)
	g.check(t, g.WebSocket.answers, func(message []byte) (Answer, error) {
		answer, err := ParseAnswer(message)
		wantHex(t, "the answer", answer.Marshal(), hex.EncodeToString(message))
		return answer, err
	})
}

func TestEveryByteOfAGreetingAndADatagramIsAuthenticated(t *testing.T) {
	g := loadGolden(t)
	for i := range len(g.UDP.Greeting) / 2 {
		damaged := unhex(g.UDP.Greeting)
		damaged[i] ^= 1
		if greeting, err := ParseGreeting(damaged); err == nil {
			if _, err := greeting.Open(g.secret(), rand.Reader); err == nil {
				t.Errorf("byte %d of a greeting can be changed", i)
			}
		}
	}
	_, node := g.sessions()
	genuine := g.UDP.Datagrams[0].Hex
	for i := range 4 * len(genuine) {
		damaged := unhex(genuine)
		damaged[i/8] ^= 1 << (i % 8)
		if _, _, err := node.Open(damaged); err == nil {
			t.Errorf("bit %d of a datagram can be changed", i)
		}
	}
	if _, _, err := node.Open(unhex(genuine)); err != nil {
		t.Errorf("after the forgeries, the real datagram fails: %v", err)
	}
}

func TestForgedAnswersDoNotSpoilAHandshake(t *testing.T) {
	g := loadGolden(t)
	client, greeting, _ := g.greet()
	lowOrder, otherEcho := unhex(g.UDP.Accepted), unhex(g.UDP.OtherVersion)
	clear(lowOrder[1 : 1+keySize])
	otherEcho[5]++
	for _, forged := range [][]byte{lowOrder, otherEcho, append(unhex(g.UDP.Accepted), 0), {}} {
		if _, _, err := client.Read(greeting, forged); err == nil {
			t.Errorf("%x was taken as an answer", forged)
		}
	}
	if _, session, err := client.Read(greeting, unhex(g.UDP.Accepted)); session == nil {
		t.Errorf("the real answer failed: %v", err)
	}
}

func TestARefusalIsNeverLongerThanAGreeting(t *testing.T) {
	client, greeting, node := loadGolden(t).greet()
	refusal := must(node.Refuse(&messages.Closed{Code: -1, Reason: "x" + strings.Repeat("語", 1000)}))
	answer, _, err := client.Read(greeting, refusal)
	if len(refusal) > MinGreeting || !strings.HasPrefix(answer.Refused.GetReason(), "x語語") {
		t.Errorf("%d bytes say %v, %v", len(refusal), answer.Refused, err)
	}
}

func TestEachDatagramOpensOnceWithinTheWindow(t *testing.T) {
	g := loadGolden(t)
	seeded.Check(t, func(t *rapid.T) {
		client, node := g.sessions()
		seen, newest := map[int]bool{}, -1
		for _, jump := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(-70, 70), rapid.Just(30_000)), 1, 100).Draw(t, "jumps") {
			counter := max(0, newest+jump)
			client.sent.Store(uint64(counter))
			_, isNewest, err := node.Open(client.Seal(new(Buffer), Data, []byte("x")))
			replayed := seen[counter] || newest-counter >= replayWindow
			if errors.Is(err, ErrReplayed) != replayed || (err == nil) == replayed || isNewest != (counter > newest) {
				t.Fatalf("counter %d after %d: newest %v, %v", counter, newest, isNewest, err)
			}
			seen[counter], newest = true, max(newest, counter)
		}
	})
}

func sealAndOpen(t testing.TB) func() {
	t.Helper()
	client, node := loadGolden(t).sessions()
	buffer, packet := new(Buffer), make([]byte, 78)
	return func() {
		if _, _, err := node.Open(client.Seal(buffer, Data, packet)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSealingAndOpeningAllocateNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(100, sealAndOpen(t)); allocations > 0 {
		t.Errorf("%v allocations a datagram", allocations)
	}
}

func BenchmarkSealAndOpen(b *testing.B) {
	for step := sealAndOpen(b); b.Loop(); {
		step()
	}
}

func FuzzParsers(f *testing.F) {
	g := loadGolden(f)
	for _, seed := range []string{g.UDP.Greeting, g.UDP.Refused, g.UDP.OtherVersion, g.UDP.Datagrams[0].Hex, g.WebSocket.Opening, g.WebSocket.Refused} {
		f.Add(unhex(seed))
	}
	client, genuine, _ := g.greet()
	_, node := g.sessions()
	f.Fuzz(func(t *testing.T, data []byte) {
		if greeting, err := ParseGreeting(data); err == nil {
			if _, err := greeting.Open(g.secret(), rand.Reader); err == nil && !bytes.Equal(data, genuine) {
				t.Error("a forged greeting opened")
			}
		} else if errors.Is(err, ErrVersion) && len(VersionNotice(data)) > len(data) {
			t.Error("the notice is longer than the greeting")
		}
		if opening, err := ParseOpening(data); err == nil && opening.Hello == nil {
			t.Error("an opening has no hello")
		}
		_, _ = ParseAnswer(data)
		_, _, _ = client.Read(genuine, data)
		_, _, _ = node.Open(bytes.Clone(data))
	})
}
