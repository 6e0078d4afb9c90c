// The live view's controls, and its clock, which asks the kernel for each frame.

const LIVE_LAYERS = new Set(["zones", "trails", "shots", "health", "aims"]);
const TOOLS = { steer: "Steer", source: "Place sources", wall: "Paint walls", erase: "Erase" };
const KEYS = { arrowleft: [-1, 0], a: [-1, 0], arrowright: [1, 0], d: [1, 0], arrowup: [0, -1], w: [0, -1], arrowdown: [0, 1], s: [0, 1], " ": [0, 0] };
const TICK_MILLISECONDS = 1000 / TICKS_PER_SECOND;
const MAX_WAITING = 3; // requests without an answer

function named(tag, className, ...children) {
  return Object.assign(element(tag, ...children), { className });
}

class LiveView {
  constructor(model, root) {
    Object.assign(this, { model, root, playing: false, waiting: 0, due: 0, keys: new Set(), buttons: 0, pointer: null });
    this.canvas = Object.assign(element("canvas"), { tabIndex: 0, ariaLabel: "The map" });
    [this.tools, this.sliders, this.legend] = ["tools", "sliders", "legend"].map((name) => named("div", name));
    [this.status, this.note, this.style] = [named("output", "status"), named("div", "note"), element("style")];
    this.play = this.button("Play", () => this.setPlaying(!this.playing));
    const step = this.button("Step", () => (this.setPlaying(false), this.request(1)));
    const restart = this.button("Restart", () => this.send("restart"));
    const bar = named("div", "bar", this.play, step, restart, this.tools, this.status);
    root.append(named("div", "swarmai-live", this.style, bar, this.canvas, this.legend, this.sliders, this.note));
    root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys
    this.watchInput();
    // Unpacking a scene takes a moment, and its frames must wait their turn.
    this.queue = Promise.resolve();
    this.listener = (message, buffers) => (this.queue = this.queue.then(() => this[message.type](message, buffers)).catch(console.error));
    model.on("msg:custom", this.listener);
    this.resizer = new ResizeObserver(() => (this.stale = true));
    this.resizer.observe(this.canvas);
    this.send("open");
    this.animate(performance.now());
  }

  button(text, action) {
    return Object.assign(element("button", text), { type: "button", onclick: action });
  }

  send(type, more) {
    this.model.send({ type, ...more });
  }

  setPlaying(playing) {
    if (this.playing && !playing) this.send("pause");
    if (playing && this.isOver) this.send("restart");
    if (playing) LiveView.players.get(this.still)?.setPlaying(false);
    if (playing) LiveView.players.set(this.still, this);
    Object.assign(this, { playing, due: 0, isOver: this.isOver && !playing });
    setText(this.play, playing ? "Pause" : "Play");
    if (playing) this.canvas.focus({ preventScroll: true });
  }

  request(ticks) {
    const direction = [0, 1].map((axis) => Math.sign([...this.keys].reduce((sum, key) => sum + KEYS[key][axis], 0)));
    const follows = this.tool === "steer" && Boolean(this.buttons & 1);
    this.waiting++;
    this.send("step", { ticks, input: { direction, pointer: this.pointer, follows, fires: this.keys.has(" ") || Boolean(this.buttons & 2) } });
  }

  animate(stamp) {
    this.animation = requestAnimationFrame((next) => this.animate(next));
    // A cell that is out of the page, or a hidden tab, asks for nothing.
    if (this.playing && this.canvas.isConnected) this.due = Math.min(this.due + (stamp - this.stamp) / TICK_MILLISECONDS, 3);
    this.stamp = stamp;
    if (this.playing && this.due >= 1 && this.waiting < MAX_WAITING) {
      this.request(Math.floor(this.due));
      this.due %= 1;
    }
    if (this.stale && this.match?.past.length) this.draw();
    this.onDrawn?.();
  }

  async scene({ match, sliders, tools, team, still }) {
    this.match = Object.assign(await LiveMatch.unpack(match), { team });
    this.camera = new Camera(this.canvas, this.match, { zoom: 1, x: 0, y: 0 });
    this.painter = new Painter(this.match, this.camera, []);
    this.visibility = new Visibility(this.match, this.match.fog ? team : null);
    Object.assign(this.canvas.style, { aspectRatio: match.width / match.height, maxWidth: `${(520 * match.width) / match.height}px` });
    setText(this.style, `.${(this.still = still)} { display: none; }`);
    if (this.isBuilt) return;
    this.isBuilt = true;
    this.tools.append(...tools.map((tool) => Object.assign(this.button(TOOLS[tool], () => this.choose(tool)), { value: tool })));
    this.choose(tools[0]);
    for (const [key, slider] of Object.entries(sliders)) this.addSlider(key, slider);
    const squads = this.match.squads.filter((squad) => squad.unit);
    this.legend.append(...squads.map((squad) => element("span", markerSprite(squad, 5), `${squad.name} (${squad.strategy})`)));
    for (const { label, color } of this.match.authors.slice(this.match.squads.length + 1)) {
      this.legend.append(element("span", markerSprite({ color, marker: [[-1, -1], [1, -1], [1, 1], [-1, 1]] }, 5), label));
    }
    if (tools.includes("steer")) this.legend.append(element("span", "Steer with the arrow keys or the mouse. Space fires."));
  }

  choose(tool) {
    this.tool = tool;
    for (const button of this.tools.children) button.ariaPressed = button.value === tool;
  }

