// Draws the nested lists of markup.py.
export default {
  props: { tree: String },
  emits: ["act"],
  render() {
    return this.build(JSON.parse(this.tree));
  },
  methods: {
    build(node) {
      if (typeof node === "string") return node;
      const [tag, { click, press, change, input, ...props }, children] = node;
      const send = (act) => this.$emit("act", { act });
      // After a mouse has used a control, the keys belong to the fight again.
      const release = (event) => event.currentTarget.blur();
      if (click) {
        props.onClick = (event) => {
          event.stopPropagation();
          if (event.detail) release(event);
          send(click);
        };
      }
      // For what may move between the press and the release.
      if (press) {
        props.onPointerdown = (event) => event.button === 0 && send(press);
        props.onClick = (event) => (event.detail ? release(event) : send(press));
      }
      if (change) props.onChange = (event) => send([...change, event.target.value]);
      if (input) props.onInput = (event) => send([...input, event.target.value]);
      if (tag === "select") {
        props.onPointerdown = (event) => (event.target.usedByMouse = true);
        props.onKeydown = (event) => (event.target.usedByMouse = false);
        props.onInput = (event) => event.target.usedByMouse && release(event);
      }
      if (tag === "input") this.keepValueWhileInUse(props);
      return Vue.h(tag, props, children.map(this.build));
    },
    // The server's value lags behind while the user drags or types.
    keepValueWhileInUse(props) {
      const { value } = props;
      delete props.value;
      props.onVnodeMounted = props.onVnodeUpdated = ({ el }) => {
        if (!el.matches(el.type === "range" ? ":active" : ":focus")) el.value = value;
      };
      if (props.type === "range") props.onPointerup = (event) => event.target.blur();
    },
  },
};
