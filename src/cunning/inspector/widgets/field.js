import { Camera } from "field_camera";
import { Painter } from "field_painter";

const IMAGES = ["ground_image", "image"];

const lerp = (from, to, share) => from + (to - from) * share;

// As pixels alone: a bitmap can hold no markup or script. A damaged one is left out.
function decoded(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" })).catch(() => null);
}

export default {
  props: { scenery: Object },
  emits: ["pick", "resize"],
  render() {
    const label = "The field. The lists of characters say the same in words.";
    const onWheel = (event) => (event.preventDefault(), this.zoom(-0.15 * Math.sign(event.deltaY)));
    const onContextmenu = (event) => event.preventDefault();
    const events = { onPointerdown: this.pick, onPointermove: this.hover, onWheel, onContextmenu };
    const zoomButton = (sign, title, by) => {
      const onClick = (event) => (event.detail && event.target.blur(), this.zoom(by));
      return Vue.h("button", { title, "aria-label": title, onClick }, sign);
    };
    return Vue.h("div", [
      Vue.h("canvas", { ref: "canvas", role: "img", "aria-label": label, ...events }),
      Vue.h("div", { class: "zoom" }, [
        zoomButton("+", "Zoom in", 0.4),
        zoomButton("−", "Zoom out", -0.4),
        zoomButton("□", "Show the whole field", -Infinity),
      ]),
    ]);
  },
  created() {
    Object.assign(this, { layers: {}, legend: new Map(), camera: new Camera() });
  },
  mounted() {
    new ResizeObserver(() => (this.$emit("resize", this.$el.clientWidth), this.request())).observe(this.$el);
  },
  updated() {
    const { world, bounds } = this.scenery ?? {}, place = String(world && bounds); // a user's field grows as it plays
    if (this.place !== place) this.camera = new Camera();
    if (this.classes !== String(this.scenery?.classes)) this.legend.clear();
    Object.assign(this, { place, classes: String(this.scenery?.classes) });
    this.request();
  },
  methods: {
    // `layers` holds only those that have changed. Pictures that come while an image is being decoded become one.
    async show(picture, layers, seconds) {
      this.waiting = { picture, seconds, layers: { ...this.waiting?.layers, ...layers } };
      if (this.isDecoding) return;
      this.isDecoding = true;
      while (this.waiting) {
        const next = this.waiting;
        this.waiting = null;
        for (const name of IMAGES) if (next.layers[name]) next.layers[name] = await decoded(next.layers[name]);
        for (const name of IMAGES) if (name in next.layers) this.layers[name]?.close();
        Object.assign(this.layers, next.layers);
        const start = performance.now(), pause = start - (this.tween?.start ?? 0); // a live game may run faster
        this.tween = { from: next.seconds && this.shown, start, duration: Math.min(next.seconds * 1000, 1.2 * pause + 20) };
        this.picture = { ...next.picture, shapes: this.layers.shapes ?? [] };
        this.request();
      }
      this.isDecoding = false;
    },
    request() {
      this.frameRequest ||= requestAnimationFrame(this.draw);
    },
    draw() {
      const { canvas } = this.$refs, { clientWidth: width, clientHeight: height } = this.$el;
      this.frameRequest = 0;
      if (!(this.picture && this.scenery && width)) return;
      // Another fight's scenery and picture arrive one after the other, and the second asks for a new drawing.
      if (this.picture.poses.some((pose) => pose.character >= this.scenery.characters.length)) return;
      const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
      const context = canvas.getContext("2d"), scenery = Vue.toRaw(this.scenery);
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      context.clearRect(0, 0, width, height);
      Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "bevel" });
      this.shown = this.interpolated(scenery);
      const view = this.camera.view(scenery, this.shown, !!this.layers.image, !!this.tween.from, width, height);
      if (this.camera.isMoving) this.request();
      this.painter = new Painter(context, view, scenery, this.shown, this.layers);
      this.painter.paint();
      this.painter.game.legend(this.legend, this.picture.objects);
      this.$el.classList.toggle("fixed", this.painter.game.isFrameAlone);
      canvas.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: this.picture.frame }));
    },
    // Positions lie between those of the last two pictures, so that motion looks smooth. A teleport is not smoothed.
    interpolated(scenery) {
      const { picture, tween } = this, share = tween.from ? (performance.now() - tween.start) / tween.duration : 1;
      if (share >= 1) return picture;
      this.request();
      const maxStep = (scenery.bounds[2] - scenery.bounds[0]) / 6;
      const between = (now, old) => {
        if (!old || old.character !== now.character || old.kind !== now.kind) return now;
        if (Math.hypot(old.x - now.x, old.y - now.y) > maxStep) return now;
        const aim = now.aim && old.aim && now.target === old.target ? between(now.aim, old.aim) : now.aim;
        return { ...now, aim, x: lerp(old.x, now.x, share), y: lerp(old.y, now.y, share) };
      };
      const { from } = tween, hasId = (each) => !each.name.endsWith("]");
      const objects = new Map(from.objects.filter(hasId).map((each) => [each.entity, each]));
      const shapeBetween = ([kind, numbers, ...rest], index) => {
        const [oldKind, old] = from.shapes.length === picture.shapes.length ? from.shapes[index] : [];
        const isSame = kind === oldKind && numbers.every((number, at) => Math.abs(number - old[at]) < maxStep);
        return [kind, isSame ? numbers.map((number, at) => lerp(old[at], number, share)) : numbers, ...rest];
      };
      return {
        ...picture,
        shapes: picture.shapes.map(shapeBetween),
        poses: picture.poses.map((pose, index) => between(pose, from.poses[index])),
        props: picture.props.map((prop, index) => between(prop, from.props[index])),
        objects: picture.objects.map((each) => between(each, objects.get(each.entity))),
      };
    },
    zoom(by) {
      this.camera.zoom(by);
      this.request();
    },
    // The living before the fallen.
    nearest(things, { offsetX, offsetY }) {
      const { painter } = this, distance = ([x, y]) => Math.hypot(x - offsetX, y - offsetY);
      const gap = (each) => distance(painter.at(each));
      const near = painter.game.isFrameAlone ? [] : things.filter((each) => gap(each) < painter.radius + 6);
      return near.sort((a, b) => !!a.is_down - !!b.is_down || gap(a) - gap(b))[0];
    },
    hover(event) {
      const found = this.painter && this.nearest([...this.shown.poses, ...this.shown.objects], event);
      const name = found?.name ?? this.scenery?.characters[found?.character]?.name ?? "";
      const amount = (number) => number.toLocaleString("en", { maximumFractionDigits: number < 100 ? 2 : 0 });
      const health = found?.max_health ? `: health ${amount(found.health)} of ${amount(found.max_health)}` : "";
      event.target.title = name + health;
    },
    pick(event) {
      if (!this.painter) return;
      const { view } = this.painter, character = this.nearest(this.shown.poses, event)?.character ?? null;
      const x = view.x + (event.offsetX - view.width / 2) / view.scale;
      const y = view.y - ((event.offsetY - view.height / 2) / view.scale) * view.up;
      this.$emit("pick", { character, x, y });
    },
  },
};
