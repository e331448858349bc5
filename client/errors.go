package client

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

var (
	// ErrUnknown ends a call that may or may not have run: its actor crashed, or the login ended
	// first. In the second case the error also wraps the one that Client.Err returns.
	ErrUnknown = errors.New("the command's outcome is unknown")
	// ErrBusy ends a call that was not sent, because too many others have no result yet.
	ErrBusy = errors.New("too many commands wait for a result")
	// ErrClosed is Client.Err after Client.Close.
	ErrClosed = errors.New("the client is closed")
	// ErrUnreachable is wrapped by Connect's error if no URL answers, and by Client.Err after a
	// minute without a working link.
	ErrUnreachable = errors.New("the server is unreachable")
)

// Refusal is the error of a command that had no effect.
type Refusal struct {
	Code   RefusalCode
	Reason string
	// RetryAfter is when trying again can succeed. It is 0 if waiting does not help.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("command refused (%s): %s", r.Code, r.Reason)
	if r.RetryAfter > 0 {
		text += fmt.Sprintf(": try again in %s", r.RetryAfter)
	}
	return text
}

// RefusalCode says who refused a command. A newer server may send other codes than these.
type RefusalCode int

// The reasons for which a command is refused.
const (
	// RefusedByGame means that the game's handler returned an error, whose text is the reason.
	RefusedByGame = RefusalCode(messages.RefusalCode_REFUSAL_CODE_GAME)
	// RefusedRate means that the client sends commands too fast.
	RefusedRate = RefusalCode(messages.RefusalCode_REFUSAL_CODE_RATE)
	// RefusedRewindBudget means that the connection's rewind budget cannot pay for the claim.
	RefusedRewindBudget = RefusalCode(messages.RefusalCode_REFUSAL_CODE_REWIND_BUDGET)
	// RefusedClaimTime means that the claim is from the future, too old, or before the last one.
	RefusedClaimTime = RefusalCode(messages.RefusalCode_REFUSAL_CODE_CLAIM_TIME)
	// RefusedInvalid means that no handler takes the command, or that it is malformed or too large.
	RefusedInvalid = RefusalCode(messages.RefusalCode_REFUSAL_CODE_INVALID)
	// RefusedMoved means that the command was meant for a shard or view that the player has left.
	RefusedMoved = RefusalCode(messages.RefusalCode_REFUSAL_CODE_MOVED)
	// RefusedFailed means that the handler panicked.
	RefusedFailed = RefusalCode(messages.RefusalCode_REFUSAL_CODE_FAILED)
)

func (c RefusalCode) String() string {
	return spoken(messages.RefusalCode(c).String(), "REFUSAL_CODE_")
}

// CloseError says why the server ended a login.
type CloseError struct {
	Code   CloseCode
	Reason string
}

func (e *CloseError) Error() string {
	return fmt.Sprintf("connection closed (%s): %s", e.Code, e.Reason)
}

// CloseCode says why a login ended. A newer server may send other codes than these.
type CloseCode int

// The reasons for which a login ends.
const (
	// ClosedDisplaced means that the character logged in somewhere else.
	ClosedDisplaced = CloseCode(messages.CloseCode_CLOSE_CODE_DISPLACED)
	// ClosedKicked means that the game or an operator removed the player.
	ClosedKicked = CloseCode(messages.CloseCode_CLOSE_CODE_KICKED)
	// ClosedShutdown means that the last node stopped.
	ClosedShutdown = CloseCode(messages.CloseCode_CLOSE_CODE_SHUTDOWN)
	// ClosedRefused means that the game, or a limit, refused the login.
	ClosedRefused = CloseCode(messages.CloseCode_CLOSE_CODE_REFUSED)
	// ClosedExpired means that the login ended before the client could resume it.
	ClosedExpired = CloseCode(messages.CloseCode_CLOSE_CODE_EXPIRED)
	// ClosedTooSlow means that the client, or its callbacks, did not keep up with its events.
	ClosedTooSlow = CloseCode(messages.CloseCode_CLOSE_CODE_TOO_SLOW)
	// ClosedProtocol means that one end broke the protocol.
	ClosedProtocol = CloseCode(messages.CloseCode_CLOSE_CODE_PROTOCOL)
)

func (c CloseCode) String() string {
	return spoken(messages.CloseCode(c).String(), "CLOSE_CODE_")
}

func spoken(enum, prefix string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(enum, prefix)), "_", " ")
}

// LoginError is a node's refusal to log the player in.
type LoginError struct {
	URL string
	// Status is the HTTP status.
	Status int
	// Code is the node's short name for the cause. It is empty if the answer was not a node's.
	Code   string
	Reason string
}

func (e *LoginError) Error() string {
	return fmt.Sprintf("login at %s refused (HTTP %d): %s", e.URL, e.Status, e.Reason)
}
