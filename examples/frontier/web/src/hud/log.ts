import { Refusal } from "@waystone/client";
import { find } from "../dom.js";

const maxLines = 100;
const log = find("log", HTMLOListElement);

/** `bdi` keeps one player's right-to-left text from turning another part around. */
function part(text: string, className = ""): HTMLElement {
  return Object.assign(document.createElement("bdi"), { textContent: text, className });
}

function add(...parts: (HTMLElement | string)[]): void {
  const line = document.createElement("li");
  line.append(...parts);
  log.append(line);
  if (log.childElementCount > maxLines) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}

export function said(from: string, text: string): void {
  add(part(from, "from"), " ", part(text));
}

export function note(text: string): void {
  add(part(text, "note"));
}

/** Says why a command failed, in the game's words if it has any. */
export function explain(error: unknown): string {
  return error instanceof Refusal ? error.reason : error instanceof Error ? error.message : String(error);
}

export function complain(error: unknown): void {
  note(explain(error));
}
