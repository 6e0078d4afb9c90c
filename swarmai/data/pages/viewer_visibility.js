// What a pane shows of its match: all of it, or what one team knows. So does visibility.py.

const [LOST, SEEN] = [0, 1]; // a sighting is one of these, or else the agent is forgotten

class Visibility {
  /** With a team of null, everything is in sight. */
  constructor(match, team) {
    this.match = match;
    this.team = team;
    this.frame = Infinity;
  }

  /** Whether it knows the squad's plans. */
  owns(squad) {
    return this.team === null || (squad.team === this.team && !squad.neutral);
  }

  /** Whether it sees an author's drawings. Layers are open to all, and what the rules draw to no team. */
  shows(author) {
    const { squads } = this.match;
    return author < squads.length ? this.owns(squads[author]) : author > squads.length || this.team === null;
  }

  seek(frame) {
    const { match } = this;
    if (frame < this.frame) {
      this.frame = -1;
      this.watched = Uint8Array.from(match.squadOf, (squad) => this.owns(squad)); // in sight now, or when it died
      this.since = Uint32Array.from(match.squadOf, (squad) => squad.enter); // the frame in which that last changed
      this.lost = new Set();
    }
    if (this.team !== null && frame !== this.frame) {
      const { team, agent, seen, tick } = match.sightings;
      const own = match.teams.indexOf(this.team);
      for (const row of match.rows(match.sightings, this.frame + 1, frame)) {
        if (team[row] !== own) continue;
        [this.watched[agent[row]], this.since[agent[row]]] = [seen[row] === SEEN, tick[row]];
        if (seen[row] !== LOST) this.lost.delete(agent[row]);
        else this.lost.add(agent[row]);
      }
      this.light(frame);
    }
    this.frame = frame;
  }

  sees(agent) {
    return Boolean(this.watched[agent]) && this.match.alive(agent, this.frame);
  }

  /** The living enemies that are out of sight, each with the frame in which it was last seen. */
  remembered() {
    const lives = (agent) => this.match.squadOf[agent].neutral || this.match.alive(agent, this.frame);
    return [...this.lost].filter(lives).map((agent) => [agent, this.since[agent] - 1]);
  }

  seesCell(x, y) {
    return this.team === null || this.shade[Math.floor(y) * this.match.width + Math.floor(x)] === 0;
  }

  /** Paints `canvas`, a pixel for each cell, with fog wherever none of the team's agents can see. */
  light(frame) {
    const { match } = this;
    const eyes = new Map();
    match.squadOf.forEach((squad, agent) => {
      if (!this.owns(squad) || !match.alive(agent, frame)) return;
      const cell = Math.floor(match.y(agent, frame)) * match.width + Math.floor(match.x(agent, frame));
      eyes.set(cell, Math.max(eyes.get(cell) ?? 0, squad.vision));
    });
    const key = `${match.terrain.made} ${[...eyes]}`;
    if (key === this.litFrom) return;
    this.litFrom = key;
    this.canvas ??= makeCanvas(match.width, match.height);
    this.image ??= new ImageData(match.width, match.height);
    this.shade = new Uint32Array(this.image.data.buffer).fill(packColors([THEME.fog])[0]);
    for (const [cell, vision] of eyes) this.lightFrom(cell % match.width, Math.floor(cell / match.width), vision);
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }

  lightFrom(x, y, vision) {
    const { width, height } = this.match;
    const reach = Math.floor(vision);
    for (let row = Math.max(y - reach, 0); row <= Math.min(y + reach, height - 1); row++) {
      for (let column = Math.max(x - reach, 0); column <= Math.min(x + reach, width - 1); column++) {
        const cell = row * width + column;
        const near = (column - x) ** 2 + (row - y) ** 2 <= vision ** 2;
        if (near && this.shade[cell] && this.isClear(cell, x - column, y - row)) this.shade[cell] = 0;
      }
    }
  }

  /** Whether no wall lies between the centres of a cell and of another at an offset, as in the core's sight.c. */
  isClear(cell, right, down) {
    const terrain = this.match.terrain.cells;
    const [across, along] = [Math.abs(right), Math.abs(down)];
    const [stepX, stepY] = [right < 0 ? -1 : 1, (down < 0 ? -1 : 1) * this.match.width];
    const end = cell + right + down * this.match.width;
    for (let lead = along - across; terrain[cell] !== THEME.wall; ) {
      if (cell === end) return true;
      if (lead === 0 && terrain[cell + stepX] === THEME.wall) return false;
      cell += lead < 0 ? stepX : stepY;
      lead += lead < 0 ? 2 * along : -2 * across;
    }
    return false;
  }
}
