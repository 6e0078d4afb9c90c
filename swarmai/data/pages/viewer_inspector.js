// The card about one agent. Names reach the page only as text nodes.

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

class Inspector {
  constructor(root, match, onChange) {
    this.root = root;
    this.match = match;
    this.onChange = onChange;
    this.agent = null;
    this.follow = root.querySelector(".follow");
    this.follow.addEventListener("change", onChange);
    root.querySelector(".close").addEventListener("click", () => this.select(null));
  }

  select(agent) {
    const { match } = this;
    this.agent = agent;
    this.root.hidden = agent === null;
    if (agent === null) this.follow.checked = false;
    else this.ownEvents = [...match.events.tick.keys()].filter((row) => match.actor(row) === agent);
    this.onChange();
  }

  facts(visibility, scent) {
    const { frame } = visibility;
    const { match, agent } = this;
    const squad = match.squadOf[agent];
    const [x, y] = [match.x(agent, frame), match.y(agent, frame)];
    const facts = [["Unit", squad.unit], ["Strategy", squad.strategy]];
    if (squad.neutral || squad.team !== squad.name) facts.push(["Team", squad.neutral ? "neutral" : squad.team]);
    if (squad.vital) facts.push(["Vital", "its team is out without this squad"]);
    if (!visibility.watched[agent]) {
      return [...facts, ["Last seen", visibility.lost.has(agent) ? `at ${seconds(visibility.since[agent] - 1)} s` : "never"]];
    }
    if (match.alive(agent, frame)) {
      // Positions are rounded, so a speed over a single tick would flicker.
      const before = Math.max(frame - 3, match.birth(agent, frame));
      const step = Math.hypot(x - match.x(agent, before), y - match.y(agent, before)) / Math.max(frame - before, 1);
      facts.push(
        ["State", THEME.states[match.state(agent, frame)].name + (match.leads(agent, frame) ? ", leader" : "")],
        ["Health", `${+match.health(agent, frame).toPrecision(4)} of ${squad.health}`],
        ["Speed", `${(step * TICKS_PER_SECOND).toFixed(1)} cells/s`],
      );
      if (visibility.owns(squad) && match.aim(agent, frame) >= 0) facts.push(["Aims at", match.name(match.aim(agent, frame))]);
      if (scent?.squad === squad) facts.push(["Scent", scent.values[scent.index(x, y)].toExponential(1)]);
    } else if (frame < squad.enter) {
      return [...facts, ["State", `enters at ${seconds(squad.enter)} s`]];
    } else {
      let death = frame;
      while (match.fallen(agent, death - 1)) death--;
      facts.push(["State", `died at ${seconds(death)} s`]);
    }
    const done = (kind) => this.ownEvents.filter((row) => match.events.kind[row] === kind && match.events.tick[row] <= frame);
    const damage = done(KIND.hit).reduce((sum, row) => sum + match.events.value[row], 0);
    facts.push(["Position", `${x.toFixed(1)}, ${y.toFixed(1)}`], ["Damage", `${+damage.toPrecision(4)} dealt`]);
    return [...facts, ["Kills", `${done(KIND.kill).length}`]];
  }

  /** `across` is the agent's place in the pane, from 0 to 1. The card keeps out of its way. */
  update(visibility, scent, moreFacts, across) {
    setText(this.root.querySelector("h2"), this.match.name(this.agent));
    const cells = [...this.facts(visibility, scent), ...moreFacts].flatMap(([name, value]) => [element("dt", name), element("dd", value)]);
    this.root.querySelector("dl").replaceChildren(...cells);
    const margin = innerWidth - this.root.parentElement.getBoundingClientRect().right;
    const fitsInMargin = !this.root.parentElement.nextElementSibling && margin > this.root.offsetWidth + 24;
    this.root.classList.toggle("outside", fitsInMargin);
    if (Math.abs(across - 0.5) > 0.05) this.root.classList.toggle("left", across > 0.5);
  }
}
