// The clock, the controls and the keyboard.

const SPEEDS = [...new Set([0.1, 0.25, 0.5, 1, 2, 4, 8, 16, DATA.speed])].sort((a, b) => a - b);
const byId = (id) => document.getElementById(id);

/** Game time in ticks, with fractions while it plays. */
class Clock {
  constructor(end, onChange) {
    Object.assign(this, { end, onChange, time: 0, speed: DATA.speed, playing: false, lastStamp: null });
  }

  toggle() {
    this.playing = !this.playing;
    this.lastStamp = null;
    this.time = this.playing && this.time >= this.end ? 0 : Math.floor(this.time);
    this.onChange();
  }

  seek(tick) {
    this.playing = false;
    this.time = clamp(tick, 0, this.end);
    this.onChange();
  }

  step(ticks) {
    this.seek(Math.floor(this.time) + ticks);
  }

  advance(stamp) {
    if (!this.playing) return;
    // A hidden tab gets no animation frames, and should go on from where it was left.
    const elapsed = Math.min(stamp - (this.lastStamp ?? stamp), 250) / 1000;
    this.lastStamp = stamp;
    this.time = Math.min(this.time + elapsed * TICKS_PER_SECOND * this.speed, this.end);
    this.playing = this.time < this.end;
  }
}

class Viewer {
  constructor(matches) {
    const redraw = () => this.redraw();
    const root = byId("viewer");
    root.style.setProperty("--aspect", matches.reduce((sum, match) => sum + match.width / match.height, 0));
    root.classList.toggle("framed", window !== window.top);
    root.hidden = false;
    this.matches = matches;
    this.layers = new Set(DATA.layers);
    this.clock = new Clock(Math.max(...matches.map((match) => match.ticks)), redraw);
    const focuses = {};
    this.panes = matches.map((match, index) => {
      const focus = (focuses[[match.width, match.height]] ??= { zoom: 1, x: 0, y: 0 });
      return new Pane(byId("panes").children[index], match, focus, redraw);
    });
    this.timeline = new Timeline(byId("timeline"), matches, this.clock);
    this.addLayerButtons();
    this.addControls();
    this.addKeys();
    this.draw();
    this.playWhenSeen(root);
  }

  redraw() {
    this.request ??= requestAnimationFrame((stamp) => {
      this.request = null;
      // The clock waits for a field that is catching up, or on a large map it never would.
      if (this.complete) this.clock.advance(stamp);
      this.draw();
    });
  }

  draw() {
    const { clock, layers } = this;
    this.complete = this.panes.map((pane) => pane.draw(clock.time, layers)).every(Boolean);
    this.timeline.update();
    setText(byId("time"), `${seconds(Math.floor(clock.time))} of ${seconds(clock.end)} s · tick ${Math.floor(clock.time)}`);
    byId("play").ariaLabel = clock.playing ? "Pause" : "Play";
    byId("state-key").hidden = !layers.has("states");
    for (const button of byId("layers").children) button.ariaPressed = layers.has(button.dataset.layer);
    if (clock.playing || !this.complete) this.redraw();
  }

  addLayerButtons() {
    for (const button of byId("layers").children) {
      const { layer } = button.dataset;
      if (this.matches.every((match) => layer in match.missingLayers)) {
        Object.assign(button, { disabled: true, title: this.matches[0].missingLayers[layer] });
        this.layers.delete(layer);
      }
      button.addEventListener("click", () => {
        if (!this.layers.delete(layer)) this.layers.add(layer);
        this.redraw();
      });
    }
    THEME.states.forEach((state, index) => {
      if (!state.letter || !this.matches.some((match) => match.states.includes(index))) return;
      byId("state-key").append(element("li", badgeSprite(state, 7), element("span", state.name)));
    });
  }

