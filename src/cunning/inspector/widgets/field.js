// Blue circles and orange diamonds: Okabe and Ito's colours, and shapes for those who see none.
const TEAMS = ["#56b4e9", "#e69f00"];
const TEXT = "#e8ebf0", BACKGROUND = "#12151b", HARM = "#ff8fa3", HEAL = "#63d6ad";
const PATCHES = { floor: "#1d232d", wall: "#434d5e", crate: "#5a5347", town: "#27303a" };
const ITEMS = { health: ["+", HEAL], armour: ["▲", "#b9c2d0"], weapon: ["★", "#f0e442"] };
const FONT = "Roboto, sans-serif";
const TAU = 2 * Math.PI, MARGIN = 26, MAX_ZOOM = 12;

const lerp = (from, to, share) => from + (to - from) * share;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Draws one picture. It works in pixels.
class Painter {
  constructor(context, view, scenery, picture) {
    Object.assign(this, { context, view, scenery, picture, labels: [] });
    this.radius = clamp(scenery.character_size * view.scale, 10, 22);
    this.positions = new Map();
    for (const prop of picture.props) this.positions.set(prop.entity, this.at(prop));
    for (const pose of picture.poses) this.positions.set(pose.character, this.at(pose));
    this.positions.delete(-1);
    for (const [x, y] of picture.poses.map((pose) => this.at(pose))) {
      this.labels.push({ x, y: y - 6, half: this.radius + 3, reach: this.radius + 17 });
    }
  }

  at({ x, y }) {
    const { view } = this;
    return [view.width / 2 + (x - view.x) * view.scale, view.height / 2 - (y - view.y) * view.scale];
  }

  colourOf(character) {
    return TEAMS[this.scenery.characters[character]?.side] ?? TEXT;
  }

