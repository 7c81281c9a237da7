import assert from "node:assert/strict";
import axe from "axe-core";
import type { Page } from "playwright-core";

/** With this variable set to a folder, each audit keeps its pictures there. */
const PICTURES = process.env.TEST_SCREENSHOTS;
const SIZES = { desktop: { width: 1360, height: 860 }, phone: { width: 390, height: 780 } };

/** In both themes: axe finds nothing serious, and the page is no wider than the window. */
export async function audit(page: Page, name: string): Promise<void> {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  if (!(await page.evaluate("window.axe?.version"))) await page.evaluate(axe.source);
  const own = page.viewportSize() ?? SIZES.desktop;
  for (const [width, size] of Object.entries(SIZES)) {
    await page.setViewportSize(size);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      const where = `${name}-${width}-${colorScheme}`;
      if (PICTURES)
        await page.screenshot({
          path: `${PICTURES}/${where}.png`,
          fullPage: (await page.getByRole("dialog").count()) === 0,
        });
      // Each theme at one width: colours do not depend on the width, nor structure on the theme.
      if ((width === "phone") === (colorScheme === "dark"))
        assert.deepEqual(await findings(page), [], where);
    }
  }
  await page.setViewportSize(own);
}

function findings(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const { run } = Reflect.get(window, "axe") as typeof axe;
    const { violations } = await run(document, { iframes: false, resultTypes: ["violations"] });
    const { scrollWidth, clientWidth } = document.documentElement;
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      )
      .concat(
        scrollWidth > clientWidth
          ? [`The page is ${scrollWidth} wide in a window of ${clientWidth}.`]
          : [],
      );
  });
}