  addSlider(key, { low, high, step, value }) {
    const input = Object.assign(element("input"), { type: "range", min: low, max: high, step, value });
    const shown = element("output", shortNumber(value, 4));
    input.oninput = () => {
      setText(shown, shortNumber(+input.value, 4));
      // Some keys restart the match, so a drag sends only a few values a second.
      input.timer ??= setTimeout(() => ((input.timer = null), this.send("slide", { key, value: +input.value })), 80);
    };
    this.sliders.append(element("label", element("span", key), input, shown));
  }

  async frame({ tick, columns, status, ending, note, answers }, buffers) {
    if (!this.match) return;
    // Answers often come two at a time. Each waits for the screen, or the first would never be seen.
    if (answers && this.stale && this.playing) await new Promise((resolve) => (this.onDrawn = resolve));
    if (answers) this.waiting = Math.max(this.waiting - 1, 0);
    const tables = tablesOf(columns, buffers);
    this.match.take(tick, tables);
    this.visibility.seek(tick);
    this.match.seenUpTo = tick + 1;
    if (tables.drawings) this.painter.drawings = this.match.authors.map((_, index) => new Drawings(this.match, index));
    setText(this.status, [this.match.score(tick), status].filter(Boolean).join(" · "));
    if (note !== undefined || ending) setText(this.note, ending || note);
    if (ending) this.setPlaying(false);
    Object.assign(this, { stale: true, isOver: Boolean(ending) });
  }

  error({ text }) {
    this.waiting = 0;
    this.setPlaying(false);
    setText(this.note, text);
  }

  draw() {
    const { match, camera, painter, visibility } = this;
    this.stale = false;
    camera.update();
    for (const drawn of painter.drawings) drawn.seek(visibility.shows(drawn.index) ? 0 : -1);
    painter.paint(match.now, LIVE_LAYERS, visibility, match.scent, null);
    match.sources?.strengths.forEach((strength, row) => {
      const [x, y] = match.sources.cells.subarray(2 * row);
      painter.ring(camera.x(x + 0.5), camera.y(y + 0.5), Math.max(camera.scale / 3, 2), strength < 0 ? THEME.red : THEME.ink, 2);
    });
    this.canvas.dispatchEvent(new CustomEvent("swarmai-frame", { bubbles: true, detail: match }));
  }

  /** Uses the tool on each cell from where the pointer last was to where it is. */
  drag(from, to) {
    const { match } = this;
    const count = Math.ceil(2 * Math.hypot(to[0] - from[0], to[1] - from[1])) + 1;
    const along = (step) => [0, 1].map((axis) => Math.floor(from[axis] + ((to[axis] - from[axis]) * (step + 1)) / count));
    const cells = Array.from({ length: count }, (_, step) => along(step)).filter(([x, y]) => x >= 0 && y >= 0 && x < match.width && y < match.height);
    if (cells.length) this.send("use", { tool: this.tool, cells });
    if (this.tool === "source" || !match.squads[0].unit) return;
    // A match takes the change in its next tick, which may be a long way off while it is paused.
    const [kinds, walls] = [match.terrain.cells, this.tool === "wall"];
    for (const cell of cells.map(([x, y]) => y * match.width + x)) {
      if (kinds[cell] >= THEME.firstPassable === walls) kinds[cell] = walls ? THEME.wall : THEME.firstPassable;
    }
    match.terrain.made++;
    this.stale = true;
  }

  watchInput() {
    const { canvas, keys } = this;
    for (const name of ["pointerdown", "pointermove", "pointerup"]) {
      canvas.addEventListener(name, (event) => {
        if (!this.camera?.scale) return;
        const { left, top, scale } = this.camera;
        const place = [(event.offsetX - left) / scale, (event.offsetY - top) / scale];
        if (name === "pointerdown") canvas.setPointerCapture(event.pointerId);
        if (event.buttons & 1 && canvas.hasPointerCapture(event.pointerId) && this.tool && this.tool !== "steer") this.drag((name !== "pointerdown" && this.pointer) || place, place);
        Object.assign(this, { pointer: place, buttons: event.buttons });
      });
    }
    canvas.addEventListener("mousedown", (event) => (event.stopPropagation(), canvas.focus({ preventScroll: true })));
    canvas.addEventListener("pointerleave", () => (this.pointer = null));
    canvas.addEventListener("contextmenu", (event) => (event.preventDefault(), event.stopPropagation()));
    canvas.addEventListener("blur", () => keys.clear());
    for (const name of ["keydown", "keyup"]) {
      canvas.addEventListener(name, (event) => {
        const key = event.key.toLowerCase();
        if (!(key in KEYS) || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        event.stopPropagation();
        if (name === "keyup") keys.delete(key);
        else keys.add(key);
        // The next tick is asked for early, so that the key need not wait for the clock.
        if (this.playing && !event.repeat && this.due >= 0 && this.waiting < MAX_WAITING) (this.due--, this.request(1));
      });
    }
  }

  close() {
    cancelAnimationFrame(this.animation);
    this.resizer.disconnect();
    this.model.off("msg:custom", this.listener);
    this.style.remove();
    if (LiveView.players.get(this.still) === this) LiveView.players.delete(this.still);
  }
}

/** For each widget, the one view of it that may be playing. */
LiveView.players = new Map();

export default {
  render({ model, el }) {
    const view = new LiveView(model, el);
    return () => view.close();
  },
};