  paint() {
    const { picture } = this;
    this.scenery.patches.forEach((patch) => this.patch(patch));
    this.arrows(picture.arrows);
    picture.props.forEach((prop) => this.prop(prop));
    const selected = (pose) => pose.character === picture.character;
    const poses = picture.poses.toSorted((a, b) => (a.health > 0) - (b.health > 0) || selected(a) - selected(b));
    for (const pose of poses) this.pathAndTarget(pose, selected(pose));
    for (const pose of poses) this.character(pose, selected(pose));
    for (const pose of poses.toReversed()) this.caption(pose);
    this.context.globalAlpha = 1;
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
    } else if (prop.kind === "object") {
      this.box(x - 4, y - 4, 8, 8, 2);
      this.fill("#93a1b8");
      this.label(prop.name, x, y + 15, "#aab4c4", 0.9);
    } else if (prop.kind && prop.kind !== "monster") {
      const [sign, tint] = ITEMS[prop.kind] ?? ["▪", "#93a1b8"];
      this.text(sign, x, y, tint, prop.level ? 0.9 : 0.2, "700 13px");
      if (prop.kind === "weapon") this.text(prop.name, x, y + 13, tint, prop.level ? 0.6 : 0.2, "10px");
    }
  }

  pathAndTarget(pose, isSelected) {
    if (pose.max_health && pose.health <= 0) return;
    const from = this.positions.get(pose.character), colour = this.colourOf(pose.character);
    const path = this.picture.paths.filter(([character]) => character === pose.character);
    this.line([from, ...path.map(([, x, y]) => this.at({ x, y }))]);
    this.stroke(colour, 2, isSelected ? 0.8 : 0.35, [2, 5]);
    const to = this.positions.get(pose.cast ? pose.cast_target : pose.target);
    const length = to ? Math.hypot(to[0] - from[0], to[1] - from[1]) - this.radius - 6 : 0;
    if (length < this.radius) return;
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const tip = [from[0] + length * Math.cos(angle), from[1] + length * Math.sin(angle)];
    this.line([from, tip]);
    this.arrowhead(...tip, angle, 8);
    this.stroke(colour, isSelected ? 1.75 : 1, isSelected ? 0.9 : 0.4);
  }

  character(pose, isSelected) {
    const { radius: r, picture } = this, [x, y] = this.positions.get(pose.character);
    const { side, badge } = this.scenery.characters[pose.character], isDown = pose.max_health > 0 && pose.health <= 0;
    if (isSelected || pose.character === picture.player_target) {
      this.circle(x, y, r * 1.25 + 5);
      this.stroke(TEXT, 1.5, 0.9, isSelected ? [] : [4, 3]);
    }
    if (pose.facing && !isDown) {
      this.line([[x, y], [x + r * 1.5 * Math.cos(pose.facing), y - r * 1.5 * Math.sin(pose.facing)]]);
      this.stroke(TEAMS[side], 3, 1);
    }
    const tip = r * 1.25;
    if (side) this.line([[x, y - tip], [x + tip, y], [x, y + tip], [x - tip, y], [x, y - tip]]);
    else this.circle(x, y, r);
    this.fill(isDown ? BACKGROUND : TEAMS[side]);
    this.stroke(isDown ? TEAMS[side] : BACKGROUND, 1.5, isDown ? 0.5 : 1);
    this.text(isDown ? "†" : badge, x, y + 0.5, isDown ? TEAMS[side] : BACKGROUND, 1, `700 ${r * 1.1}px`);
    if (isDown) return;
    if (pose.cast) {
      this.circle(x, y, tip + 1.5, -TAU / 4, TAU * (pose.progress - 0.25));
      this.stroke("#f0e442", 2.5, 1);
    }
    const top = y - tip - 12;
    if (pose.max_health) {
      this.box(x - 15, top, 30, 4, 2);
      this.fill("#000", 0.7);
      this.box(x - 15, top, 30 * clamp(pose.health / pose.max_health, 0, 1), 4, 2);
      this.fill(TEAMS[side]);
    }
    const effects = picture.effects.filter(([character]) => character === pose.character).slice(0, 6);
    effects.forEach(([, isHarmful], index) => {
      const left = x + (index - (effects.length - 1) / 2) * 6;
      if (isHarmful) this.line([[left - 3, top - 7], [left + 3, top - 7], [left, top - 1.5]]);
      else this.circle(left, top - 4.5, 2);
      this.fill(isHarmful ? HARM : HEAL);
    });
  }

  caption(pose) {
    const [x, y] = this.positions.get(pose.character), { actions, hits } = this.picture;
    const [, , action, age] = actions.findLast(([character]) => character === pose.character) ?? [];
    const below = y + this.radius * 1.25 + 16, colour = this.colourOf(pose.character);
    if (pose.cast) this.label(`${pose.cast}…`, x, below, colour, 1);
    else if (action) this.label(action, x, below, colour, 1 - age * age * 0.8);
    const taken = hits.filter(([character]) => character === pose.character);
    const amount = taken.reduce((sum, [, each]) => sum + each, 0);
    if (amount) this.label(`−${amount.toLocaleString("en")}`, x + this.radius + 32, y - 4, HARM, 1 - taken.at(-1)[2] * 0.8);
  }

  // A label moves down until it covers no other label, and no character.
  label(text, x, y, colour, alpha) {
    this.context.font = `500 12px ${FONT}`;
    const half = this.context.measureText(text).width / 2 + 4;
    const covers = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < other.reach;
    while (this.labels.some(covers)) y += 4;
    this.labels.push({ x, y, half, reach: 16 });
    this.box(x - half, y - 8, 2 * half, 16, 4);
    this.fill(BACKGROUND, alpha * 0.8);
    this.text(text, x, y + 0.5, colour, alpha);
  }
}

