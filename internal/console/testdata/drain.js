// Drives a console as a newcomer would. A test of internal/e2e runs it, with a node called "first".
// Usage: node drain.js CHROMIUM CONSOLE_URL OTHER_SITE_URL
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath = "", url = "", otherSite = ""] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"] });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const card = (/** @type {string} */ node) => page.getByRole("article", { name: `Node ${node}`, exact: true });
  const event = (/** @type {string} */ text) => page.locator("#events").getByText(text);

  await page.goto(otherSite);
  await page.evaluate(async (target) => {
    const body = JSON.stringify({ node: "first" });
    await Promise.allSettled([
      fetch(target, { method: "POST", mode: "no-cors", body }),
      fetch(target, { method: "POST", headers: { "Content-Type": "application/json" }, body }),
    ]);
  }, `${url}/api/kill`);

  await page.goto(url);
  await event("Node first joined").waitFor();
  await card("first").getByText("ready").waitFor();
  assert.ok(await card("first").getByRole("button", { name: "Drain" }).isDisabled(), "the only node can be drained");
  await event("<img src=x onerror=alert(1)>").waitFor();
  assert.equal(await page.locator("#events img").count(), 0, "an event's text became markup");

  await page.getByLabel("Number of bots").fill("3");
  await page.getByRole("button", { name: "Add bots" }).click();
  await card("first").getByRole("listitem").filter({ hasText: "wilds/1" }).getByText("4 players").waitFor();
  await page.getByRole("button", { name: "Add a node" }).click();
  await card("first-2").getByText("ready").waitFor();

  await card("first").getByRole("button", { name: "Drain" }).click();
  await event("Shard wilds/1 moved from first to first-2").waitFor();
  await event("Node first left").waitFor();
  await card("first-2").getByRole("listitem").filter({ hasText: "wilds/1" }).getByText("4 players").waitFor();
  assert.match((await page.locator("figure path").first().getAttribute("d")) ?? "", /^M.*L/, "the first chart has no line");
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
