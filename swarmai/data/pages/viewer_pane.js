// One match on the page: its map, its legend and its inspector.

const SCENT_MILLISECONDS = 40; // at a stretch, so that the controls answer while a field catches up
const STALE_SCENT_TICKS = 150; // an older picture would mislead, but hiding a newer one would flicker

class Pane {
  constructor(root, match, focus, redraw) {
    const find = (selector) => root.querySelector(selector);
    this.match = match;
    this.canvas = find(".stage > canvas");
    this.progress = find(".progress");
    this.scale = find(".scale");
    this.camera = new Camera(this.canvas, match, focus);
    this.probe = find(".probe");
    this.score = find(".score");
    this.pointer = null;
    this.drawings = match.authors.map((_, index) => new Drawings(match, index));
    this.painter = new Painter(match, this.camera, this.drawings);
    this.inspector = new Inspector(find(".inspector"), match, redraw);
    find(".stage").style.aspectRatio = match.width / match.height;
    setText(find(".outcome"), `${match.outcome} · seed ${match.seed}`);
    this.counts = match.squads.map((squad) => this.addToLegend(squad));
    this.fieldKeys = this.drawings.filter((drawn) => drawn.hasFields).map((drawn) => new FieldKey(drawn));
    this.scale.before(...this.fieldKeys.map((key) => key.root));
    this.offerScents(redraw);
    this.offerTeams(find(".known-to"), redraw);
    watchGestures(this.camera, {
      onMove: redraw,
      onDrag: () => (this.inspector.follow.checked = false),
      onClick: (point) => this.inspector.select(this.painter.agentAt(point)),
      onHover: (point) => this.canvas.classList.toggle("over-agent", this.painter.agentAt(point) !== null),
    });
    for (const name of ["pointerdown", "pointermove", "pointerleave"]) {
      this.canvas.addEventListener(name, (event) => {
        // A finger leaves as it lifts, and only then can its value be read.
        const gone = name === "pointerleave" && event.pointerType !== "touch";
        this.pointer = gone ? null : { x: event.offsetX, y: event.offsetY };
        this.updateProbe();
      });
    }
    new ResizeObserver(redraw).observe(this.canvas);
  }

  addToLegend(squad) {
    const count = element("span");
    count.style.minWidth = `${Math.max(2 * `${squad.count}`.length + 0.7, squad.enter ? this.countOf(squad, 0).length - 1 : 0)}ch`;
    const item = element("li", markerSprite(squad, 5), element("b", squad.name), element("span", squad.strategy), count);
    item.title = `${squad.count} × ${squad.unit}, ${squad.neutral ? "neutral" : `team ${squad.team}`}${squad.vital ? ", vital" : ""}`;
    this.scale.before(item);
    return count;
  }

  countOf(squad, frame) {
    return frame < squad.enter ? `at ${+seconds(squad.enter)} s` : `${this.match.survivors(squad, frame)}/${squad.count}`;
  }

  offerTeams(menu, redraw) {
    const teams = [null, ...(this.match.fog ? this.match.teams : [])];
    menu.append(...teams.map((team) => new Option(team === null ? "Show everyone" : `Known to ${team}`)));
    menu.parentElement.hidden = !this.match.fog;
    menu.selectedIndex = Math.max(teams.indexOf(DATA.team), 0);
    this.nextTeam = (by = 1) => {
      menu.selectedIndex = (menu.selectedIndex + by) % teams.length;
      this.visibility = new Visibility(this.match, teams[menu.selectedIndex]);
      const scents = this.scale.querySelector("select");
      const own = this.match.squads.filter((squad) => squad.scent).findIndex((squad) => this.visibility.owns(squad));
      if (own >= 0 && !this.visibility.owns(this.scentSquad)) {
        scents.selectedIndex = own;
        scents.dispatchEvent(new Event("change"));
      }
      redraw();
    };
    menu.addEventListener("change", () => this.nextTeam(0));
    this.nextTeam(0);
  }

