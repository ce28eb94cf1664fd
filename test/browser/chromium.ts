import { type BrowserContextOptions, chromium } from 'playwright-core';
import { closedAfterwards, program } from '../support';

/** Starts Chromium, and gives a function that opens a URL in a new profile. */
export async function startBrowser() {
  const browser = closedAfterwards(
    await chromium.launch({ executablePath: program('chromium'), args: ['--disable-gpu', '--disable-quic'] }),
  );

  return async (url: string, options: BrowserContextOptions = {}) => {
    const page = await closedAfterwards(await browser.newContext(options)).newPage();
    const { origin } = new URL(url);
    /** Script errors, breaches of the page's policy, and requests for other origins, which are not sent. */
    const problems: string[] = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => {
      const text = message.text();
      if (message.type() === 'error' && !text.startsWith('Failed to load resource')) problems.push(text);
    });
    page.on('response', (response) => response.status() === 404 && problems.push(`404 ${response.url()}`));
    await page.route(
      (target) => target.origin !== origin,
      (route) => (problems.push(`outside request: ${route.request().url()}`), route.abort()),
    );
    await page.goto(url);
    const shows = (selector: string, hasText: string | RegExp) =>
      page.locator(selector, { hasText }).first().waitFor();
    return { page, problems, shows };
  };
}
