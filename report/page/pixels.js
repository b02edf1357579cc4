// Reads the pixels of the page's pictures.

/** @type {WeakMap<HTMLImageElement, ImageData>} */
const pixelsByImage = new WeakMap();

/** @param {HTMLImageElement} image */
function pixelsOf(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  if (!pixelsByImage.has(image) && image.complete && width > 0) {
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context?.drawImage(image, 0, 0);
    if (context) pixelsByImage.set(image, context.getImageData(0, 0, width, height));
  }
  return pixelsByImage.get(image);
}

/**
 * Such as `#ff8000`, with the alpha where it is not opaque.
 * @type {(image: HTMLImageElement, x: number, y: number) => string | undefined}
 */
export function colorAt(image, x, y) {
  const pixels = pixelsOf(image);
  if (!pixels || x < 0 || y < 0 || x >= pixels.width || y >= pixels.height) return undefined;
  const start = (y * pixels.width + x) * 4;
  const channels = [...pixels.data.subarray(start, start + 4)];
  if (channels[3] === 255) channels.pop();
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/**
 * The first pixel at which the two differ most, in the part that both have.
 * @type {(one: HTMLImageElement, other: HTMLImageElement) => { x: number, y: number } | undefined}
 */
export function largestDifference(one, other) {
  const [a, b] = [pixelsOf(one), pixelsOf(other)];
  if (!a || !b) return undefined;
  const [width, height] = [Math.min(a.width, b.width), Math.min(a.height, b.height)];
  let largest = 0;
  let place;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const inA = (y * a.width + x) * 4;
      const inB = (y * b.width + x) * 4;
      let sum = 0;
      for (let i = 0; i < 4; i++) sum += Math.abs(a.data[inA + i] - b.data[inB + i]);
      if (sum > largest) [largest, place] = [sum, { x, y }];
    }
  }
  return place;
}
