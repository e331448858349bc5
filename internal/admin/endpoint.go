package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"
)

// handle adds an endpoint for any node, or for the one with a name. The micro package runs one handler
// at a time, so the work and its answer leave that handler: a slow request holds up no other.
func handle[Q, A any](s *Service, r Request[Q, A], node string, work func(context.Context, Q) (A, error)) error {
	slots := make(chan struct{}, maxWorking)
	take := func(request micro.Request) {
		reply, data := request.Reply(), request.Data()
		if !s.mayReplyTo(reply) {
			return
		}
		refuse := func(why string) {
			s.answer(string(r), reply, nil, errorf(http.StatusServiceUnavailable, "node %q is %s: try again", s.config.Name, why))
		}
		select {
		case slots <- struct{}{}:
		default:
			refuse("busy")
			return
		}
		if !s.start(func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(s.life, workTimeout)
			defer cancel()
			var answer A
			body, err := decode[Q](data)
			if err == nil {
				answer, err = work(ctx, body)
			}
			s.answer(string(r), reply, answer, err)
		}) {
			<-slots
			refuse("stopping")
		}
	}
	name := string(r)
	if node != "" {
		name = "node_" + name
	}
	return s.micro.AddEndpoint(name, micro.HandlerFunc(take), micro.WithEndpointSubject(r.subject(s.config.Cluster, node)))
}

// mayReplyTo keeps a requester from having the node publish, with the node's permissions, to the
// cluster's own subjects or to those of NATS.
func (s *Service) mayReplyTo(subject string) bool {
	return subject != "" && subject[0] != '$' && !strings.HasPrefix(subject, string(s.config.Cluster)+".")
}

// decode refuses a field that it does not know, which is likely a misspelt one.
func decode[Q any](data []byte) (body Q, err error) {
	switch data = bytes.TrimSpace(data); {
	case len(data) == 0:
		return body, nil
	case len(data) > maxRequest:
		return body, errorf(http.StatusBadRequest, "the request has %d bytes: the limit is %d", len(data), maxRequest)
	case !utf8.Valid(data): // The decoder would turn two different keys into one.
		return body, errorf(http.StatusBadRequest, "the request is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&body); err == nil && decoder.InputOffset() < int64(len(data)) {
		err = errors.New("more follows the object")
	}
	if err != nil {
		return body, errorf(http.StatusBadRequest, "the request is not the JSON object that docs/admin.md describes: %v", err)
	}
	return body, nil
}

func (s *Service) answer(request, reply string, answer any, err error) {
	message, code := &nats.Msg{Subject: reply}, http.StatusOK
	if err == nil {
		message.Data, err = json.Marshal(answer)
	}
	if limit := s.config.NATS.MaxPayload(); int64(len(message.Data)) > limit {
		err = errorf(http.StatusInternalServerError, "the answer has %d bytes, and NATS takes %d: raise its max_payload", len(message.Data), limit)
	}
	if err != nil {
		// What is not a known refusal is the failure of something that the node waited for.
		failure := Error{http.StatusServiceUnavailable, headerText(err.Error())}
		if known, ok := errors.AsType[*Error](err); ok {
			failure.Code = known.Code
		}
		code = failure.Code
		message.Header = nats.Header{micro.ErrorHeader: {failure.Message}, micro.ErrorCodeHeader: {strconv.Itoa(code)}}
		message.Data, _ = json.Marshal(failure) // A number and a string always encode.
	}
	s.config.Stats.AdminRequests.WithLabelValues(request, strconv.Itoa(code)).Inc()
	_ = s.config.NATS.PublishMsg(message) // The requester times out, as after any loss.
}

// headerText makes an error's text short, and one line.
func headerText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), maxError)])
}
