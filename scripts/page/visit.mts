// Opens a page of `git meta report` in Chromium, uses its filter, and prints what it saw as JSON.
//
//   node visit.mjs CHROMIUM PAGE WORDS FOLDER    screenshots go to FOLDER
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";

const [executablePath, file, words, folder] = process.argv.slice(2);
const address = pathToFileURL(file).href;

async function visit(browser: Browser, name: string, colorScheme: "light" | "dark", width: number): Promise<object> {
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 800 } });
  const complaints: string[] = [];
  const requests: string[] = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === address || requests.push(request.url()));
  await page.goto(address);
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });

  const entries = page.locator("#list > li:visible");
  const all = await entries.count();
  await page.getByRole("searchbox", { name: "Filter" }).fill(words);
  await entries.first().locator("summary").click();
  const byWords = await entries.allInnerTexts();
  const announced = await page.getByRole("status").innerText();
  const looks = await page.evaluate(() => ({
    overflows: document.documentElement.scrollWidth > window.innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
    activeElements: document.querySelectorAll("script, img, iframe, a").length,
  }));
  await page.getByRole("searchbox", { name: "Filter" }).clear();
  await page.getByRole("combobox", { name: "Kind" }).selectOption("genesis");
  const byKind = await entries.count();
  await page.close();
  return { complaints, requests, all, byWords, announced, byKind, ...looks };
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const light = await visit(browser, "light", "light", 1200);
  const dark = await visit(browser, "dark", "dark", 1200);
  const phone = await visit(browser, "phone", "light", 360);
  console.log(JSON.stringify({ light, dark, phone }));
} finally {
  await browser.close();
}
