// Runs within a reviewed app's page, whose script loads it. It answers with the visible part of the
// page as an SVG, which the review's page draws: the app's own policy might not allow that here.
import { domToForeignObjectSvg } from "modern-screenshot";

interface Request {
  reply: MessagePort;
  /** The browser's own, whose failures are not reported as the page's. */
  fetch: typeof fetch;
}

const { reply, fetch: plainFetch } = document.currentScript as unknown as Request;

async function asDataUrl(url: string): Promise<string> {
  const content = await plainFetch(url, { signal: AbortSignal.timeout(4000) }).then(
    (response) => response.blob(),
    () => new Blob(),
  );
  const reader = new FileReader();
  return new Promise((resolve) => {
    reader.onloadend = () => resolve(String(reader.result));
    reader.readAsDataURL(content);
  });
}

async function capture(withFonts: boolean) {
  const { documentElement: root, body } = document;
  const [width, height] = [root.clientWidth, innerHeight];
  const isClear = (element: Element) =>
    getComputedStyle(element).backgroundColor === "rgba(0, 0, 0, 0)";
  const svg = await domToForeignObjectSvg(root, {
    width,
    height,
    timeout: 4000,
    backgroundColor: [root, body]
      .filter((element) => !isClear(element))
      .map((element) => getComputedStyle(element).backgroundColor)[0],
    fetchFn: asDataUrl,
    font: withFonts && {},
    features: { restoreScrollPosition: true },
    onCloneNode(copy) {
      // The library scrolls with a transform, which would take fixed elements along.
      const page = (copy as Element).querySelector("body");
      if (!page || scrollX + scrollY === 0) return;
      Object.assign(page.style, {
        transform: "none",
        position: "relative",
        left: `${-scrollX}px`,
        top: `${-scrollY}px`,
      });
    },
  });
  return { svg: new XMLSerializer().serializeToString(svg), width, height };
}

// Gathering web fonts takes a style element, which the page's policy may refuse.
capture(true)
  .catch(() => capture(false))
  .then(
    (picture) => reply.postMessage(picture),
    (error) => reply.postMessage({ error: String(error) }),
  );
