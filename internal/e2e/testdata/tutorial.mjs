// Opens the page of the tutorial's game. Usage: node tutorial.mjs CHROMIUM URL
import { chromium } from "playwright-core";

const [executablePath, url] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-component-update", "--disable-quic"] });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(`${url}/?name=ann`);
  await page.getByText(/^ann has \d+ gold$/).waitFor();
  await page.waitForFunction('document.title === "The smiths have 500 gold"');
} finally {
  await browser.close();
}
