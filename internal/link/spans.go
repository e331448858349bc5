package link

import "slices"

// span is the stream's bytes from start up to, but not including, end.
type span struct{ start, end uint64 }

func (s span) len() int { return int(s.end - s.start) }

// spans is a set of stream positions: sorted spans that neither touch nor overlap.
type spans []span

func (set *spans) add(s span) {
	all := *set
	first := 0
	for first < len(all) && all[first].end < s.start {
		first++
	}
	last := first
	for ; last < len(all) && all[last].start <= s.end; last++ {
		s = span{min(s.start, all[last].start), max(s.end, all[last].end)}
	}
	*set = slices.Replace(all, first, last, s)
}

func (set *spans) remove(s span) {
	all := *set
	for i := 0; i < len(all) && all[i].start < s.end; i++ {
		switch held := all[i]; {
		case held.end <= s.start:
		case held.start < s.start && held.end > s.end:
			all[i].end = s.start
			all = slices.Insert(all, i+1, span{s.end, held.end})
		case held.start < s.start:
			all[i].end = s.start
		case held.end > s.end:
			all[i].start = s.end
		default:
			all = slices.Delete(all, i, i+1)
			i--
		}
	}
	*set = trimmed(all, keptEntries)
}

// advance moves position over the span that it touches, if any, and takes that span out.
func (set *spans) advance(position uint64) uint64 {
	if all := *set; len(all) > 0 && all[0].start <= position {
		position = max(position, all[0].end)
		*set = trimmed(slices.Delete(all, 0, 1), keptEntries)
	}
	return position
}

// trimmed lets go of an empty slice's array if that is larger than keep.
func trimmed[T any](s []T, keep int) []T {
	if len(s) == 0 && cap(s) > keep {
		return nil
	}
	return s
}
