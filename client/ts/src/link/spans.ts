/** The positions from `start` up to, but without, `end`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A set of positions in a stream, as rising runs that do not touch. */
export class Spans {
  runs: readonly Span[] = [];

  add({ start, end }: Span): void {
    if (start >= end) return;
    const touched = this.runs.filter((run) => run.end >= start && run.start <= end);
    this.runs = [
      ...this.runs.filter((run) => run.end < start),
      { start: Math.min(start, touched[0]?.start ?? start), end: Math.max(end, touched.at(-1)?.end ?? end) },
      ...this.runs.filter((run) => run.start > end),
    ];
  }

  remove({ start, end }: Span): void {
    if (start >= end) return;
    this.runs = this.runs
      .flatMap((run) => [
        { start: run.start, end: Math.min(run.end, start) },
        { start: Math.max(run.start, end), end: run.end },
      ])
      .filter((run) => run.start < run.end);
  }

  /** Takes out the run that goes on from a position, and returns the first position missing. */
  advance(from: number): number {
    const [first, ...rest] = this.runs;
    if (!first || first.start > from) return from;
    this.runs = rest;
    return Math.max(from, first.end);
  }
}
