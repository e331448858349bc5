package login

import (
	"context"
	"errors"

	"github.com/waystone-engine/waystone/internal/keys"
)

// identify returns a ticket with the character and the account that a request proves.
func (h *Handler) identify(ctx context.Context, req request) (keys.Ticket, *refusal) {
	name := req.Character
	switch {
	case req.Guest != nil && !h.config.Options.Guests:
		return keys.Ticket{}, guestsOff.because("this server takes no guests: log in with a token, or start it with --guests")
	case req.Guest != nil:
		name = *req.Guest
	case h.verifier == nil && h.config.Authenticate == nil:
		return keys.Ticket{}, tokensOff.because("this server checks no tokens: log in as a guest, or start it with --jwks-url or --jwt-secret-file")
	}
	name, err := normaliseName(name)
	if err != nil {
		return keys.Ticket{}, badName.because(err.Error())
	}
	if req.Guest != nil {
		return keys.Ticket{Character: name}, nil
	}

	account, refused := h.authenticate(ctx, req.Token)
	if refused != nil {
		return keys.Ticket{}, refused
	}
	id, err := characterID(account, name)
	if err != nil {
		return keys.Ticket{}, badAccount.because(err.Error())
	}
	return keys.Ticket{Character: id, Account: account}, nil
}

func (h *Handler) authenticate(ctx context.Context, token string) (string, *refusal) {
	if h.verifier != nil {
		return h.verifier.account(ctx, token)
	}
	account, err := h.hooks.call(ctx, "Authenticate", token, func(ctx context.Context) (string, error) {
		return h.config.Authenticate(ctx, token)
	})
	if err == nil && account == "" {
		err = errors.New("the account is empty")
	}
	if err == nil {
		return account, nil
	}
	if refused := h.hookFailure(err, token); refused != nil {
		return "", refused
	}
	h.config.Logger.Debug("the game did not accept a token", "error", without(token, err.Error()))
	return "", badToken.because("the token was not accepted: get a new one")
}

func (h *Handler) admit(ctx context.Context, ticket keys.Ticket) *refusal {
	if h.config.Admit == nil {
		return nil
	}
	_, err := h.hooks.call(ctx, "Admit", "", func(ctx context.Context) (string, error) {
		return "", h.config.Admit(ctx, ticket.Account, ticket.Character)
	})
	if err == nil {
		return nil
	}
	if refused := h.hookFailure(err, ""); refused != nil {
		return refused
	}
	return refusedByGame.because(shorten(err.Error()))
}

// hookFailure is failure, with a warning for the operator unless the player merely hung up.
func (h *Handler) hookFailure(err error, token string) *refusal {
	refused := failure(err)
	if refused != nil && refused.cause == undecided && !errors.Is(err, context.Canceled) {
		h.outages.Do(func() {
			h.config.Logger.Warn("a login hook could not decide, so players are asked to try again", "error", without(token, err.Error()))
		})
	}
	return refused
}
