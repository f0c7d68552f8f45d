import { BACKGROUND, TAU, TEAMS, TEXT } from "field_pen";

// For the classes that are on neither side. Each has a colour and a number of corners; 0 is a dot.
const LOOKS = [["#d9c89e", 0], ["#63d6ad", 4], ["#cc79a7", 3], ["#b9c2d0", 6], ["#f0e442", 5], ["#ff7a45", 0]];
const GRID_LINES = 16;
const UNSEEN = 0.4, FALLEN = 0.22; // opacities

export const isFallen = (object) => object.max_health > 0 && object.health <= 0;

// Draws what only a user's game has: its ground, shapes and frames, and the objects that its agents see.
export class GamePainter {
  constructor(pen, scenery, layers) {
    Object.assign(this, { pen, scenery, layers, hasFrame: !!layers.image });
    this.isFrameAlone = this.hasFrame && !scenery.has_own_bounds; // nothing says where its positions lie in the frame
  }

  colour(name) {
    return name === "a" || name === "b" ? TEAMS[(name === "b") ^ this.scenery.is_swapped] : name;
  }

  ground(shapes) {
    const { pen, scenery, layers } = this, [west, south, east, north] = scenery.bounds;
    if (scenery.world) return;
    const [left, one] = pen.at({ x: west, y: north }), [right, other] = pen.at({ x: east, y: south });
    const box = [left, Math.min(one, other), right - left, Math.abs(one - other)];
    pen.box(...box, 6);
    pen.fill(this.colour(scenery.color ?? "#171c24"));
    if (!(layers.ground_image || layers.image)) this.grid();
    for (const image of [layers.ground_image, layers.image]) if (image) pen.context.drawImage(image, ...box);
    for (const shape of [...(layers.kept_shapes ?? []), ...shapes]) this.shape(...shape);
  }

  // It gives a sense of scale, and shows when the view moves.
  grid() {
    const { pen } = this, [west, south, east, north] = this.scenery.bounds;
    const step = Math.max(east - west, north - south) / GRID_LINES;
    pen.context.beginPath();
    for (let at = 1; at < GRID_LINES; at += 1) {
      const x = west + at * step, y = south + at * step;
      const lines = [x < east && [{ x, y: south }, { x, y: north }], y < north && [{ x: west, y }, { x: east, y }]];
      for (const [from, to] of lines.filter(Boolean)) {
        pen.context.moveTo(...pen.at(from));
        pen.context.lineTo(...pen.at(to));
      }
    }
    pen.stroke(TEXT, 0.99 / devicePixelRatio, 0.045);
  }

  frameAlone({ actions, character }) {
    const { pen, layers: { image } } = this, { width, height } = pen.view;
    const scale = Math.min((width - 16) / image.width, (height - 56) / image.height);
    const [across, down] = [image.width * scale, image.height * scale], top = (height - down) / 2 - 12;
    pen.context.globalAlpha = 1;
    pen.context.drawImage(image, (width - across) / 2, top, across, down);
    pen.box((width - across) / 2, top, across, down);
    pen.stroke("#39424f", 1, 1);
    const [, action] = actions.find(([who]) => who === character) ?? [], own = this.scenery.characters[character];
    if (action && own) pen.text(`${own.name}: ${action}`, width / 2, top + down + 18, TEAMS[own.side], 1, "500 14px");
  }

  shape(kind, numbers, name, fillOrText) {
    const { pen } = this, colour = this.colour(name), points = [];
    for (let at = 0; at + 1 < numbers.length; at += 2) points.push(pen.at({ x: numbers[at], y: numbers[at + 1] }));
    if (kind === "text") return pen.text(String(fillOrText), ...points[0], colour);
    if (kind === "circle") pen.circle(...points[0], Math.abs(numbers[2] ?? 0) * pen.view.scale);
    else pen.line(points);
    if (kind === "polygon") pen.context.closePath();
    if (fillOrText) pen.fill(colour);
    else pen.stroke(colour, 1.5, 1);
  }

