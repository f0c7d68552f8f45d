// Blue circles and orange diamonds: Okabe and Ito's colours, and shapes for those who see none.
export const TEAMS = ["#56b4e9", "#e69f00"];
export const TEXT = "#e8ebf0", BACKGROUND = "#12151b", HARM = "#ff8fa3", HEAL = "#63d6ad";
export const TAU = 2 * Math.PI;
const CROWD = 7; // units
const FONT = "Roboto, sans-serif";

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// In a crowd the units are smaller, and only the selected one has a caption.
export function isCrowded(scenery, { poses, objects }) {
  return !scenery.world && poses.length + objects.filter((each) => each.colour).length > CROWD;
}

// The strokes that every picture is made of. It works in pixels.
export class Pen {
  constructor(context, view) {
    Object.assign(this, { context, view, labels: [] });
  }

  at({ x, y }) {
    const { view } = this;
    return [view.width / 2 + (x - view.x) * view.scale, view.height / 2 - (y - view.y) * view.scale * view.up];
  }

  stroke(colour, width, alpha, dashes = []) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  fill(colour, alpha = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha });
    this.context.fill();
  }

  circle(x, y, radius, from = 0, to = TAU) {
    this.context.beginPath();
    this.context.arc(x, y, radius, from, to);
  }

  box(x, y, width, height, rounding = 0) {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, rounding);
  }

  line(points) {
    this.context.beginPath();
    points.forEach((point) => this.context.lineTo(...point));
  }

  text(text, x, y, colour, alpha = 1, font = "500 12px") {
    Object.assign(this.context, { font: `${font} ${FONT}`, fillStyle: colour, globalAlpha: alpha });
    this.context.fillText(text, x, y);
  }

  arrowhead(x, y, angle, size) {
    const barb = (turn) => [x - size * Math.cos(angle + turn), y - size * Math.sin(angle + turn)];
    this.context.moveTo(...barb(0.5));
    this.context.lineTo(x, y);
    this.context.lineTo(...barb(-0.5));
  }

  // The outline of a side's unit.
  unit(side, x, y, radius) {
    const tip = radius * 1.25;
    if (side) this.line([[x, y - tip], [x + tip, y], [x, y + tip], [x - tip, y], [x, y - tip]]);
    else this.circle(x, y, radius);
  }

  // An angle of 0 stands for none.
  facing(x, y, angle, length, colour, alpha) {
    if (!angle) return;
    this.line([[x, y], [x + length * Math.cos(angle), y - length * Math.sin(angle) * this.view.up]]);
    this.stroke(colour, 3, alpha);
  }

  gauge(x, top, half, share, colour, alpha = 1) {
    this.box(x - half, top, 2 * half, 4, 2);
    this.fill("#000", 0.7 * alpha);
    this.box(x - half, top, 2 * half * clamp(share, 0, 1), 4, 2);
    this.fill(colour, alpha);
  }

  // It stops `gap` short of its target.
  arrow(from, to, gap, colour, width, alpha) {
    const length = to ? Math.hypot(to[0] - from[0], to[1] - from[1]) - gap : 0;
    if (length < gap - 6) return;
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const tip = [from[0] + length * Math.cos(angle), from[1] + length * Math.sin(angle)];
    this.line([from, tip]);
    this.arrowhead(...tip, angle, 8);
    this.stroke(colour, width, alpha);
  }

  // It goes under the thing at `centre`, or else beside or above it: wherever it covers no other label, and no unit.
  // With no such place it is left out, unless it is needed.
  label(text, [across, down], radius, colour, alpha, isNeeded = false) {
    const { width, height } = this.view;
    if (across < 0 || across > width || down < 0 || down > height) return;
    this.context.font = `500 12px ${FONT}`;
    const half = this.context.measureText(text).width / 2 + 4, under = clamp(across, half, width - half);
    const aside = [1, -1].flatMap((sign) => [0, 16].map((lower) => [across + sign * (radius + half + 4), down + lower]));
    const places = [[under, down + radius + 16], ...aside, [under, down + radius + 32], [under, down - radius - 28]];
    const isFree = ([x, y]) => {
      const covers = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < other.reach;
      return x >= half && x <= width - half && y >= 8 && y <= height - 8 && !this.labels.some(covers);
    };
    const [x, y] = places.find(isFree) ?? (isNeeded ? places[0] : []);
    if (x === undefined) return;
    this.labels.push({ x, y, half, reach: 16 });
    this.box(x - half, y - 8, 2 * half, 16, 4);
    this.fill(BACKGROUND, alpha * 0.8);
    this.text(text, x, y + 0.5, colour, alpha);
  }
}
