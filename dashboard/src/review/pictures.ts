import { Failure } from "../api/client";

const LONGEST_SIDE = 1600;
/** Three of these fit in one result for a model. */
const TARGET_CHARACTERS = 300_000;
const PATIENCE_MS = 20_000;
const INSTEAD = "Take a screenshot with your device, and upload that.";

export function onCanvas(
  source: CanvasImageSource,
  width: number,
  height: number,
  most = 1,
): HTMLCanvasElement {
  const scale = Math.min(most, LONGEST_SIDE / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(1, Math.round(width * scale));
  canvas.height = Math.max(1, Math.round(height * scale));
  const pen = canvas.getContext("2d");
  if (pen) {
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  }
  return canvas;
}

export async function fromFile(file: File): Promise<HTMLCanvasElement> {
  const picture = await createImageBitmap(file).catch(() => {
    throw Failure.invalid(
      `This browser cannot read ${file.name} as a picture.`,
      "Choose a PNG or a JPEG.",
    );
  });
  return onCanvas(picture, picture.width, picture.height);
}

/** Asks the framed app for a picture of itself. The app can answer anything; as an image, none of it runs. */
export async function fromFrame(frame: HTMLIFrameElement): Promise<HTMLCanvasElement> {
  const { port1, port2 } = new MessageChannel();
  const answer = await new Promise<Record<string, unknown>>((resolve) => {
    port1.onmessage = ({ data }) => resolve(Object(data));
    setTimeout(() => resolve({}), PATIENCE_MS);
    frame.contentWindow?.postMessage("cubby.capture", new URL(frame.src).origin, [port2]);
  });
  port1.close();
  const { svg, width, height } = answer;
  try {
    if (typeof svg !== "string" || typeof width !== "number" || typeof height !== "number")
      throw new TypeError();
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    const canvas = onCanvas(image, width, height, 2);
    canvas.toDataURL(); // Throws now if the browser will not give it up later.
    return canvas;
  } catch {
    throw Failure.invalid("This page could not be captured.", INSTEAD);
  }
}

/** As a data URL, as coarse and as small as it has to be. */
export function asJpeg(canvas: HTMLCanvasElement): string {
  for (const quality of [0.85, 0.7, 0.5]) {
    const url = canvas.toDataURL("image/jpeg", quality);
    if (url.length <= TARGET_CHARACTERS) return url;
  }
  return asJpeg(onCanvas(canvas, canvas.width, canvas.height, 0.75));
}
