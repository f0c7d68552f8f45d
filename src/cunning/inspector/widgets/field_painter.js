import { GamePainter, isFallen } from "field_game";
import { BACKGROUND, HARM, HEAL, Pen, TAU, TEAMS, TEXT, clamp, isCrowded } from "field_pen";

const PATCHES = { floor: "#1d232d", wall: "#434d5e", crate: "#5a5347", town: "#27303a" };
const ITEMS = { health: ["+", HEAL], armour: ["▲", "#b9c2d0"], weapon: ["★", "#f0e442"] };

// Draws one picture.
export class Painter extends Pen {
  constructor(context, view, scenery, picture, layers) {
    super(context, view);
    Object.assign(this, { scenery, picture });
    const size = scenery.character_size * view.scale;
    this.isCrowded = isCrowded(scenery, picture);
    this.radius = this.isCrowded ? clamp(0.42 * size, 7, 14) : clamp(size, 10, scenery.world ? 22 : 16);
    this.game = new GamePainter(this, scenery, layers);
    this.positions = new Map();
    for (const prop of [...picture.props, ...picture.objects]) this.positions.set(prop.entity, this.at(prop));
    for (const pose of picture.poses) this.positions.set(pose.character, this.at(pose));
    this.positions.delete(-1);
    for (const [x, y] of [...picture.poses, ...picture.objects.filter((each) => each.colour)].map((each) => this.at(each))) {
      this.labels.push({ x, y: y - 6, half: this.radius + 3, reach: this.radius + 17 });
    }
  }

  colourOf(character) {
    return TEAMS[this.scenery.characters[character]?.side] ?? TEXT;
  }

  paint() {
    const { picture, game } = this, selected = (pose) => pose.character === picture.character;
    if (game.isFrameAlone) return game.frameAlone(picture);
    game.ground(picture.shapes);
    this.scenery.patches.forEach((patch) => this.patch(patch));
    this.arrows(picture.arrows);
    picture.props.forEach((prop) => this.prop(prop));
    const poses = picture.poses.toSorted((a, b) => selected(a) - selected(b));
    const [fallen, living] = [true, false].map((isDown) => poses.filter((pose) => pose.is_down === isDown));
    const objects = picture.objects.toSorted((a, b) => a.is_seen - b.is_seen || a.colour - b.colour);
    for (const pose of fallen) this.character(pose, selected(pose));
    objects.filter(isFallen).forEach((each) => game.object(each));
    for (const pose of living) this.pathAndTarget(pose, selected(pose));
    objects.filter((each) => !isFallen(each)).forEach((each) => game.object(each));
    for (const pose of living) this.character(pose, selected(pose));
    const hasRoom = !(this.isCrowded || game.hasFrame);
    for (const pose of poses.toReversed()) if (selected(pose) || hasRoom) this.caption(pose, selected(pose));
    game.nameTarget(picture);
  }

  patch(patch) {
    const [x, y] = this.at(patch), width = patch.width * this.view.scale, height = patch.height * this.view.scale;
    const left = Math.round(x - width / 2), top = Math.round(y - height / 2);
    if (patch.is_round) this.circle(x, y, width / 2);
    else this.box(left, top, Math.round(x + width / 2) - left, Math.round(y + height / 2) - top);
    this.fill(PATCHES[patch.role]);
    if (patch.shade) this.fill("#7f93b2", patch.shade * 0.3);
    if (patch.is_round) this.stroke("#39424f", 1.5, 1);
    if (patch.role === "town") this.text("town", x, y, TEXT, 0.4);
  }

  // Thin and square-ended, which is far faster without a graphics card.
  arrows(arrows) {
    for (const shade of [1, 2, 3]) {
      this.context.beginPath();
      for (const [x, y, angle, strength] of arrows.filter((arrow) => Math.ceil(3 * arrow[3]) === shade)) {
        const [left, top] = this.at({ x, y }), half = 2.5 + 5 * strength;
        const dx = half * Math.cos(angle), dy = -half * Math.sin(angle);
        this.context.moveTo(left - dx, top - dy);
        this.context.lineTo(left + dx, top + dy);
        this.arrowhead(left + dx, top + dy, -angle, 4);
      }
      this.stroke("#93a1b8", 0.99 / devicePixelRatio, 0.1 + 0.08 * shade);
    }
  }

