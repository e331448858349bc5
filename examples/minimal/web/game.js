// The server adds waystone.js and messages.binpb to this folder: see waystone.Page.
import { CloseError, connect, LoginError, loadMessages } from "./waystone.js";

const messages = await loadMessages("messages.binpb");
const [Sheet, Move, Avatar, Coin] = ["Sheet", "Move", "Avatar", "Coin"].map((name) => messages.schema(`game.${name}`));

const status = document.querySelector("#status");
const canvas = document.querySelector("canvas");

// Each tab is a guest of its own, and stays the same one on a reload. ?name=ann chooses who.
const guest = new URLSearchParams(location.search).get("name") ?? `guest-${Math.floor(Math.random() * 1e6)}`;
history.replaceState(null, "", `?${new URLSearchParams({ name: guest })}`);

const held = new Set();
let pointer;
onkeydown = (event) => held.add(event.code);
onkeyup = (event) => held.delete(event.code);
onblur = () => held.clear();
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointerleave = (event) => {
  pointer = event.buttons ? { x: event.clientX - innerWidth / 2, z: event.clientY - innerHeight / 2 } : undefined;
};

function direction() {
  const down = (...codes) => Number(codes.some((code) => held.has(code)));
  return pointer ?? { x: down("ArrowRight", "KeyD") - down("ArrowLeft", "KeyA"), z: down("ArrowDown", "KeyS") - down("ArrowUp", "KeyW") };
}

// This must move a player as walk in game.go does. It shows an input before the server has it.
function walk(self, move, seconds) {
  const step = (5 * seconds) / (Math.hypot(move.x, move.z) || 1);
  self.pos.x += move.x * step;
  self.pos.z += move.z * step;
}

function draw(picture, self) {
  const unit = 24; // pixels
  canvas.width = innerWidth * devicePixelRatio;
  canvas.height = innerHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(innerWidth / 2 - self.pos.x * unit, innerHeight / 2 - self.pos.z * unit);
  pen.fillStyle = "#2c5039";
  pen.fillRect(-16 * unit, -16 * unit, 32 * unit, 32 * unit);
  pen.font = "13px system-ui";
  pen.textAlign = "center";
  for (const entity of picture.entities) {
    const mine = entity.id === self.id;
    const coin = entity.look(Coin);
    const { x, z } = (mine ? self : entity).pos;
    pen.fillStyle = coin ? "#f5c542" : mine ? "#ffffff" : "#8fc7ff";
    pen.beginPath();
    pen.arc(x * unit, z * unit, coin ? 6 : 11, 0, 2 * Math.PI);
    pen.fill();
    pen.fillText(entity.look(Avatar)?.name ?? "", x * unit, z * unit - 17);
  }
}

function say(text) {
  if (status.textContent !== text) status.textContent = text;
}

// play lasts as long as one login. The client itself rides out a lost link or a restart.
async function play() {
  const client = await connect({ urls: [location.origin], guest, messages: [messages] });
  const predictor = client.newPredictor(Move, walk);
  let nextInput = 0;
  while (!client.err) {
    const now = performance.now();
    // One input a tick, whatever the screen's rate, and no burst after a pause.
    for (nextInput = Math.max(nextInput, now - 100); nextInput <= now; nextInput += 1000 / client.view().tickRate) {
      predictor.input(direction());
    }
    draw(client.picture(now), predictor.self());
    say(client.stats().silence > 1000 ? "Reconnecting…" : `${guest} has ${client.sheet(Sheet).gold} gold`);
    await new Promise(requestAnimationFrame);
  }
  return client.err;
}

for (;;) {
  const error = await play().catch((error) => error);
  const refused = error instanceof LoginError || (error instanceof CloseError && ["displaced", "kicked", "refused"].includes(error.code));
  say(refused ? error.message : `Trying again: ${error.message}`);
  if (refused) break;
  await new Promise((resolve) => setTimeout(resolve, 2000));
}
