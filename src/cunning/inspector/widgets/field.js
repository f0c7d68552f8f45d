// Blue circles and orange diamonds: Okabe and Ito's colours, and shapes for those who see none.
const TEAMS = ["#56b4e9", "#e69f00"];
const INK = "#e8ebf0", NIGHT = "#12151b", HURT = "#ff8fa3", WELL = "#63d6ad";
const PATCHES = { floor: "#1d232d", wall: "#434d5e", crate: "#5a5347", town: "#27303a" };
const ITEMS = { health: ["+", WELL], armour: ["▲", "#b9c2d0"], weapon: ["★", "#f0e442"] };
const FONT = "Roboto, sans-serif";
const TURN = 2 * Math.PI, MARGIN = 26, MAX_ZOOM = 12;

const mix = (from, to, share) => from + (to - from) * share;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Everything in pixels, for one drawing.
class Painter {
  constructor(pen, view, scenery, picture) {
    Object.assign(this, { pen, view, scenery, picture, labels: [] });
    this.radius = clamp(scenery.character_size * view.scale, 10, 22);
    this.spots = new Map();
    for (const prop of picture.props) this.spots.set(prop.entity, this.at(prop));
    for (const pose of picture.poses) this.spots.set(pose.character, this.at(pose));
    this.spots.delete(-1);
    for (const [x, y] of picture.poses.map((pose) => this.at(pose))) {
      this.labels.push({ x, y: y - 6, half: this.radius + 3, reach: this.radius + 17 });
    }
  }

  at({ x, y }) {
    const { view } = this;
    return [view.width / 2 + (x - view.x) * view.scale, view.height / 2 - (y - view.y) * view.scale];
  }

  colourOf(character) {
    return TEAMS[this.scenery.characters[character]?.side] ?? INK;
  }

  paint() {
    const { picture } = this;
    this.scenery.patches.forEach((patch) => this.patch(patch));
    this.arrows(picture.arrows);
    picture.props.forEach((prop) => this.prop(prop));
    const looked = (pose) => pose.character === picture.character;
    const poses = picture.poses.toSorted((a, b) => (a.health > 0) - (b.health > 0) || looked(a) - looked(b));
    for (const pose of poses) this.intent(pose, looked(pose));
    for (const pose of poses) this.character(pose, looked(pose));
    for (const pose of poses.toReversed()) this.caption(pose);
    this.pen.globalAlpha = 1;
  }

  stroke(colour, width, alpha, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    this.pen.setLineDash(dashes);
    this.pen.stroke();
  }

