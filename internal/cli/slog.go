package cli

import (
	"context"
	"log/slog"
	"slices"

	"github.com/hashicorp/go-hclog"
)

// Slog returns a slog.Logger that writes to logger, for libraries that want one.
func Slog(logger hclog.Logger) *slog.Logger {
	return slog.New(slogHandler{logger: logger})
}

// slogHandler flattens groups into dotted keys, as hclog has none.
type slogHandler struct {
	logger hclog.Logger
	prefix string
	pairs  []any
}

func (h slogHandler) Enabled(_ context.Context, level slog.Level) bool {
	return levelOf(level) >= h.logger.GetLevel()
}

func (h slogHandler) Handle(_ context.Context, record slog.Record) error {
	pairs := slices.Clip(h.pairs)
	for attr := range record.Attrs {
		pairs = appendPairs(pairs, h.prefix, attr)
	}
	h.logger.Log(levelOf(record.Level), record.Message, pairs...)
	return nil
}

func (h slogHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.pairs = appendPairs(slices.Clip(h.pairs), h.prefix, attrs...)
	return h
}

func (h slogHandler) WithGroup(name string) slog.Handler {
	h.prefix = within(h.prefix, name)
	return h
}

func appendPairs(pairs []any, prefix string, attrs ...slog.Attr) []any {
	for _, attr := range attrs {
		if value := attr.Value.Resolve(); value.Kind() == slog.KindGroup {
			pairs = appendPairs(pairs, within(prefix, attr.Key), value.Group()...)
		} else if attr.Key != "" {
			pairs = append(pairs, prefix+attr.Key, value.Any())
		}
	}
	return pairs
}

func within(prefix, group string) string {
	if group == "" {
		return prefix
	}
	return prefix + group + "."
}

func levelOf(level slog.Level) hclog.Level {
	switch {
	case level >= slog.LevelError:
		return hclog.Error
	case level >= slog.LevelWarn:
		return hclog.Warn
	case level >= slog.LevelInfo:
		return hclog.Info
	case level >= slog.LevelDebug:
		return hclog.Debug
	default:
		return hclog.Trace
	}
}
