// Plays the page in Chromium. A test of internal/e2e runs it against an embedded node called "first".
// Usage: tsx play.ts CHROMIUM PAGE_URL CONSOLE_URL
import assert from "node:assert/strict";
import { chromium, type Page } from "playwright-core";

const [executablePath = "", url = "", admin = ""] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"] });
const errors: string[] = [];

async function press(button: string, order: object = {}): Promise<void> {
  const response = await fetch(`${admin}/api/${button}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(order) });
  assert.equal(response.status, 204, await response.text());
}

async function enter(page: Page, name: string): Promise<void> {
  await page.getByLabel("Your name").fill(name);
  await page.getByRole("button", { name: "Play" }).click();
}

async function open(): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 700, height: 580 } });
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => errors.push(`a script ran: ${dialog.message()}`));
  await page.goto(url);
  return page;
}

const shows = (page: Page, id: string, text: string | RegExp) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
const textOf = async (page: Page, id: string) => (await page.locator(`#${id}`).textContent()) ?? "";

/** Walks at a slant, turning at the edges, until one more waypoint is saved. It returns how many are. */
async function discover(page: Page): Promise<number> {
  await shows(page, "position", /^wilds/);
  const before = Number(await textOf(page, "unlocked"));
  const [x = 0, z = 0] = (await textOf(page, "position")).match(/\d+/g)?.map(Number) ?? [];
  const [across, down] = [x < 160 ? "KeyD" : "KeyA", z < 160 ? "KeyS" : "KeyW"];
  await page.keyboard.down(across);
  for (const deadline = Date.now() + 90_000; Number(await textOf(page, "unlocked")) === before; ) {
    assert.ok(Date.now() < deadline, "no waypoint was found");
    await page.keyboard.press(down, { delay: 150 });
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  await page.keyboard.up(across);
  await page.waitForFunction((least) => Number(document.getElementById("saved")?.textContent) > least, before);
  return Number(await textOf(page, "saved"));
}

async function say(page: Page, text: string): Promise<void> {
  await page.getByLabel("Say something").fill(text);
  await page.keyboard.press("Enter");
}

try {
  const [ada, bob] = [await open(), await open()];
  const markup = "<img src=x onerror=alert(1)>";
  await enter(ada, markup.slice(0, 20));
  await shows(ada, "problem", /name/);
  await enter(ada, "ada");
  await enter(bob, "Bob O'Neil");

  console.log("a waypoint is saved, and is there after a reload");
  const saved = await discover(ada);
  await ada.reload();
  await shows(ada, "position", /^wilds/);
  assert.ok(Number(await textOf(ada, "saved")) >= saved);

  console.log("two players see each other, and chat stays text");
  for (const page of [ada, bob]) await page.getByRole("button", { name: "Arena" }).click();
  await shows(ada, "nearby", "Bob O'Neil in sight");
  await shows(bob, "nearby", "ada in sight");
  await say(bob, markup);
  await shows(ada, "log", markup);
  assert.equal(await ada.locator("#log img").count(), 0);

  console.log("the node is drained, and they play on");
  await ada.evaluate(() => {
    const hud = document.getElementById("hud") ?? document.body;
    new MutationObserver(() => hud.hidden && reportError(new Error("the login ended"))).observe(hud, { attributes: true });
  });
  await press("add-node");
  await press("drain", { node: "first" });
  await shows(ada, "node", "first-2");
  await shows(ada, "shard-node", "first-2");
  await say(ada, "still here");
  await shows(bob, "log", "still here");

  console.log("the sliders make the link worse");
  await ada.getByLabel("Add latency").fill("100");
  await shows(ada, "round-trip", /^[2-9]\d\d ms/);
  await ada.getByLabel("Add latency").fill("0");

  console.log("a tab that is frozen until the server gives up on it recovers");
  const lifecycle = await bob.context().newCDPSession(bob);
  await lifecycle.send("Debugger.enable");
  await lifecycle.send("Debugger.pause");
  await shows(ada, "nearby", "Nobody in sight");
  await lifecycle.send("Debugger.resume");
  await shows(ada, "nearby", "Bob O'Neil in sight");
  await bob.close();

  console.log("with no server the page says so, and keeps trying");
  await press("kill", { node: "first-2" });
  await shows(ada, "status", "The server cannot be reached");
  await press("add-node");
  await shows(ada, "node", "first-3");
  await ada.getByRole("button", { name: "Wilds" }).click();
  await discover(ada);
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
