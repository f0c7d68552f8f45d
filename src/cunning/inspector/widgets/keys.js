const TRANSPORT = ["Space", "ArrowLeft", "ArrowRight", "Home", "End"];

export default {
  props: { everything: Boolean },
  emits: ["key"],
  render: () => null,
  mounted() {
    const send = (key, down) => this.$emit("key", { key, down });
    const name = (event) => (event.shiftKey ? "Shift+" : "") + event.code;
    document.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || /^F\d/.test(event.code)) return;
      if (event.target.closest("input, select, [contenteditable]")) return;
      if (event.target.closest("button") && ["Space", "Enter"].includes(event.code)) return;
      if (!this.everything && !TRANSPORT.includes(event.code)) return;
      event.preventDefault();
      if (!event.repeat || event.code.startsWith("Arrow")) send(name(event), true);
    });
    document.addEventListener("keyup", (event) => this.everything && send(name(event), false));
    window.addEventListener("blur", () => this.everything && send("Blur", false));
  },
};
