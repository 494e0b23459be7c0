// What the widgets share. The kernel sends a widget's whole HTML, and this sends back actions, one at a time.
//
// A button with data-action sends that action with its data-* values but the key, and a form with its fields too.
// A field with data-set sends "set". An element with data-key is left alone until its key changes.

const PATIENCE_MS = 2000;

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// Make `parent`'s children like `wanted`'s, in place, so that focus, drags, open panels and playing media survive.
function patch(parent, wanted, isHeld) {
  const nodes = [...wanted.childNodes];
  nodes.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName || old.dataset?.key !== node.dataset?.key) old.replaceWith(node);
    else if (old.nodeType !== Node.ELEMENT_NODE) old.nodeValue = node.nodeValue;
    else if (old.dataset.key === undefined) patchElement(old, node, isHeld);
  });
  while (parent.childNodes.length > nodes.length) parent.lastChild.remove();
}

function patchElement(old, node, isHeld) {
  const value = node.value;
  const kept = (name) => name === "open";
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name) && !kept(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value && !kept(name)) old.setAttribute(name, value);
  patch(old, node, isHeld);
  if (!old.dataset.set || isHeld(old) || old.value === value) return;
  old.value = value;
  if (old.matches("input:focus")) old.select(); // as Tab left it, so that typing replaces the value
}

class View {
  // `drawn` is called after each redraw, with the frame that the kernel sent.
  constructor(model, el, drawn = () => {}) {
    Object.assign(this, { model, drawn, waiting: null, queue: [], tookMs: 0, outputs: new Map(), typing: null, lastSet: null });
    this.root = Object.assign(document.createElement("div"), { className: "cui cui-widget", tabIndex: -1 });
    this.root.dataset.lmSuppressShortcuts = "true";
    el.append(this.root);
    this.listen();
    model.on("change:_frame", () => this.draw());
  }

  // A widget may hold another, whose events are its own.
  on(type, handle) {
    this.root.addEventListener(type, (event) => event.target.closest(".cui-widget") === this.root && handle(event));
  }

  listen() {
    const on = (type, handle) => this.on(type, handle);
    on("keydown", (event) => this.keepFromJupyter(event));
    on("click", (event) => {
      // The second half of a double click must not pass for the second click that replaces a file.
      if (event.detail > 1 && event.target.closest("form[data-action] button")) return event.preventDefault();
      const button = event.target.closest("button[data-action]");
      if (!button || button.ariaDisabled === "true") return;
      const { action, key, ...values } = button.dataset;
      this.send(action, values);
    });
    on("submit", (event) => {
      event.preventDefault();
      const { action, key, ...values } = event.target.dataset;
      if (action) this.send(action, { ...values, ...Object.fromEntries(new FormData(event.target)) });
    });
    on("input", ({ target }) => (this.typing = target));
    on("focusout", ({ target }) => {
      // A value that is typed over itself makes no change event, and is meant all the same.
      if (target !== this.typing || target.type === "range") return;
      this.typing = null;
      if (target.dataset.set) this.set(target.dataset.set, target.value);
    });
    on("pointerup", ({ target }) => target.type === "range" && (this.typing = null));
    on("change", ({ target }) => {
      this.typing = null;
      const sentWhileDragged = target.type === "range" && this.lastSet === `${target.dataset.set}=${target.value}`;
      if (target.dataset.set && !sentWhileDragged) this.set(target.dataset.set, target.value);
    });
  }

  // Escape hands the keyboard back, and the key that saves the notebook still does.
  keepFromJupyter(event) {
    if (event.key === "Escape") this.root.closest(".jp-Cell")?.focus();
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    else if (event.key === "s") {
      delete this.root.dataset.lmSuppressShortcuts;
      setTimeout(() => (this.root.dataset.lmSuppressShortcuts = "true"));
    }
  }

  // Of the values that one control takes while the kernel is busy, only the last matters.
  set(name, value) {
    this.lastSet = `${name}=${value}`;
    this.queue = this.queue.filter((message) => message.action !== "set" || message.values.name !== name);
    this.send("set", { name, value });
  }

  // Resolves, once the reply is on show, to whether the action worked.
  send(action, values = {}, buffers = []) {
    return new Promise((resolve) => {
      this.queue.push({ action, values, buffers, resolve });
      this.sendNext();
    });
  }

  sendNext() {
    if (!this.waiting && this.queue.length) {
      const { action, values, buffers, resolve } = this.queue.shift();
      const id = Math.random().toString(36);
      const timer = setTimeout(() => this.root.classList.add("cui-stalled"), PATIENCE_MS);
      this.waiting = { id, action, resolve, timer, since: performance.now() };
      this.model.send({ action, values, id }, undefined, buffers);
    }
    this.root.ariaBusy = String(Boolean(this.waiting));
  }

  draw() {
    const frame = this.model.get("_frame");
    const answered = this.waiting?.id === frame.reply_to ? this.waiting : null;
    if (answered) {
      clearTimeout(answered.timer);
      this.root.classList.remove("cui-stalled");
      this.tookMs = performance.now() - answered.since;
      this.waiting = null;
    }
    if (frame.failed) this.lastSet = null;
    // If the focus left with a replaced element, the next key would reach the notebook as a shortcut.
    const focused = this.root.matches(":focus-within");
    const isHeld = (field) => field === this.typing || this.queue.some(({ values }) => values.name === field.dataset.set);
    if (frame.body !== null) patch(this.root, parse(frame.body), isHeld);
    if (answered?.action !== "refresh" || frame.notices !== this.notices) {
      (this.root.querySelector(".cui-notices") ?? this.root).replaceChildren(parse(frame.notices));
    }
    this.notices = frame.notices;
    if (focused && !this.root.matches(":focus-within")) this.root.focus({ preventScroll: true });
    for (const place of this.root.querySelectorAll("[data-output]")) if (place.closest(".cui-widget") === this.root) this.embed(place);
    this.sendNext();
    this.drawn(frame);
    const outcome = this.root.querySelector(".cui-notices :is(.cui-done, .cui-error)");
    if (answered && answered.action !== "refresh" && this.typing?.type !== "range") outcome?.scrollIntoView({ block: "nearest" });
    answered?.resolve(!frame.failed);
  }

  // Jupyter itself draws another widget: an audit's annotator, or an Output with what a display function shows.
  async embed(place) {
    const id = place.dataset.output;
    const manager = this.model.widget_manager;
    if (!this.outputs.has(id)) this.outputs.set(id, manager.get_model(id).then((model) => manager.create_view(model)));
    const { el } = await this.outputs.get(id);
    if (!place.isConnected || place.contains(el)) return;
    place.querySelector(".cui-content, .cui-embedded").append(el);
    if ("takesKeys" in place.dataset) requestAnimationFrame(() => el.querySelector(".cui-widget")?.focus());
  }
}
