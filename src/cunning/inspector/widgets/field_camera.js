import { clamp, isCrowded } from "field_pen";

const MARGIN = 26, MAX_ZOOM = 12;
const CROWD_ZOOM = 2.6, CROWD_ROOM = 1.35; // at most; and how much larger than the crowd the view is made
const EASING = 250; // milliseconds

// Which part of the field is on show. Until the user zooms, it keeps a crowd in view; zoomed in, the selected character.
export class Camera {
  zoom(by) {
    this.level = clamp((this.level ?? this.shownLevel ?? 1) * Math.exp(by), 1, MAX_ZOOM);
  }

  view(scenery, picture, hasFrame, isPlaying, width, height) {
    const [west, south, east, north] = scenery.bounds, margin = scenery.has_own_bounds ? 8 : MARGIN;
    const room = [width - 2 * margin, height - 2 * MARGIN];
    const whole = Math.max(Math.min(room[0] / (east - west || 1), room[1] / (north - south || 1)), 1e-30);
    if (scenery.close_up) this.level ??= Math.max((north - south) / scenery.close_up, 1);
    this.followsCrowd ||= isCrowded(scenery, picture);
    this.isMoving = false;
    const followed = picture.poses.find((pose) => pose.character === picture.character);
    const isFree = !this.level && this.followsCrowd && !hasFrame;
    const aim = (isFree && this.onCrowd(picture, whole, room, isPlaying)) || { ...followed, level: this.level ?? 1 };
    const scale = whole * (this.shownLevel = aim.level);
    const centre = (at, low, high, pixels) => {
      const half = pixels / 2 / scale;
      return at === undefined || high - low <= 2 * half ? (low + high) / 2 : clamp(at, low + half, high - half);
    };
    const x = centre(aim.x, west, east, room[0]), y = centre(aim.y, south, north, room[1]);
    return { width, height, scale, x, y, up: scenery.y_down ? -1 : 1 };
  }

  // It holds still for as long as all are in view and not too small.
  onCrowd({ poses, objects }, whole, room, isPlaying) {
    const all = [...poses.filter((pose) => !pose.is_down), ...objects];
    if (!all.length) return this.aim;
    const ranges = ["x", "y"].map((axis) => [Math.min, Math.max].map((end) => end(...all.map((each) => each[axis]))));
    const fitting = Math.min(...ranges.map(([low, high], axis) => room[axis] / whole / (high - low)));
    const [x, y] = ranges.map(([low, high]) => (low + high) / 2), level = clamp(fitting / CROWD_ROOM, 1, CROWD_ZOOM);
    const isInView = (ends, axis) => {
      const half = room[axis] / whole / this.goal.level / 2;
      return ends.every((end) => Math.abs(end - this.goal["xy"[axis]]) < 0.9 * half);
    };
    if (!this.goal || level > 1.3 * this.goal.level || !ranges.every(isInView)) this.goal = { x, y, level };
    const now = performance.now(), share = isPlaying && this.aim ? 1 - Math.exp((this.time - now) / EASING) : 1;
    const eased = (key) => (share < 1 ? this.aim[key] + (this.goal[key] - this.aim[key]) * share : this.goal[key]);
    Object.assign(this, { time: now, aim: { x: eased("x"), y: eased("y"), level: eased("level") } });
    const pixelsLeft = Math.hypot(this.aim.x - this.goal.x, this.aim.y - this.goal.y) * whole;
    this.isMoving = pixelsLeft > 0.2 || Math.abs(this.aim.level - this.goal.level) > 0.002;
    return this.aim;
  }
}
