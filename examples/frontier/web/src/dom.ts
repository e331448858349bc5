export function find<E extends HTMLElement>(id: string, type: new () => E): E {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`index.html has no ${type.name} with the id "${id}"`);
  return element;
}

/** All that the page shows of a player's words goes through here or `append`, as text. */
export function show(id: string, text: string | number | bigint): void {
  const element = find(id, HTMLElement);
  if (element.textContent !== String(text)) element.textContent = String(text);
}

export function onClick(id: string, react: (event: MouseEvent) => void): void {
  find(id, HTMLElement).addEventListener("click", react);
}

export function onSubmit(id: string, react: () => void): void {
  find(id, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    react();
  });
}

/** Whether a key is meant for the game, and not for a field, a dialog or the browser. */
export function isForGame(event: KeyboardEvent): boolean {
  const taken = event.target instanceof Element && event.target.closest("dialog, input:not([type=range])");
  return !taken && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** Returns a canvas's context, measured in CSS pixels and sharp on any screen. */
export function fitted(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(canvas.clientWidth * density), Math.round(canvas.clientHeight * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = penOf(canvas);
  pen.setTransform(density, 0, 0, density, 0, 0);
  return pen;
}

export function penOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}
