// Works out a squad's scent from the sources and blockers that the page holds, and paints it.
// Doubles reach 300 decades below a source, which is more than the scale ever shows.

const SCENT_CUTOFF = 1e-300; // keeps clear of subnormals, which are slow
const CHECKPOINT_BYTES = 96 << 20;
const SCENT_PIXELS = 150_000;

function diffuse(from, to, floor, stride, stay, share) {
  for (let k = 0; k < floor.length; k++) {
    const i = floor[k];
    const value = stay * from[i] + share * (from[i - 1] + from[i + 1] + from[i - stride] + from[i + stride]);
    to[i] = value > SCENT_CUTOFF ? value : 0;
  }
}

/** One squad's field. It has a border of one cell, so that the stencil needs no tests. */
class Scent {
  constructor(match, squad) {
    this.match = match;
    this.squad = squad;
    this.stride = match.width + 2;
    const size = this.stride * (match.height + 2);
    this.values = new Float64Array(size);
    this.spare = new Float64Array(size);
    this.open = new Uint8Array(size);
    this.terrain = new Terrain(match);
    this.findFloor();
    this.frame = 0;
    this.checkpoints = [this.values.slice()];
    this.spacing = Math.max(15, Math.ceil((match.frames * size * 8) / CHECKPOINT_BYTES));
  }

  findFloor() {
    const { width } = this.match;
    this.terrain.cells.forEach((kind, cell) => {
      const at = this.index(cell % width, cell / width);
      this.open[at] = kind >= THEME.firstPassable;
      if (!this.open[at]) this.values[at] = this.spare[at] = 0;
    });
    this.floor = Int32Array.from(this.open.keys()).filter((cell) => this.open[cell]);
  }

  index(x, y) {
    return (Math.floor(y) + 1) * this.stride + Math.floor(x) + 1;
  }

  /** The cells that have a role in a row of the steps: those under the agents that have it, and some that are listed. */
  cellsOf(row, role, first, count) {
    const { match, frame } = this;
    const { agents, tick } = this.squad.scent.steps;
    const cells = [];
    for (let agent = 0; agent < match.count; agent++) {
      if (agents[agent * tick.length + row] & role) cells.push(this.index(match.x(agent, frame), match.y(agent, frame)));
    }
    for (let cell = first; cell < first + count; cell++) cells.push(this.index(match.scentCells.x[cell], match.scentCells.y[cell]));
    return cells;
  }

  spread(row) {
    const { rate, decay, iterations, transmit, steps } = this.squad.scent;
    const sources = this.cellsOf(row, DATA.sourceBit, steps.firstCell[row], steps.sources[row]);
    const blockers = new Set(this.cellsOf(row, DATA.blockerBit, steps.firstCell[row] + steps.sources[row], steps.blockers[row]));
    const pin = () => sources.forEach((cell) => (this.values[cell] = DATA.strength));
    pin();
    for (let i = 0; i < iterations; i++) {
      diffuse(this.values, this.spare, this.floor, this.stride, (1 - decay) * (1 - 4 * rate), (1 - decay) * rate);
      [this.values, this.spare] = [this.spare, this.values];
      for (const cell of blockers) this.values[cell] *= transmit;
      pin();
    }
  }

  tick() {
    for (const row of this.match.rows(this.squad.scent.steps, this.frame + 1, this.frame + 1)) this.spread(row);
    if (this.terrain.seek(++this.frame)) this.findFloor();
    if (this.frame === this.checkpoints.length * this.spacing) this.checkpoints.push(this.values.slice());
  }

  /** Moves towards `frame` for about `milliseconds`, and says whether it got there. */
  seek(frame, milliseconds) {
    const deadline = performance.now() + milliseconds;
    const nearest = Math.min(Math.floor(frame / this.spacing), this.checkpoints.length - 1);
    if (frame < this.frame || nearest * this.spacing > this.frame) {
      this.values.set(this.checkpoints[nearest]);
      this.frame = nearest * this.spacing;
      if (this.terrain.seek(this.frame)) this.findFloor();
    }
    while (this.frame < frame && performance.now() < deadline) this.tick();
    return this.frame === frame;
  }
}

/** The scent in bands of colour. Small maps are interpolated, in the logarithm, so that the bands are contours. */
class ScentPicture {
  constructor(scent) {
    const { width, height } = scent.match;
    this.scent = scent;
    this.detail = clamp(Math.floor(Math.sqrt(SCENT_PIXELS / (width * height))), 1, 24);
    this.canvas = makeCanvas(width * this.detail, height * this.detail);
    this.image = new ImageData(this.canvas.width, this.canvas.height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.palette = packColors(scent.squad.scent.colors);
    this.levels = new Float32Array(scent.values.length);
    this.frame = -Infinity;
  }

  /** Each cell's height on the scale, from 0 to the number of bands. */
  measure() {
    const { values, squad } = this.scent;
    const bands = this.palette.length - 1;
    const perLog = bands / (squad.scent.decades * Math.LN10);
    const bottom = Math.log(DATA.strength) - bands / perLog;
    const faintest = Math.exp(bottom);
    for (let i = 0; i < values.length; i++) {
      this.levels[i] = values[i] > faintest ? Math.min((Math.log(values[i]) - bottom) * perLog, bands - 1e-3) : 0;
    }
  }

  paintCells() {
    const { levels, pixels, palette, scent } = this;
    for (let y = 0, pixel = 0; y < scent.match.height; y++) {
      for (let cell = scent.index(0, y), end = cell + scent.match.width; cell < end; cell++) {
        pixels[pixel++] = palette[Math.ceil(levels[cell])];
      }
    }
  }

  paintContours() {
    const { levels, pixels, palette, detail } = this;
    const { open, stride } = this.scent;
    const { width, height } = this.image;
    for (let row = 0, pixel = 0; row < height; row++) {
      const y = (row + 0.5) / detail + 0.5;
      const down = y - Math.floor(y);
      for (let column = 0; column < width; column++) {
        const x = (column + 0.5) / detail + 0.5;
        const right = x - Math.floor(x);
        const a = (y | 0) * stride + (x | 0);
        const c = a + stride;
        // Walls carry no weight, or every street would have dark edges.
        const wa = open[a] * (1 - right) * (1 - down);
        const wb = open[a + 1] * right * (1 - down);
        const wc = open[c] * (1 - right) * down;
        const wd = open[c + 1] * right * down;
        const sum = wa * levels[a] + wb * levels[a + 1] + wc * levels[c] + wd * levels[c + 1];
        pixels[pixel++] = palette[sum > 0 ? Math.ceil(sum / (wa + wb + wc + wd)) : 0];
      }
    }
  }

  update() {
    if (this.frame === this.scent.frame) return;
    this.frame = this.scent.frame;
    this.measure();
    if (this.detail === 1) this.paintCells();
    else this.paintContours();
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }
}
