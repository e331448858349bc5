package keys

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads the text of a key file. Its errors never quote the text, which is secret.
func parse(data []byte) ([]key, error) {
	if len(data) > maxFile {
		return nil, fmt.Errorf("it is over %d bytes: name a file that holds the output of `waystone keygen`", maxFile)
	}
	var all []key
	for i, line := range lines(data) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimFunc(line, isPadding); line == "" {
			continue
		}
		secret, ok := decodeSecret(line)
		if !ok {
			return nil, fmt.Errorf("line %d (%d characters) is not a key: put one key on each line, as the %d hex digits that `waystone keygen` prints",
				i+1, utf8.RuneCountInString(line), 2*keySize)
		}
		k, err := newKey(secret)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(other key) bool { return other.id == k.id }) {
			all = append(all, k)
		}
		if len(all) > maxKeys {
			return nil, fmt.Errorf("it has more than %d keys: remove those that no node seals with", maxKeys)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it has no key: add the line that `waystone keygen` prints")
	}
	return all, nil
}

func lines(data []byte) []string {
	// Keys are ASCII, so dropping zero bytes is enough for UTF-16 that has no byte order mark.
	text := strings.ReplaceAll(Text(data), "\x00", "")
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// Text decodes a file of secrets as an editor or a shell may have saved it: UTF-8 or, after a byte
// order mark, UTF-16, which is what `>` writes in Windows PowerShell. Other bytes pass unchanged.
func Text(data []byte) string {
	text, _, err := transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return string(data)
	}
	return string(text)
}

// isPadding is true for what surrounds a key after a paste or a concatenation of files: spaces,
// quotes, zero-width characters, byte order marks and control characters.
func isPadding(r rune) bool {
	return unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Cc, unicode.Quotation_Mark)
}

// decodeSecret also takes base64, which is how most secret managers generate random bytes.
func decodeSecret(line string) ([]byte, bool) {
	if secret, err := hex.DecodeString(line); err == nil || strings.Trim(line, "0123456789abcdefABCDEF") == "" {
		// Hex that was cut short must not pass for base64.
		return secret, err == nil && len(secret) == keySize
	}
	secret, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimSuffix(line, "=")))
	return secret, err == nil && len(secret) == keySize
}
