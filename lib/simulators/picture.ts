/** Flat drawings of landscapes, which stand in for what an image model would make. */
import { createHash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";

const WIDTH = 640;
const HEIGHT = 400;
/** A row of a PNG begins with a byte that names its filter. */
const STRIDE = 1 + WIDTH * 3;

/** The top of the sky, the horizon, the sun and the nearest ground. */
const LIGHTS = {
  dawn: [0x8fb0dc, 0xfde3e4, 0xffffff, 0x3d5584],
  noon: [0x3f9be0, 0xdff5f2, 0xffffff, 0x17573a],
  autumn: [0xf0924b, 0xffe8ae, 0xfffbea, 0x7d3218],
  mist: [0xbfd8cc, 0xf7f1df, 0xe8664a, 0x27473f],
  storm: [0x14707a, 0xf6e7a8, 0xfffdf0, 0x0c3038],
  sunset: [0x5b2a7a, 0xff9478, 0xffe9b8, 0x24103a],
  dusk: [0x33449a, 0xffb98a, 0xfff6dc, 0x1b1f45],
  night: [0x0b1030, 0x4468a8, 0xe8eeff, 0x070a1c],
} as const;
export type Light = keyof typeof LIGHTS;

const RED = 0xe5484d;
const LAMPLIGHT = 0xffd27a;
const WHITE = 0xffffff;

type Curve = (x: number) => number;

function mix(from: number, to: number, share: number): number {
  const channel = (shift: number) =>
    Math.round(((from >> shift) & 255) * (1 - share) + ((to >> shift) & 255) * share) << shift;
  return channel(16) | channel(8) | channel(0);
}

class Canvas {
  readonly rows = Buffer.alloc(STRIDE * HEIGHT);

  /** Paints what lies between two curves, with soft edges. */
  fill(left: number, right: number, top: Curve, bottom: Curve, colour: number, opacity = 1): void {
    const { rows } = this;
    const [red, green, blue] = [colour >> 16, (colour >> 8) & 255, colour & 255];
    for (let x = Math.max(0, Math.ceil(left)); x < Math.min(WIDTH, right); x++) {
      const from = Math.max(0, top(x));
      const to = Math.min(HEIGHT, bottom(x));
      for (let y = Math.floor(from); y < to; y++) {
        const cover = opacity * Math.max(0, Math.min(y + 1, to) - Math.max(y, from));
        const at = y * STRIDE + 1 + x * 3;
        rows[at] = red * cover + (rows[at] ?? 0) * (1 - cover);
        rows[at + 1] = green * cover + (rows[at + 1] ?? 0) * (1 - cover);
        rows[at + 2] = blue * cover + (rows[at + 2] ?? 0) * (1 - cover);
      }
    }
  }

  /** Whole rows from `top` down, blending from one colour to another. */
  gradient(top: number, bottom: number, from: number, to: number): void {
    for (let y = top; y < HEIGHT; y++) {
      const colour = mix(from, to, Math.min(1, (y - top) / (bottom - top)));
      this.rows.fill(Buffer.of(colour >> 16, colour >> 8, colour), y * STRIDE + 1, (y + 1) * STRIDE);
    }
  }

  oval(x: number, y: number, across: number, down: number, colour: number, opacity = 1): void {
    const half: Curve = (at) => down * Math.sqrt(Math.max(0, 1 - ((at - x) / across) ** 2));
    const [top, bottom]: [Curve, Curve] = [(at) => y - half(at), (at) => y + half(at)];
    this.fill(x - across, x + across, top, bottom, colour, opacity);
  }

  /** Stands on `base`, or hangs from it if its height is negative. */
  triangle(x: number, base: number, halfWidth: number, height: number, colour: number): void {
    const side: Curve = (at) => base - height * (1 - Math.abs(at - x) / halfWidth);
    const [top, bottom]: [Curve, Curve] = [
      (at) => Math.min(base, side(at)),
      (at) => Math.max(base, side(at)),
    ];
    this.fill(x - halfWidth, x + halfWidth, top, bottom, colour);
  }

  box(x: number, base: number, halfWidth: number, height: number, colour: number): void {
    const [top, bottom]: [Curve, Curve] = [() => base - height, () => base];
    this.fill(x - halfWidth, x + halfWidth, top, bottom, colour);
  }
}

interface Setting {
  canvas: Canvas;
  /** The next of the picture's own random numbers. */
  between(low: number, high: number): number;
  /** The colour of land, from 0 at the horizon to 1 nearby. */
  land(nearness: number): number;
  colours: (typeof LIGHTS)[Light];
  sunX: number;
}

const peaked: Curve = (angle) => Math.asin(Math.sin(angle)) + 0.35 * Math.asin(Math.sin(2.7 * angle));
const rolling: Curve = (angle) => Math.sin(angle / 2) + 0.2 * Math.sin(1.3 * angle);

/** Draws ranges from far to near, and returns the nearest ridge. `adorn` adds what stands on each. */
function ranges(
  { canvas, between, land }: Setting,
  { count = 4, shape = rolling, top = 215, height = 22 },
  adorn?: (ridge: Curve, colour: number, nearness: number) => void,
): Curve {
  let ridge: Curve = () => HEIGHT;
  for (let index = 0; index < count; index++) {
    const nearness = (index + 1) / count;
    const [length, phase] = [between(45, 95), between(0, 12)];
    const level = top + (index * (HEIGHT - top)) / count;
    ridge = (x) => level + height * (1.3 - 0.8 * nearness) * shape(x / length + phase);
    canvas.fill(0, WIDTH, ridge, () => level + 2 * height + (HEIGHT - top) / count + 40, land(nearness));
    adorn?.(ridge, land(nearness), nearness);
  }
  return ridge;
}

function pines({ canvas, between }: Setting, count: number) {
  return (ridge: Curve, colour: number, nearness: number) => {
    for (let tree = 0; tree < count; tree++) {
      const [x, size] = [between(0, WIDTH), between(14, 28) * (0.4 + 1.6 * nearness ** 2)];
      for (const tier of [0, 1, 2])
        canvas.triangle(x, ridge(x) + 5 - tier * size * 0.45, size * (0.5 - tier * 0.1), size, colour);
    }
  };
}

function house({ canvas }: Setting, x: number, base: number, size: number, colour: number): void {
  canvas.box(x, base + size, size, 2.2 * size, colour);
  canvas.triangle(x, base - 1.2 * size + 1, 1.3 * size, size, colour);
  canvas.box(x, base - 0.3 * size, 0.25 * size, 0.5 * size, LAMPLIGHT);
}

function water({ canvas, between, colours: [sky, horizon, sun], sunX }: Setting, top: number): void {
  canvas.gradient(top, HEIGHT, mix(horizon, sky, 0.25), sky);
  for (let y = top + 7; y < HEIGHT; y += 9)
    canvas.oval(sunX + between(-14, 14), y, between(15, 60), 1.5, sun, 0.55);
}

const SCENES = {
  peaks: (setting) => ranges(setting, { shape: peaked, height: 42 }),
  hills: (setting) => ranges(setting, { count: 7, top: 190, height: 18 }),
  forest: (setting) => ranges(setting, {}, pines(setting, 26)),
  tent(setting) {
    const { canvas, between, land } = setting;
    const x = between(150, 490);
    const base = ranges(setting, { shape: peaked, height: 30 })(x) + 22;
    canvas.triangle(x, base, 58, 68, LAMPLIGHT);
    canvas.triangle(x, base, 17, 46, land(0.9));
  },
  kite(setting) {
    const { canvas, between } = setting;
    ranges(setting, { count: 3, top: 275 });
    const [x, y] = [between(140, 500), between(70, 120)];
    canvas.triangle(x, y + 1, 30, 28, RED);
    canvas.triangle(x, y, 30, -54, mix(RED, 0, 0.15));
    for (let knot = 0; knot < 9; knot++)
      canvas.oval(x - 5 * knot + 9 * Math.sin(knot), y + 60 + 10 * knot, 4, 2.5, knot % 2 ? WHITE : RED);
  },
  balloons(setting) {
    const { canvas, between, land } = setting;
    ranges(setting, { count: 3, top: 285 });
    for (const [index, colour] of [0x2a9d8f, 0xf4a23b, RED].entries()) {
      const [x, y, size] = [between(90, 190) + 180 * index, between(80, 190), between(20, 46)];
      canvas.triangle(x, y + 0.6 * size, 0.8 * size, -0.9 * size, colour);
      for (const [stripe, width] of [1, 0.62, 0.24].entries())
        canvas.oval(x, y, size * width, size, stripe === 1 ? 0xfff4e0 : colour);
      canvas.box(x, y + 1.75 * size, 0.15 * size, 0.22 * size, land(1));
    }
  },
  cabin(setting) {
    const { canvas, land, sunX } = setting;
    ranges(setting, { shape: peaked, top: 185, height: 30 });
    water(setting, 265);
    const x = sunX > WIDTH / 2 ? 110 : WIDTH - 110;
    const shore: Curve = (at) => 325 + ((at - x) / 28) ** 2;
    canvas.fill(0, WIDTH, shore, () => HEIGHT, land(1));
    pines(setting, 14)((at) => (shore(at) < 380 ? shore(at) : 2 * HEIGHT), land(1), 1);
    house(setting, x, 328, 30, mix(RED, land(1), 0.45));
  },
  village: (setting) =>
    ranges(setting, {}, (ridge, colour, nearness) => {
      for (let x = setting.between(20, 120); x < WIDTH; x += setting.between(60, 170))
        house(setting, x, ridge(x), 4 + 15 * nearness ** 2, colour);
    }),
  sailboat(setting) {
    const { canvas, between, land } = setting;
    water(setting, 235);
    const x = between(130, 510);
    canvas.fill(
      x,
      x + 62,
      (at) => 190 + 1.9 * (at - x),
      () => 308,
      WHITE,
    );
    canvas.fill(
      x - 48,
      x - 4,
      (at) => 205 + 2.3 * (x - at),
      () => 308,
      RED,
    );
    canvas.fill(
      x - 62,
      x + 74,
      () => 313,
      (at) => Math.min(331, 381 - Math.abs(at - x - 6)),
      land(1),
    );
  },
  skyline({ canvas, between, land }) {
    for (const nearness of [0.25, 0.55, 1]) {
      for (let x = 0; x < WIDTH + 30; x += between(34, 62)) {
        const height = between(130, 250) - 95 * nearness;
        canvas.box(x, HEIGHT, between(16, 28), height, land(nearness));
        for (let y = HEIGHT - height + 16; nearness > 0.5 && y < HEIGHT; y += 14)
          if (between(0, 1) < 0.5) canvas.box(x + (between(0, 1) < 0.5 ? -7 : 7), y, 2.5, 6, LAMPLIGHT);
      }
    }
  },
  planet(setting) {
    const { canvas, colours, sunX } = setting;
    canvas.oval(WIDTH - sunX, 150, 105, 105, mix(colours[1], RED, 0.35));
    canvas.oval(WIDTH - sunX, 160, 190, 7, colours[2], 0.75);
    ranges(setting, { count: 3, shape: peaked, top: 280, height: 16 });
  },
} satisfies Record<string, (setting: Setting) => unknown>;
export type Scene = keyof typeof SCENES;

function drawSky({ canvas, between, colours: [sky, horizon, sun], sunX }: Setting, light: Light): void {
  canvas.gradient(0, 250, sky, horizon);
  for (let star = 0; light === "night" && star < 70; star++)
    canvas.oval(between(0, WIDTH), between(0, 210), 1.2, 1.2, WHITE, between(0.3, 1));
  const [y, radius] = [between(75, 165), between(24, 48)];
  for (const ring of [2.1, 1.5]) canvas.oval(sunX, y, radius * ring, radius * ring, sun, 0.12);
  canvas.oval(sunX, y, radius, radius, sun);
  for (let cloud = 0; cloud < 4; cloud++)
    canvas.oval(between(0, WIDTH), between(30, 170), between(50, 120), between(4, 9), WHITE, 0.18);
}

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

function asPng({ rows }: Canvas): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(WIDTH, 0);
  header.writeUInt32BE(HEIGHT, 4);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    pngChunk("IHDR", header),
    pngChunk("IDAT", deflateSync(rows, { level: 2 })),
    pngChunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A PNG, the same for the same name. A name such as `kite-dusk-2` chooses its scene and light. */
export function drawPicture(name: string): Buffer {
  let state = createHash("sha256").update(name).digest().readUInt32BE();
  const between = (low: number, high: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + (state / 2 ** 32) * (high - low);
  };
  const chosen = <Key extends string>(table: Record<Key, unknown>) => {
    const keys = Object.keys(table) as Key[];
    return (
      keys.find((key) => name.split("-").includes(key)) ?? (keys[Math.floor(between(0, keys.length))] as Key)
    );
  };
  const light = chosen(LIGHTS);
  const colours = LIGHTS[light];
  const land = (nearness: number) =>
    mix(mix(colours[1], colours[0], 0.3), colours[3], 0.15 + 0.85 * nearness);
  const setting = { canvas: new Canvas(), between, land, colours, sunX: between(90, 550) };
  drawSky(setting, light);
  SCENES[chosen(SCENES)](setting);
  return asPng(setting.canvas);
}
