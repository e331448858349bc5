package link

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/waystone-engine/waystone/ack"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

type golden struct {
	Version            int
	Packets, Malformed []struct {
		Name            string
		Hex, Unreliable hexBytes
		Seq             *ack.Seq
		Ack             *struct {
			ack.Header
			Delay uint8
		}
		Chunk struct {
			Offset uint32
			Data   hexBytes
		}
	}
	Reassembly []struct {
		Name     string
		Hex      hexBytes
		Messages []hexBytes
		Ack      ack.Header
	}
}

func loadGolden(t testing.TB) (g golden) {
	t.Helper()
	data, err := os.ReadFile("../../testdata/golden/link.json")
	if err := errors.Join(err, json.Unmarshal(data, &g)); err != nil {
		t.Fatal(err)
	}
	if g.Version != ProtocolVersion || len(g.Packets) == 0 || len(g.Malformed) == 0 || len(g.Reassembly) == 0 {
		t.Fatalf("the golden file is incomplete, or for protocol %d", g.Version)
	}
	return g
}

func TestGoldenPacketsEncodeAndDecode(t *testing.T) {
	for _, g := range loadGolden(t).Packets {
		p := packet{bare: g.Seq == nil, hasAck: g.Ack != nil, offset: g.Chunk.Offset, chunk: g.Chunk.Data, unreliable: g.Unreliable}
		if g.Seq != nil {
			p.seq = *g.Seq
		}
		if g.Ack != nil {
			p.ack, p.delay = g.Ack.Header, g.Ack.Delay
		}
		if got := p.append(nil); !bytes.Equal(got, g.Hex) {
			t.Errorf("%s: encoded as %x, want %x", g.Name, got, g.Hex)
		}
		if got, ok := parsePacket(g.Hex); !ok || !bytes.Equal(got.append(nil), g.Hex) || !bytes.Equal(got.unreliable, g.Unreliable) {
			t.Errorf("%s: decoded as %+v, want %+v", g.Name, got, p)
		}
	}
}

func TestGoldenMalformedPacketsDoNotParse(t *testing.T) {
	for _, g := range loadGolden(t).Malformed {
		if p, ok := parsePacket(g.Hex); ok {
			t.Errorf("%s: decoded as %+v", g.Name, p)
		}
	}
}

func TestGoldenChunksReassemble(t *testing.T) {
	var e end
	for _, g := range loadGolden(t).Reassembly {
		e.messages = nil
		if err := e.read(start, g.Hex); err != nil {
			t.Fatalf("%s: %v", g.Name, err)
		}
		reply, _ := parsePacket(e.Write(start, nil, nil, 0))
		if reply.ack != g.Ack || !slices.EqualFunc(e.messages, g.Messages, func(a []byte, b hexBytes) bool { return bytes.Equal(a, b) }) {
			t.Errorf("%s: got %x and %+v, want %x and %+v", g.Name, e.messages, reply.ack, g.Messages, g.Ack)
		}
	}
}
