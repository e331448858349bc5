import { Controls } from "./controls.js";
import { find } from "./dom.js";
import { Screen } from "./draw/screen.js";
import { Hud } from "./hud/hud.js";
import { Login } from "./login.js";

const canvas = find("world", HTMLCanvasElement);
const login = new Login();
const screen = new Screen(canvas);
const hud = new Hud(() => login.game);
const controls = new Controls(canvas, (at) => login.game?.shoot(at && screen.pointAt(at)));

let last = performance.now();

// A hidden tab gets no frames, so it sends no inputs and stands still. The client keeps its link alive.
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  const { game } = login;
  game?.advance(now, Math.max(0, now - last), controls.heading());
  last = now;
  screen.draw(now, game, controls.stick);
  hud.update(now);
});