  // Over the game's own frame, which already shows the character.
  outline(x, y, radius, side, badge) {
    this.pen.unit(side, x, y, radius);
    this.pen.stroke(TEAMS[side], 2, 1);
    this.pen.box(x - 10, y - radius - 19, 20, 14, 4);
    this.pen.fill(TEAMS[side]);
    this.pen.text(badge, x, y - radius - 11.5, BACKGROUND, 1, "700 11px");
  }

  object(object) {
    const { pen } = this, [x, y] = pen.at(object), isDown = isFallen(object);
    const alpha = isDown ? FALLEN : object.is_seen ? 1 : UNSEEN, isUnit = object.colour || object.max_health;
    const radius = pen.radius * (this.hasFrame || isUnit ? 0.9 : 0.45), colour = this.colourOf(object);
    if (!isDown) pen.arrow([x, y], pen.positions.get(object.target), pen.radius + 6, colour, 1, 0.4 * alpha);
    if (!isDown && !this.hasFrame) pen.facing(x, y, object.facing, radius * 1.6 + 3, colour, alpha);
    this.sign(object, x, y, radius);
    if (this.hasFrame) return pen.stroke(colour, 1.5, alpha);
    pen.fill(colour, alpha);
    pen.stroke(BACKGROUND, 1.5, alpha);
    const id = object.name.slice(object.group.length + 1);
    if (isUnit && /^\w{1,2}$/.test(id)) pen.text(id, x, y + 0.5, BACKGROUND, 1, `700 ${radius * 1.1}px`);
    const half = Math.max(radius, 6), top = y - radius * 1.25 - 5;
    if (object.max_health && !isDown) pen.gauge(x, top, half, object.health / object.max_health, colour, alpha);
  }

  // Only the selected character's target is named, since names on all would hide the field.
  nameTarget({ poses, objects, character }) {
    const { pen } = this, own = poses.find((pose) => pose.character === character && !pose.is_down);
    const target = objects.find((each) => each.entity === own?.target);
    if (!target) return;
    const [x, y] = pen.at(target), radius = pen.radius * (target.colour || target.max_health || this.hasFrame ? 1.2 : 0.5);
    pen.circle(x, y, radius + 4);
    pen.stroke(TEXT, 1.5, 0.9, [3, 3]);
    pen.label(target.name, [x, y], radius, TEXT, 0.9, true);
  }

  // `known` keeps each class that has been on the field, so that the legend holds still.
  legend(known, objects) {
    const { pen } = this;
    for (const { group, colour } of objects) known.set(`${group} ${colour}`, { group, colour });
    if (this.isFrameAlone || !known.size) return;
    let [x, y] = [16, 16];
    for (const key of [...known.keys()].sort()) {
      pen.context.font = "500 12px Roboto, sans-serif";
      const kind = known.get(key), width = pen.context.measureText(kind.group).width;
      if (x > 16 && x + width > pen.view.width - 100) [x, y] = [16, y + 20];
      pen.box(x - 10, y - 10, width + 28, 20, 5);
      pen.fill(BACKGROUND, 0.85);
      this.sign(kind, x, y, 4.5);
      pen.fill(this.colourOf(kind));
      pen.text(kind.group, x + 10 + width / 2, y + 0.5, "#aab4c4");
      x += width + 30;
    }
  }

  lookOf({ group }) {
    return LOOKS[Math.max(this.scenery.classes.indexOf(group), 0) % LOOKS.length];
  }

  colourOf(object) {
    return TEAMS[object.colour - 1] ?? this.lookOf(object)[0];
  }

  sign(object, x, y, radius) {
    const [, corners] = this.lookOf(object);
    if (object.colour || !corners) return this.pen.unit(object.colour === 2, x, y, radius);
    const angles = Array.from({ length: corners }, (_, at) => (TAU * (at + 0.5)) / corners), reach = 1.2 * radius;
    this.pen.line(angles.map((angle) => [x + reach * Math.sin(angle), y + reach * Math.cos(angle)]));
    this.pen.context.closePath();
  }
}