  prop(prop) {
    const [x, y] = this.at(prop), colour = this.colourOf(prop.owner), small = this.radius * 0.55;
    if (prop.kind === "trap") {
      this.circle(x, y, Math.max(prop.size * this.view.scale, 5));
      this.fill(colour, 0.1);
      this.stroke(colour, 1, 0.7, [3, 3]);
      this.text("×", x, y, colour, 0.8);
    } else if (prop.kind === "missile") {
      this.circle(x, y, 3.5);
      this.fill(colour);
    } else if (prop.kind === "monster" && prop.level > 0) {
      if (this.positions.has(prop.target)) {
        this.line([[x, y], this.positions.get(prop.target)]);
        this.stroke(HARM, 1, 0.6);
      }
      this.line([[x, y - small], [x + small, y + small], [x - small, y + small]]);
      this.fill("#cc79a7", 0.4 + 0.6 * Math.min(prop.level, 1));
    } else if (prop.kind && prop.kind !== "monster") {
      const [sign, tint] = ITEMS[prop.kind] ?? ["▪", "#93a1b8"];
      this.text(sign, x, y, tint, prop.level ? 0.9 : 0.2, "700 13px");
      if (prop.kind === "weapon") this.text(prop.name, x, y + 13, tint, prop.level ? 0.6 : 0.2, "10px");
    }
  }

  pathAndTarget(pose, isSelected) {
    const from = this.positions.get(pose.character), colour = this.colourOf(pose.character);
    const path = this.picture.paths.filter(([character]) => character === pose.character);
    this.line([from, ...path.map(([, x, y]) => this.at({ x, y }))]);
    this.stroke(colour, 2, isSelected ? 0.8 : 0.35, [2, 5]);
    const to = pose.aim ? this.at(pose.aim) : this.positions.get(pose.cast ? pose.cast_target : pose.target);
    const alpha = isSelected ? 0.9 : 0.4;
    this.arrow(from, to, this.radius + 6, colour, isSelected ? 1.75 : 1, alpha);
  }

  character(pose, isSelected) {
    const { radius: r, picture } = this, [x, y] = this.positions.get(pose.character);
    const { side, badge } = this.scenery.characters[pose.character], isDown = pose.is_down, alpha = pose.is_idle ? 0.4 : 1;
    if (isSelected || pose.character === picture.player_target) {
      this.circle(x, y, r * 1.25 + (this.isCrowded ? 2 : 5));
      this.stroke(TEXT, 1.5, 0.9, isSelected ? [] : [4, 3]);
    }
    const tip = r * 1.25, size = r * (badge.length > 1 ? 1 : 1.1);
    if (this.game.hasFrame) return isDown || this.game.outline(x, y, tip, side, badge);
    if (!isDown) this.facing(x, y, pose.facing, r * 1.6, TEAMS[side], alpha);
    this.unit(side, x, y, r);
    this.fill(isDown ? BACKGROUND : TEAMS[side], isDown ? 0.5 : alpha);
    this.stroke(isDown ? TEAMS[side] : BACKGROUND, 1.5, isDown ? 0.35 : 1);
    this.text(isDown ? "†" : badge, x, y + 0.5, isDown ? TEAMS[side] : BACKGROUND, isDown ? 0.6 : 1, `700 ${size}px`);
    if (isDown) return;
    if (pose.cast) {
      this.circle(x, y, tip + 1.5, -TAU / 4, TAU * (pose.progress - 0.25));
      this.stroke("#f0e442", 2.5, 1);
    }
    const [top, half] = this.isCrowded ? [y - tip - 5, r] : [y - tip - 12, 15];
    if (pose.max_health) this.gauge(x, top, half, pose.health / pose.max_health, TEAMS[side], alpha);
    const effects = picture.effects.filter(([character]) => character === pose.character).slice(0, 6);
    effects.forEach(([, isHarmful], index) => {
      const left = x + (index - (effects.length - 1) / 2) * 6;
      if (isHarmful) this.line([[left - 3, top - 7], [left + 3, top - 7], [left, top - 1.5]]);
      else this.circle(left, top - 4.5, 2);
      this.fill(isHarmful ? HARM : HEAL);
    });
  }

  caption(pose, isSelected) {
    const centre = this.positions.get(pose.character), { actions, hits } = this.picture, radius = this.radius * 1.25;
    const [, action, age] = actions.findLast(([character]) => character === pose.character) ?? [];
    const colour = this.colourOf(pose.character);
    if (pose.cast) this.label(`${pose.cast}…`, centre, radius, colour, 1, isSelected);
    else if (action) this.label(action, centre, radius, colour, 1 - age * age * 0.8, isSelected);
    const taken = hits.filter(([character]) => character === pose.character);
    const amount = taken.reduce((sum, [, each]) => sum + each, 0);
    if (amount) this.label(`−${amount.toLocaleString("en")}`, centre, radius, HARM, 1 - taken.at(-1)[2] * 0.8);
  }
}