  offerScents(redraw) {
    const scented = this.match.squads.filter((squad) => squad.scent);
    const menu = this.scale.querySelector("select");
    menu.append(...scented.map((squad) => new Option(scented.length > 1 ? `${squad.name}'s scent` : "scent")));
    menu.disabled = scented.length < 2;
    const choose = () => {
      this.scentSquad = scented[menu.selectedIndex];
      this.scentPicture = null;
      if (this.scentSquad) this.labelScale(this.scentSquad.scent);
      redraw();
    };
    menu.addEventListener("change", choose);
    choose();
  }

  labelScale({ colors, decades }) {
    const exponent = `${Math.log10(DATA.strength) - decades}`.replace("-", "−");
    this.scale.querySelector(".faintest").replaceChildren("10", element("sup", exponent));
    const stops = colors.map(([red, green, blue]) => `rgb(${red} ${green} ${blue})`);
    this.scale.querySelector(".bands").style.background = `linear-gradient(to right, ${stops})`;
  }

  /** The scent at a frame, or a recent one while that is being worked out, or else null. */
  scentAt(frame) {
    this.scentPicture ??= new ScentPicture(new Scent(this.match, this.scentSquad));
    const { scent } = this.scentPicture;
    if (scent.seek(frame, SCENT_MILLISECONDS)) this.scentPicture.update();
    else setText(this.progress, `Working out the scent: ${seconds(scent.frame)} of ${seconds(frame)} s`);
    return Math.abs(this.scentPicture.frame - frame) <= STALE_SCENT_TICKS ? this.scentPicture : null;
  }

  /** The name and the value of each field that is drawn at a position. */
  valuesAt(x, y) {
    const values = this.drawings.map((drawn) => [drawn, drawn.textAt(x, y)]).filter(([, text]) => text !== null);
    return values.map(([{ label, shown }, text]) => [label, `${text} at tick ${shown.drawn}`]);
  }

  /** Gives the values under the pointer, on the side of it that has more room. */
  updateProbe() {
    const { camera, pointer, probe } = this;
    const [x, y] = pointer ? [(pointer.x - camera.left) / camera.scale, (pointer.y - camera.top) / camera.scale] : [-1, -1];
    const values = this.valuesAt(x, y);
    probe.hidden = !values.length;
    if (probe.hidden) return;
    setText(probe, [`Cell ${Math.floor(x)}, ${Math.floor(y)}`, ...values.map((value) => value.join(" "))].join("\n"));
    const shift = (place, room) => (place > room / 2 ? "calc(-100% - 12px)" : "12px");
    const translate = `${shift(pointer.x, camera.width)} ${shift(pointer.y, camera.height)}`;
    Object.assign(probe.style, { left: `${pointer.x}px`, top: `${pointer.y}px`, translate });
  }

  /** Draws the match, which holds its last frame once it is over. Returns whether the picture is complete. */
  draw(clockTime, layers) {
    const { match, camera, inspector, visibility } = this;
    const time = Math.min(clockTime, match.ticks);
    const frame = Math.floor(time);
    const { agent } = inspector;
    match.terrain.seek(frame);
    visibility.seek(frame);
    setText(this.score, match.score(frame));
    if (inspector.follow.checked && visibility.watched[agent]) Object.assign(camera.focus, { x: match.x(agent, time), y: match.y(agent, time) });
    camera.update();
    const scented = layers.has("scent") && Boolean(this.scentSquad) && visibility.owns(this.scentSquad);
    const picture = scented ? this.scentAt(frame) : null;
    const complete = !scented || this.scentPicture.scent.frame === frame;
    for (const drawn of this.drawings) drawn.seek(layers.has("drawings") && visibility.shows(drawn.index) ? frame : -1);
    this.painter.paint(time, layers, visibility, picture, agent);

    for (const key of this.fieldKeys) key.update();
    this.updateProbe();
    this.scale.hidden = !scented;
    this.progress.hidden = !scented || picture !== null;
    this.canvas.classList.toggle("zoomed", camera.focus.zoom > 1);
    match.squads.forEach((squad, index) => setText(this.counts[index], this.countOf(squad, frame)));
    if (agent !== null) {
      const values = visibility.sees(agent) ? this.valuesAt(match.x(agent, frame), match.y(agent, frame)) : [];
      inspector.update(visibility, complete ? picture?.scent : null, values, camera.x(match.x(agent, time)) / camera.width);
    }
    return complete;
  }
}
