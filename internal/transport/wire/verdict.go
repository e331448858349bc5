package wire

import (
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// The first byte of a node's verdict on a handshake.
const (
	verdictAccepted = 0
	verdictRefused  = 1 // a Closed follows
	verdictVersion  = 2 // over WebSocket only; the node's version follows
)

// refusal encodes closed in at most limit bytes, by shortening its reason.
func refusal(closed *messages.Closed, limit int) []byte {
	const framing = 1 + 11 + 4 // the verdict, the longest code field, the reason's tag and length
	reason := closed.GetReason()
	reason = strings.ToValidUTF8(reason[:min(len(reason), limit-framing)], "")
	short := &messages.Closed{Code: closed.GetCode(), Reason: reason}
	verdict, _ := proto.MarshalOptions{}.MarshalAppend([]byte{verdictRefused}, short) // fails only on bad UTF-8
	return verdict
}

// Answer is what a node said to a client's first message. With neither field set, it accepted.
type Answer struct {
	Refused *messages.Closed
	// OtherVersion is the protocol that the node speaks instead.
	OtherVersion int
}

func parseRefusal(verdict []byte) (Answer, error) {
	closed := &messages.Closed{}
	if len(verdict) == 0 || verdict[0] != verdictRefused || proto.Unmarshal(verdict[1:], closed) != nil {
		return Answer{}, ErrMalformed
	}
	return Answer{Refused: closed}, nil
}

func parseHello(data []byte) (*messages.Hello, error) {
	hello := &messages.Hello{}
	if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, hello) != nil {
		return nil, ErrMalformed
	}
	return hello, nil
}
