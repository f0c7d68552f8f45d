// The text editor. Its text belongs to the browser: the server is told of it, and never writes over unsaved typing.
// NiceGUI's own editor sends the server's copy back with each update, and that copy lags behind the keys.
import * as CM from "nicegui-codemirror";

const LINE_END = /\r\n|[\r\x85\u2028\u2029]/g;
const PART = /[^]{1,100000}/gu; // NiceGUI refuses a message of over a megabyte
const REPORT_DELAY = 50; // milliseconds
const MAX_SENT = 8;

const setMarks = CM.StateEffect.define();
const marksField = CM.StateField.define({
  create: () => CM.Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setMarks))?.value ?? marks.map(changes),
  provide: (field) => CM.EditorView.decorations.from(field),
});

class Note extends CM.WidgetType {
  constructor(text, className) {
    super();
    Object.assign(this, { text, className });
  }
  eq(other) {
    return other.text === this.text && other.className === this.className;
  }
  toDOM() {
    return Object.assign(document.createElement("span"), { textContent: this.text, className: this.className });
  }
}

function decoration({ kind, start, end, css, text }, doc) {
  if (kind === "line") return CM.Decoration.line({ class: css }).range(doc.lineAt(start).from);
  if (kind === "note") return CM.Decoration.widget({ widget: new Note(text, css), side: 1 }).range(start);
  return CM.Decoration.mark({ class: css }).range(start, end);
}

const textOf = (file) => file.state.doc.toString().replace(LINE_END, "\n").toWellFormed();

