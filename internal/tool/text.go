package tool

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"
)

// plain makes text from the cluster safe for a terminal. What is not printable, such as an escape
// code or a change of direction, is spelt out.
func plain(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// plainJSON is plain for JSON, whose meaning it keeps.
func plainJSON(data []byte) string {
	return escape(string(data), func(r rune) (escaped string) {
		if r == '\n' {
			return "\n" // Within a string it is escaped already.
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

func escape(text string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(spell(r))
		}
	}
	return safe.String()
}

// linef formats one line of an answer.
func linef(format string, args ...any) string { return plain(fmt.Sprintf(format, args...)) + "\n" }

// cut shortens text to a number of characters.
func cut(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:max(0, most-1)]) + "…"
	}
	return text
}

// table lines up a row for each item under a header, whose columns are divided by commas. With no
// items it is the text none.
func table[T any](header, none string, items []T, row func(T) []any) string {
	if len(items) == 0 {
		return none + "\n"
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if header != "" {
		fmt.Fprintln(columns, strings.ReplaceAll(header, ",", "\t"))
	}
	for _, item := range items {
		var cells []string
		for _, value := range row(item) {
			cells = append(cells, cut(plain(fmt.Sprint(value)), maxCell))
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A Builder never fails.
	return text.String()
}

func ms(value float64) string { return fmt.Sprintf("%.1fms", value) }

func perSecond(bytes float64) string {
	if bytes >= 1e6 {
		return fmt.Sprintf("%.1fMB/s", bytes/1e6)
	}
	return fmt.Sprintf("%.0fkB/s", bytes/1e3)
}

func sum(counts map[string]int64) (total int64) {
	for _, count := range counts {
		total += count
	}
	return total
}
