package login

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normaliseName returns a name in NFC, so that it is the same name from every keyboard, or says why
// it is not one. No name holds ':', which keeps guests apart from the characters of accounts.
func normaliseName(name string) (string, error) {
	name = norm.NFC.String(name)
	if n := utf8.RuneCountInString(name); n == 0 || n > maxNameRunes {
		return "", fmt.Errorf("the name has %d characters: use 1 to %d", n, maxNameRunes)
	}
	for _, r := range name {
		if !isNameRune(r) {
			return "", fmt.Errorf("the name %q holds %U: use letters, digits, spaces and _-.'", name, r)
		}
	}
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case strings.Trim(name, " ") != name || strings.Contains(name, "  "):
		return "", fmt.Errorf("the name %q has a stray space: put single spaces only between words", name)
	case unicode.IsMark(first):
		return "", fmt.Errorf("the name %q starts with the mark %U: put a letter before it", name, first)
	case !strings.ContainsFunc(name, isLetterOrDigit):
		return "", fmt.Errorf("the name %q has no letter or digit: add one", name)
	}
	return name, nil
}

func isNameRune(r rune) bool {
	// A few letters and marks draw nothing, and would let one name pass for another.
	if unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return false
	}
	return isLetterOrDigit(r) || unicode.IsMark(r) || strings.ContainsRune("_-.' ", r)
}

func isLetterOrDigit(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// characterID returns the id of an account's character. Escaping leaves no ':' in the account, so
// no two pairs share an id.
func characterID(account, name string) (string, error) {
	if !utf8.ValidString(account) || strings.ContainsFunc(account, unicode.IsControl) {
		return "", errors.New("the account's id is not text: have it issued as UTF-8 with no control characters")
	}
	id := url.QueryEscape(account) + ":" + name
	if len(id) > maxCharacterID {
		return "", fmt.Errorf("the account and the name make an id of %d bytes: shorten either, to fit %d", len(id), maxCharacterID)
	}
	return id, nil
}
