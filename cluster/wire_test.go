package cluster

import (
	"encoding/binary"
	"reflect"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

var fullLetter = letter{
	kind: toName, to: "hero/ada", typeName: "waystone.v1.Tell", payload: []byte{0x18, 7}, address: "b@2",
	number: 1 << 63, hops: 2, deliberate: 1, senderAddress: "c@3", senderID: "$4", request: 5, header: []string{"key", ""},
}

func lettersOf(data []byte) (letters []letter, err error) {
	err = readBatch(data, func(_ string, l letter) { letters = append(letters, l) })
	return letters, err
}

func TestLetterSurvivesFieldsOfANewerNode(t *testing.T) {
	head := beginBatch(nil, "a@1")
	data := appendLetter(head, &fullLetter)
	data = protowire.AppendFixed64(protowire.AppendTag(appendText(data, 98, "new"), 99, protowire.Fixed64Type), 1)
	binary.LittleEndian.PutUint32(data[len(head):], uint32(len(data)-len(head)-4))

	got, err := lettersOf(appendLetter(data, &letter{kind: goodbye}))
	if want := []letter{fullLetter, {kind: goodbye}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v (%v)", got, err)
	}
	if _, err := lettersOf(data[:len(data)-1]); err == nil {
		t.Fatal("a batch that was cut short was taken")
	}
}

func FuzzBatch(f *testing.F) {
	f.Add(appendLetter(appendLetter(beginBatch(nil, "a@1"), &fullLetter), &letter{kind: refresh}))
	f.Fuzz(func(t *testing.T, data []byte) {
		letters, _ := lettersOf(data)
		for _, l := range letters {
			_, _ = l.unpack(nil)
			if len(l.payload) == 0 {
				l.payload = nil
			}
			again, err := lettersOf(appendLetter(beginBatch(nil, "a@1"), &l))
			if err != nil || !reflect.DeepEqual(again, []letter{l}) {
				t.Fatalf("%+v came back as %+v (%v)", l, again, err)
			}
		}
	})
}

// FuzzLetter has a running node take a letter that is well formed, but may make no sense.
func FuzzLetter(f *testing.F) {
	for _, message := range []any{&messages.Tell{}, &blip{}, &actor.Watch{}, &actor.Unwatch{}, &actor.Terminated{}, &actor.Touch{}, &actor.Stop{}} {
		for kind := range goodbye + 2 {
			l := letter{kind: kind, to: "hero/ada", number: 1}
			if kind == toID || kind == toSystem {
				l.to = "$2"
			}
			if err := l.pack(nil, message); err != nil {
				f.Fatal(err)
			}
			f.Add(appendLetter(nil, &l)[4:])
		}
	}
	f.Fuzz(func(t *testing.T, fields []byte) {
		inBubble(t, func(t *testing.T, r *rig) {
			a, b := r.join("a"), r.join("b")
			r.put(a, "hero/ada")
			batch := append(binary.LittleEndian.AppendUint32(beginBatch(nil, b.Address()), uint32(len(fields))), fields...)
			if err := b.link.Publish(bus.Message{Subject: a.config.Subjects.Node(a.Address()), Data: batch}); err != nil {
				t.Fatal(err)
			}
			wait(100 * time.Millisecond)
			b.tell("hero/ada", 1)
			wait(100 * time.Millisecond)
			r.wantStream("hero/ada", "b", 1)
			r.wantNoneDoubled()
		})
	})
}
