package script

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lengths in bytes of the names that appear in subjects.
const (
	MaxDeclaredName = 32
	maxInstance     = 64
)

// CheckToken says why a name cannot be part of a subject.
func CheckToken(what, name string, longest int) error {
	unfit := func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	}
	if name == "" || len(name) > longest || strings.ContainsFunc(name, unfit) {
		return fmt.Errorf("%s %.80q is not a valid name: use 1 to %d ASCII letters, digits, - and _", what, name, longest)
	}
	return nil
}

// CheckName says why a text cannot name an actor, a group or a timer. Such a name is never in a subject.
func CheckName(what, name string) error {
	if name == "" || len(name) > MaxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the name of the %s must be 1 to %d bytes of text with no control characters", what, MaxName)
	}
	return nil
}

// Reason is an error's text in a form that any message or database takes: valid, short and not empty.
func Reason(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), MaxReason)], "")
	if text = strings.ReplaceAll(text, "\x00", ""); text == "" {
		return "refused"
	}
	return text
}

// Split divides an actor's name into its kind and the rest.
func Split(address string) (kind, name string) {
	kind, name, _ = strings.Cut(address, "/")
	return kind, name
}