  fill(colour, alpha = 1) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    this.pen.fill();
  }

  circle(x, y, radius, from = 0, to = TURN) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, from, to);
  }

  box(x, y, width, height, rounding = 0) {
    this.pen.beginPath();
    this.pen.roundRect(x, y, width, height, rounding);
  }

  line(points) {
    this.pen.beginPath();
    points.forEach((point) => this.pen.lineTo(...point));
  }

  text(words, x, y, colour, alpha = 1, font = "500 12px") {
    Object.assign(this.pen, { font: `${font} ${FONT}`, fillStyle: colour, globalAlpha: alpha });
    this.pen.fillText(words, x, y);
  }

  head(x, y, angle, size) {
    const barb = (turn) => [x - size * Math.cos(angle + turn), y - size * Math.sin(angle + turn)];
    this.pen.moveTo(...barb(0.5));
    this.pen.lineTo(x, y);
    this.pen.lineTo(...barb(-0.5));
  }

  patch(patch) {
    const [x, y] = this.at(patch), width = patch.width * this.view.scale, height = patch.height * this.view.scale;
    const left = Math.round(x - width / 2), top = Math.round(y - height / 2);
    if (patch.is_round) this.circle(x, y, width / 2);
    else this.box(left, top, Math.round(x + width / 2) - left, Math.round(y + height / 2) - top);
    this.fill(PATCHES[patch.role]);
    if (patch.shade) this.fill("#7f93b2", patch.shade * 0.3);
    if (patch.is_round) this.stroke("#39424f", 1.5, 1);
    if (patch.role === "town") this.text("town", x, y, INK, 0.4);
  }

  // Thin and square-ended, which is far faster without a graphics card.
  arrows(arrows) {
    for (const shade of [1, 2, 3]) {
      this.pen.beginPath();
      for (const [x, y, angle, strength] of arrows.filter((arrow) => Math.ceil(3 * arrow[3]) === shade)) {
        const [left, top] = this.at({ x, y }), half = 2.5 + 5 * strength;
        const dx = half * Math.cos(angle), dy = -half * Math.sin(angle);
        this.pen.moveTo(left - dx, top - dy);
        this.pen.lineTo(left + dx, top + dy);
        this.head(left + dx, top + dy, -angle, 4);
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
      if (this.spots.has(prop.target)) {
        this.line([[x, y], this.spots.get(prop.target)]);
        this.stroke(HURT, 1, 0.6);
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

  intent(pose, isLookedAt) {
    if (pose.max_health && pose.health <= 0) return;
    const from = this.spots.get(pose.character), colour = this.colourOf(pose.character);
    const way = this.picture.paths.filter(([character]) => character === pose.character).map(([, x, y]) => this.at({ x, y }));
    this.line([from, ...way]);
    this.stroke(colour, 2, isLookedAt ? 0.8 : 0.35, [2, 5]);
    const to = this.spots.get(pose.cast ? pose.cast_target : pose.target);
    const length = to ? Math.hypot(to[0] - from[0], to[1] - from[1]) - this.radius - 6 : 0;
    if (length < this.radius) return;
    const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const tip = [from[0] + length * Math.cos(angle), from[1] + length * Math.sin(angle)];
    this.line([from, tip]);
    this.head(...tip, angle, 8);
    this.stroke(colour, isLookedAt ? 1.75 : 1, isLookedAt ? 0.9 : 0.4);
  }

  character(pose, isLookedAt) {
    const { radius: r, picture } = this, [x, y] = this.spots.get(pose.character);
    const { side, badge } = this.scenery.characters[pose.character], isDown = pose.max_health > 0 && pose.health <= 0;
    if (isLookedAt || pose.character === picture.aim) {
      this.circle(x, y, r * 1.25 + 5);
      this.stroke(INK, 1.5, 0.9, isLookedAt ? [] : [4, 3]);
    }
    if (pose.facing && !isDown) {
      this.line([[x, y], [x + r * 1.5 * Math.cos(pose.facing), y - r * 1.5 * Math.sin(pose.facing)]]);
      this.stroke(TEAMS[side], 3, 1);
    }
    const tip = r * 1.25;
    if (side) this.line([[x, y - tip], [x + tip, y], [x, y + tip], [x - tip, y], [x, y - tip]]);
    else this.circle(x, y, r);
    this.fill(isDown ? NIGHT : TEAMS[side]);
    this.stroke(isDown ? TEAMS[side] : NIGHT, 1.5, isDown ? 0.5 : 1);
    this.text(isDown ? "†" : badge, x, y + 0.5, isDown ? TEAMS[side] : NIGHT, 1, `700 ${r * 1.1}px`);
    if (isDown) return;
    if (pose.cast) {
      this.circle(x, y, tip + 1.5, -TURN / 4, TURN * (pose.progress - 0.25));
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
    effects.forEach(([, isHarmful], place) => {
      const left = x + (place - (effects.length - 1) / 2) * 6;
      if (isHarmful) this.line([[left - 3, top - 7], [left + 3, top - 7], [left, top - 1.5]]);
      else this.circle(left, top - 4.5, 2);
      this.fill(isHarmful ? HURT : WELL);
    });
  }

  caption(pose) {
    const [x, y] = this.spots.get(pose.character), { deeds, hits } = this.picture;
    const [, , deed, age] = deeds.findLast(([character]) => character === pose.character) ?? [];
    const below = y + this.radius * 1.25 + 16, colour = this.colourOf(pose.character);
    if (pose.cast) this.label(`${pose.cast}…`, x, below, colour, 1);
    else if (deed) this.label(deed, x, below, colour, 1 - age * age * 0.8);
    const blows = hits.filter(([character]) => character === pose.character);
    const amount = blows.reduce((sum, [, each]) => sum + each, 0);
    if (amount) this.label(`−${amount.toLocaleString("en")}`, x + this.radius + 32, y - 4, HURT, 1 - blows.at(-1)[2] * 0.8);
  }

  // Moved down until it covers no other, and no character.
  label(words, x, y, colour, alpha) {
    this.pen.font = `500 12px ${FONT}`;
    const half = this.pen.measureText(words).width / 2 + 4;
    const covers = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < other.reach;
    while (this.labels.some(covers)) y += 4;
    this.labels.push({ x, y, half, reach: 16 });
    this.box(x - half, y - 8, 2 * half, 16, 4);
    this.fill(NIGHT, alpha * 0.8);
    this.text(words, x, y + 0.5, colour, alpha);
  }
}

export default {
  props: { scenery: Object },
  emits: ["pick"],
  render() {
    const label = "The field. The lists of characters say the same in words.";
    const onWheel = (event) => (event.preventDefault(), this.zoom(-0.15 * Math.sign(event.deltaY)));
    const events = { onPointerdown: this.pick, onWheel, onContextmenu: (event) => event.preventDefault() };
    const zoomer = (sign, title, by) => {
      const onClick = (event) => (event.detail && event.target.blur(), this.zoom(by));
      return Vue.h("button", { title, "aria-label": title, onClick }, sign);
    };
    return Vue.h("div", [
      Vue.h("canvas", { ref: "canvas", role: "img", "aria-label": label, ...events }),
      Vue.h("div", { class: "zoom" }, [zoomer("+", "Zoom in", 0.4), zoomer("−", "Zoom out", -0.4)]),
    ]);
  },
  mounted() {
    new ResizeObserver(this.request).observe(this.$el);
  },
  updated() {
    if (this.bounds !== String(this.scenery?.bounds)) this.closeness = null;
    this.bounds = String(this.scenery?.bounds);
    this.request();
  },
  methods: {
    show(picture, seconds) {
      this.glide = { from: seconds && this.shown, began: performance.now(), lasts: seconds * 1000 };
      this.picture = picture;
      this.request();
    },
    request() {
      this.wanted ||= requestAnimationFrame(this.draw);
    },
    draw() {
      const { canvas } = this.$refs, { clientWidth: width, clientHeight: height } = this.$el;
      this.wanted = 0;
      if (!(this.picture && this.scenery && width)) return;
      const sharp = [width, height].map((size) => Math.round(size * devicePixelRatio));
      if (canvas.width !== sharp[0] || canvas.height !== sharp[1]) [canvas.width, canvas.height] = sharp;
      const pen = canvas.getContext("2d"), scenery = Vue.toRaw(this.scenery);
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, width, height);
      Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "bevel" });
      this.shown = this.eased(scenery);
      this.painter = new Painter(pen, this.view(scenery, width, height), scenery, this.shown);
      this.painter.paint();
      canvas.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: this.picture.frame }));
    },
    eased(scenery) {
      const { picture, glide } = this, share = glide.from ? (performance.now() - glide.began) / glide.lasts : 1;
      if (share >= 1) return picture;
      this.request();
      const leap = (scenery.bounds[2] - scenery.bounds[0]) / 6;
      const ease = (olds) => (now, place) => {
        const old = olds[place];
        if (!old || old.character !== now.character || old.kind !== now.kind) return now;
        if (Math.hypot(old.x - now.x, old.y - now.y) > leap) return now;
        return { ...now, x: mix(old.x, now.x, share), y: mix(old.y, now.y, share) };
      };
      const { poses, props } = glide.from;
      return { ...picture, poses: picture.poses.map(ease(poses)), props: picture.props.map(ease(props)) };
    },
    // Zoomed in, it follows the character that is looked at.
    view(scenery, width, height) {
      const [west, south, east, north] = scenery.bounds;
      const whole = Math.min((width - 2 * MARGIN) / (east - west || 1), (height - 2 * MARGIN) / (north - south || 1));
      this.closeness ??= scenery.close_up ? Math.max((north - south) / scenery.close_up, 1) : 1;
      const scale = Math.max(whole, 1e-30) * this.closeness;
      const followed = this.shown.poses.find((pose) => pose.character === this.shown.character);
      const centre = (at, low, high, pixels) => {
        const half = (pixels / 2 - MARGIN) / scale;
        return at === undefined || high - low <= 2 * half ? (low + high) / 2 : clamp(at, low + half, high - half);
      };
      const x = centre(followed?.x, west, east, width), y = centre(followed?.y, south, north, height);
      return { width, height, scale, x, y };
    },
    zoom(by) {
      this.closeness = clamp((this.closeness ?? 1) * Math.exp(by), 1, MAX_ZOOM);
      this.request();
    },
    pick({ offsetX, offsetY }) {
      if (!this.painter) return;
      const { view, spots, radius } = this.painter;
      const gap = ({ character }) => Math.hypot(spots.get(character)[0] - offsetX, spots.get(character)[1] - offsetY);
      const [nearest] = this.shown.poses.filter((pose) => gap(pose) < radius + 6).sort((a, b) => gap(a) - gap(b));
      const x = view.x + (offsetX - view.width / 2) / view.scale, y = view.y - (offsetY - view.height / 2) / view.scale;
      this.$emit("pick", { character: nearest?.character ?? null, x, y });
    },
  },
};
