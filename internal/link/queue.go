package link

// queue is a first-in, first-out slice. It reuses its array while little is queued, and gives up a
// large array once that is mostly unused.
type queue[T any] struct {
	array []T
	head  int
}

func (q *queue[T]) items() []T { return q.array[q.head:] }

func (q *queue[T]) len() int { return len(q.array) - q.head }

func (q *queue[T]) push(items ...T) { q.array = append(q.array, items...) }

// extend adds zero items until there are at least n.
func (q *queue[T]) extend(n int) {
	if missing := n - q.len(); missing > 0 {
		q.array = append(q.array, make([]T, missing)...)
	}
}

// drop removes the first n items. An array of up to keep items is never given up.
func (q *queue[T]) drop(n, keep int) {
	q.head += n
	if q.head < q.len() {
		return
	}
	into := q.array[:0]
	if cap(q.array) > max(keep, 16*q.len()) {
		into = nil
	}
	into = append(into, q.items()...)
	q.array, q.head = into, 0
}
