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
    this.painter = new Painter(match, this.camera);
    this.inspector = new Inspector(find(".inspector"), match, redraw);
    find(".stage").style.aspectRatio = match.width / match.height;
    setText(find(".outcome"), `${match.outcome} · seed ${match.seed}`);
    this.counts = match.squads.map((squad) => this.addToLegend(squad));
    this.offerScents(redraw);
    watchGestures(this.camera, {
      onMove: redraw,
      onDrag: () => (this.inspector.follow.checked = false),
      onClick: (point) => this.inspector.select(this.painter.agentAt(point)),
      onHover: (point) => this.canvas.classList.toggle("over-agent", this.painter.agentAt(point) !== null),
    });
    new ResizeObserver(redraw).observe(this.canvas);
  }

  addToLegend(squad) {
    const count = element("span");
    count.style.minWidth = `${2 * `${squad.count}`.length + 0.7}ch`;
    const item = element("li", markerSprite(squad, 5), element("b", squad.name), element("span", squad.strategy), count);
    item.title = `${squad.count} × ${squad.unit}, team ${squad.team}`;
    this.scale.before(item);
    return count;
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

  /** Draws the match, which holds its last frame once it is over. Returns whether the picture is complete. */
  draw(clockTime, layers) {
    const { match, camera, inspector } = this;
    const time = Math.min(clockTime, match.ticks);
    const frame = Math.floor(time);
    const { agent } = inspector;
    if (inspector.follow.checked) Object.assign(camera.focus, { x: match.x(agent, time), y: match.y(agent, time) });
    camera.update();
    const scented = layers.has("scent") && Boolean(this.scentSquad);
    const picture = scented ? this.scentAt(frame) : null;
    const complete = !scented || this.scentPicture.scent.frame === frame;
    this.painter.paint(time, layers, picture, agent);

    this.scale.hidden = !scented;
    this.progress.hidden = !scented || picture !== null;
    this.canvas.classList.toggle("zoomed", camera.focus.zoom > 1);
    match.squads.forEach((squad, index) => setText(this.counts[index], `${match.survivors(squad, frame)}/${squad.count}`));
    if (agent !== null) {
      inspector.update(frame, complete ? picture?.scent : null, camera.x(match.x(agent, time)) / camera.width);
    }
    return complete;
  }
}