  addControls() {
    const { clock } = this;
    const actions = {
      restart: () => clock.seek(0),
      back: () => clock.step(-1),
      play: () => clock.toggle(),
      forward: () => clock.step(1),
      "zoom-out": () => this.moveCameras((camera) => camera.zoom(1 / 1.5)),
      "zoom-in": () => this.moveCameras((camera) => camera.zoom(1.5)),
      fit: () => this.moveCameras((camera) => camera.zoom(0)),
      help: () => byId("guide").showModal(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
    byId("speed").append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed, false, speed === clock.speed)));
    byId("speed").addEventListener("change", () => this.changeSpeed(0));
    // After a click, Space should play or pause, not press that button again.
    document.addEventListener("click", (event) => event.detail && event.target.closest("button, input")?.blur());
  }

  addKeys() {
    const { clock } = this;
    const press = (id) => () => byId(id).click();
    const pan = (right, down) => () => this.moveCameras((camera) => camera.pan(60 * right, 60 * down));
    const keys = {
      " ": press("play"),
      arrowleft: (event) => clock.step(event.shiftKey ? -TICKS_PER_SECOND : -1),
      arrowright: (event) => clock.step(event.shiftKey ? TICKS_PER_SECOND : 1),
      home: press("restart"),
      end: () => clock.seek(clock.end),
      "[": () => this.seekEvent(-1),
      "]": () => this.seekEvent(1),
      "<": () => this.changeSpeed(-1),
      ">": () => this.changeSpeed(1),
      "+": press("zoom-in"),
      "=": press("zoom-in"),
      "-": press("zoom-out"),
      0: press("fit"),
      w: pan(0, -1),
      a: pan(-1, 0),
      s: pan(0, 1),
      d: pan(1, 0),
      n: () => this.inspectNext(),
      f: () => this.panes.forEach(({ inspector }) => inspector.agent !== null && inspector.follow.click()),
      v: () => this.panes.forEach((pane) => pane.nextTeam()),
      escape: () => this.panes.forEach(({ inspector }) => inspector.select(null)),
      "?": press("help"),
    };
    [...byId("layers").children].forEach((button, index) => (keys[index + 1] = () => button.click()));
    document.addEventListener("keydown", (event) => {
      const action = keys[event.key.toLowerCase()];
      // Many keyboards need AltGr, which is Ctrl and Alt, or Option for the brackets.
      const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
      const taken = byId("guide").open || (event.key === " " && event.target.matches("button, input, select"));
      if (!action || shortcut || taken) return;
      event.preventDefault();
      action(event);
    });
  }

  changeSpeed(by) {
    const menu = byId("speed");
    menu.selectedIndex = clamp(menu.selectedIndex + by, 0, SPEEDS.length - 1);
    this.clock.speed = SPEEDS[menu.selectedIndex];
  }

  moveCameras(move) {
    new Map(this.panes.map(({ camera }) => [camera.focus, camera])).forEach(move);
    this.redraw();
  }

  seekEvent(direction) {
    const now = Math.floor(this.clock.time);
    const distances = this.matches.map((match) => {
      const { tick } = match.events;
      let row = direction > 0 ? lowerBound(tick, now + 1) : lowerBound(tick, now) - 1;
      while (row in tick && !match.notable(row)) row += direction;
      return row in tick ? Math.abs(tick[row] - now) : Infinity;
    });
    this.clock.seek(now + direction * Math.min(...distances));
  }

  inspectNext() {
    const living = this.panes.flatMap(({ match, inspector, visibility }) => {
      return [...match.squadOf.keys()].filter((agent) => visibility.sees(agent)).map((agent) => ({ inspector, agent }));
    });
    const next = living[(living.findIndex(({ inspector, agent }) => inspector.agent === agent) + 1) % living.length];
    for (const { inspector } of this.panes) inspector.select(inspector === next?.inspector ? next.agent : null);
  }

  playWhenSeen(root) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      if (!this.clock.playing) this.clock.toggle();
    }, { threshold: 0.3 });
    observer.observe(root);
  }
}

/** A frame from another origin cannot be reached, and keeps the height that it was given. */
function fitFrameToPage() {
  const frame = window.frameElement;
  if (!frame) return;
  const fit = () => {
    const { height } = document.body.getBoundingClientRect();
    if (height) frame.style.height = `${Math.ceil(height)}px`; // it is 0 while a notebook hides the cell
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.body);
}

let viewer;
Promise.all(DATA.matches.map((match) => Match.unpack(match)))
  .then((matches) => {
    viewer = new Viewer(matches);
    byId("status").hidden = true;
    fitFrameToPage();
  })
  .catch((error) => {
    setText(byId("status"), `This browser could not open the replay: ${error.message}`);
    throw error;
  });