export default {
  props: { scenery: Object },
  emits: ["pick"],
  render() {
    const label = "The field. The lists of characters say the same in words.";
    const onWheel = (event) => (event.preventDefault(), this.zoom(-0.15 * Math.sign(event.deltaY)));
    const events = { onPointerdown: this.pick, onWheel, onContextmenu: (event) => event.preventDefault() };
    const zoomButton = (sign, title, by) => {
      const onClick = (event) => (event.detail && event.target.blur(), this.zoom(by));
      return Vue.h("button", { title, "aria-label": title, onClick }, sign);
    };
    return Vue.h("div", [
      Vue.h("canvas", { ref: "canvas", role: "img", "aria-label": label, ...events }),
      Vue.h("div", { class: "zoom" }, [zoomButton("+", "Zoom in", 0.4), zoomButton("−", "Zoom out", -0.4)]),
    ]);
  },
  mounted() {
    new ResizeObserver(this.request).observe(this.$el);
  },
  updated() {
    if (this.bounds !== String(this.scenery?.bounds)) this.zoomLevel = null;
    this.bounds = String(this.scenery?.bounds);
    this.request();
  },
  methods: {
    show(picture, seconds) {
      this.tween = { from: seconds && this.shown, start: performance.now(), duration: seconds * 1000 };
      this.picture = picture;
      this.request();
    },
    request() {
      this.frameRequest ||= requestAnimationFrame(this.draw);
    },
    draw() {
      const { canvas } = this.$refs, { clientWidth: width, clientHeight: height } = this.$el;
      this.frameRequest = 0;
      if (!(this.picture && this.scenery && width)) return;
      const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
      const context = canvas.getContext("2d"), scenery = Vue.toRaw(this.scenery);
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      context.clearRect(0, 0, width, height);
      Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "bevel" });
      this.shown = this.interpolated(scenery);
      this.painter = new Painter(context, this.view(scenery, width, height), scenery, this.shown);
      this.painter.paint();
      canvas.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: this.picture.frame }));
    },
    // Positions lie between those of the last two pictures, so that motion looks smooth. A teleport is not smoothed.
    interpolated(scenery) {
      const { picture, tween } = this, share = tween.from ? (performance.now() - tween.start) / tween.duration : 1;
      if (share >= 1) return picture;
      this.request();
      const maxStep = (scenery.bounds[2] - scenery.bounds[0]) / 6;
      const interpolate = (previous) => (now, index) => {
        const old = previous[index];
        if (!old || old.character !== now.character || old.kind !== now.kind) return now;
        if (Math.hypot(old.x - now.x, old.y - now.y) > maxStep) return now;
        return { ...now, x: lerp(old.x, now.x, share), y: lerp(old.y, now.y, share) };
      };
      const { poses, props } = tween.from;
      return { ...picture, poses: picture.poses.map(interpolate(poses)), props: picture.props.map(interpolate(props)) };
    },
    // Zoomed in, it follows the selected character.
    view(scenery, width, height) {
      const [west, south, east, north] = scenery.bounds;
      const whole = Math.min((width - 2 * MARGIN) / (east - west || 1), (height - 2 * MARGIN) / (north - south || 1));
      this.zoomLevel ??= scenery.close_up ? Math.max((north - south) / scenery.close_up, 1) : 1;
      const scale = Math.max(whole, 1e-30) * this.zoomLevel;
      const followed = this.shown.poses.find((pose) => pose.character === this.shown.character);
      const centre = (at, low, high, pixels) => {
        const half = (pixels / 2 - MARGIN) / scale;
        return at === undefined || high - low <= 2 * half ? (low + high) / 2 : clamp(at, low + half, high - half);
      };
      const x = centre(followed?.x, west, east, width), y = centre(followed?.y, south, north, height);
      return { width, height, scale, x, y };
    },
    zoom(by) {
      this.zoomLevel = clamp((this.zoomLevel ?? 1) * Math.exp(by), 1, MAX_ZOOM);
      this.request();
    },
    pick({ offsetX, offsetY }) {
      if (!this.painter) return;
      const { view, positions, radius } = this.painter;
      const distance = ([x, y]) => Math.hypot(x - offsetX, y - offsetY);
      const gap = (pose) => distance(positions.get(pose.character));
      const [nearest] = this.shown.poses.filter((pose) => gap(pose) < radius + 6).sort((a, b) => gap(a) - gap(b));
      const x = view.x + (offsetX - view.width / 2) / view.scale, y = view.y - (offsetY - view.height / 2) / view.scale;
      this.$emit("pick", { character: nearest?.character ?? null, x, y });
    },
  },
};