export default {
  props: { storageKey: String, content: String },
  emits: ["part"],
  render: () => Vue.h("div", { class: "editor" }),
  watch: { content: "applyContent" },
  mounted() {
    // Each file has its own `state`, and so its own undo history. The other fields are those of Draft in draft.py.
    this.files = new Map();
    this.locking = new CM.Compartment();
    this.view = new CM.EditorView({ parent: this.$el, extensions: CM.EditorView.editable.of(false) });
    for (const { typed, ...file } of JSON.parse(sessionStorage.getItem(this.storageKey) ?? "[]")) {
      this.files.set(file.key, { ...file, state: this.newState(typed) });
    }
    document.addEventListener("click", (event) => this.act(event.target.closest("[data-editor]")?.dataset.editor));
    document.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || event.key.toLowerCase() !== "s") return;
      event.preventDefault(); // wherever the focus is, also in another view
      this.act("save");
    });
    // NiceGUI reloads the page after a lost connection. That loses no stored text, and so needs no question.
    window.navigation?.addEventListener("navigate", (event) => (this.isReloading = event.navigationType === "reload"));
    addEventListener("beforeunload", (event) => {
      if (this.drafts().length && !(this.isReloading && this.isStored)) event.preventDefault();
    });
    window.socket.on("connect", () => this.report());
    this.report();
  },
  methods: {
    newState(doc, cursor = 0) {
      const state = CM.EditorState.create({
        doc,
        extensions: [
          CM.basicSetup,
          CM.keymap.of([CM.indentWithTab]),
          CM.indentUnit.of("    "),
          CM.themes.githubDark,
          CM.EditorView.lineWrapping,
          CM.EditorView.clipboardInputFilter.of((text) => text.replace(LINE_END, "\n")),
          marksField,
          this.locking.of([]),
          CM.EditorView.updateListener.of((update) => {
            const file = Object.assign(this.shown, { state: this.view.state });
            if (!update.docChanged) return;
            // Undoing a discard brings its conflict back too, or the next save would destroy the outside change.
            const isUndo = update.transactions.some((transaction) => transaction.isUserEvent("undo"));
            if (isUndo && file.discarded?.typed === textOf(file)) file.base = file.discarded.base;
            this.store();
          }),
        ],
      });
      return state.update({ selection: { anchor: Math.min(cursor, state.doc.length) } }).state;
    },
    applyContent() {
      const { shown, name, isLocked, saved, marks } = JSON.parse(this.content);
      for (const [key, { text, isTabEdit }] of Object.entries(saved)) {
        if (!this.files.has(key)) this.files.set(key, { key, base: text, sent: [], state: this.newState(text) });
        this.rebase(Object.assign(this.files.get(key), { isTabEdit }), text);
      }
      const [before, file] = [this.shown, this.files.get(shown)];
      if (before && before !== file) before.scroll = this.view.scrollSnapshot();
      this.shown = Object.assign(file, { name });
      if (this.view.state !== file.state) this.view.setState(file.state);
      const effects = [];
      if (before !== file) effects.push(file.scroll ?? CM.EditorView.scrollIntoView(file.state.selection.main));
      const lock = [CM.EditorView.editable.of(false), CM.EditorState.readOnly.of(true)];
      if (file.state.readOnly !== isLocked) effects.push(this.locking.reconfigure(isLocked ? lock : []));
      if (marks.text === textOf(file)) {
        const ranges = marks.list.map((mark) => decoration(mark, file.state.doc));
        effects.push(setMarks.of(CM.Decoration.set(ranges, true)));
      }
      this.view.dispatch({ effects });
      this.store();
    },
    // If the file was changed outside under unsaved text, `base` stays as it is. That is how a conflict is known.
    rebase(file, saved) {
      const [typed, sentAt] = [textOf(file), file.sent.lastIndexOf(saved)];
      file.saved = saved;
      if (saved === typed || sentAt >= 0) {
        Object.assign(file, { base: saved, sent: file.sent.slice(sentAt + 1) });
      } else if (typed === file.base && saved !== file.base) {
        this.restart(file);
      }
    },
    // Load the saved text with no undo history, so that Ctrl+Z cannot take back a change that was made outside.
    restart(file) {
      const state = this.newState(file.saved, file.state.selection.main.head);
      Object.assign(file, { base: file.saved, sent: [], state, scroll: null });
      if (file === this.shown) this.view.setState(state);
    },
    act(action) {
      const file = this.shown;
      if (!action || !file) return;
      if (action === "download") {
        const href = URL.createObjectURL(new Blob([textOf(file)]));
        Object.assign(document.createElement("a"), { href, download: file.name }).click();
        URL.revokeObjectURL(href);
      } else if (action === "discard") {
        const discarded = file.base === file.saved ? file.discarded : this.draftOf(file);
        Object.assign(file, { base: file.saved, sent: [], discarded });
        this.replace(file.key, file.saved);
      } else {
        const differs = textOf(file) !== file.base || file.sent.length;
        if (action === "save" && differs) file.sent = [...file.sent, textOf(file)].slice(-MAX_SENT);
        this.store();
        this.report({ action, draft: this.draftOf(file) });
      }
    },
    // Replace the text, as an edit that Ctrl+Z takes back.
    replace(key, text) {
      if (key !== this.shown.key) return;
      const changes = { from: 0, to: this.view.state.doc.length, insert: text };
      const selection = { anchor: Math.min(this.view.state.selection.main.head, text.length) };
      const annotations = CM.isolateHistory.of("full");
      if (textOf(this.shown) !== text) this.view.dispatch({ changes, selection, annotations });
      this.view.focus();
      this.store();
    },
    // That text is safe in another file. If more has been typed since, it stays.
    release(key, text) {
      const file = this.files.get(key);
      if (textOf(file) === text) this.restart(file);
      this.store();
    },
    reveal(line) {
      const { doc } = this.view.state;
      const { from } = doc.line(Math.min(line, doc.lines));
      this.view.dispatch({ effects: CM.EditorView.scrollIntoView(from, { y: "center" }) });
    },
    draftOf(file) {
      return { key: file.key, base: file.base, typed: textOf(file), sent: file.sent, isTabEdit: !!file.isTabEdit };
    },
    // All the text that no file holds.
    drafts() {
      const all = [...this.files.values()].map(this.draftOf);
      return all.filter((draft) => draft.isTabEdit || draft.typed !== draft.base);
    },
    store() {
      const drafts = this.drafts();
      this.timer ??= setTimeout(() => this.report(), REPORT_DELAY);
      sessionStorage.removeItem(this.storageKey);
      try {
        if (drafts.length) sessionStorage.setItem(this.storageKey, JSON.stringify(drafts));
        this.isStored = true;
      } catch {
        this.isStored = false; // the storage is full, so a reload asks first
      }
    },
    // Each report is complete, so one that is lost does no harm.
    report(request = {}) {
      clearTimeout(this.timer);
      this.timer = null;
      const parts = JSON.stringify({ drafts: this.drafts(), ...request }).match(PART);
      parts.forEach((text, index) => this.$emit("part", { text, index, count: parts.length }));
    },
  },
};
