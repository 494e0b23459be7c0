  // Part of question.js: finding one of hundreds of labels by typing. It is a combobox whose list is always open.
  const BATCH = 40; // rows that are drawn at a time
  const LIKENESS = 0.4; // the share of its pairs of letters that a misspelt word must have in a label
  const PLAIN_LETTERS = { "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ", "ة": "ه", "ى": "ي" };
  const searches = new WeakMap();
  const indexes = new Map(); // the cards of a HIT share one list
  const searchIn = (part) => searches.get(part.matches(".cui-search") ? part : part.querySelector(".cui-controls.cui-search"));

  // Without case, accents or apostrophes, and with one space between words.
  const folded = (text) =>
    text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f'’\p{Cf}]/gu, "")
      .replace(/[ßæœøłđıςةى]/g, (letter) => PLAIN_LETTERS[letter]).replace(/[\s_,()/\p{Pd}]+/gu, " ").trim();

  function indexOf(lines) {
    if (!indexes.has(lines)) {
      indexes.set(lines, lines.split("\n").map((line) => {
        const [text, note = "", id = text] = line.split("\t");
        return { text, note, id, name: folded(text), about: folded(text + " " + note) };
      }));
    }
    return indexes.get(lines);
  }

  // The best first: the label itself, then its start, the starts of its words, any part of it, and its definition.
  function matching(labels, typed) {
    const query = folded(typed);
    if (!query) return labels;
    const parts = query.split(" ");
    const tests = [
      ({ text }) => text === typed.trim(),
      ({ name }) => name === query,
      ({ name }) => name.startsWith(query),
      ({ name }) => parts.every((part) => (" " + name).includes(" " + part)),
      ({ name }) => parts.every((part) => name.replaceAll(" ", "").includes(part)),
      ({ about }) => parts.every((part) => about.includes(part)),
    ];
    return [...new Set(tests.flatMap((test) => labels.filter(test)))];
  }

  function alike(labels, typed) {
    const query = " " + folded(typed);
    const pairs = [...query.slice(1)].map((_, at) => query.slice(at, at + 2));
    const scored = labels.map((label) => [pairs.filter((pair) => (" " + label.name).includes(pair)).length / pairs.length, label]);
    return scored.filter(([score]) => score > LIKENESS).sort((a, b) => b[0] - a[0]).slice(0, 5).map(([, label]) => label);
  }

  class Search {
    constructor(box) {
      const source = box.querySelector(".cui-labels");
      Object.assign(this, { box, labels: indexOf(source.textContent), chosen: box.querySelector(".cui-found"), touched: false });
      this.radio = this.chosen.querySelector("input");
      this.list = make("ul", { className: "cui-matches", id: "cui-" + Math.random().toString(36).slice(2), tabIndex: -1 });
      this.input = make("input", { type: "text", className: "cui-query", dir: "auto", placeholder: {{ say("Type to find a label") | tojson }} });
      this.count = make("small", { className: "cui-count" });
      const name = box.querySelector("legend").textContent;
      const set = (element, attributes) => Object.entries(attributes).forEach((entry) => element.setAttribute(...entry));
      set(this.list, { role: "listbox", "aria-label": name });
      set(this.count, { "aria-live": "polite" });
      set(this.input, {
        role: "combobox", "aria-label": name, "aria-controls": this.list.id, "aria-autocomplete": "list",
        autocomplete: "off", autocapitalize: "none", autocorrect: "off", spellcheck: "false", enterkeyhint: "done",
      });
      source.after(this.input, this.count, this.list);
      this.input.addEventListener("input", () => {
        this.touched = true;
        this.filter();
      });
      this.list.addEventListener("scroll", () => {
        if (this.list.scrollTop + 2 * this.list.clientHeight > this.list.scrollHeight) this.draw();
      });
      this.list.addEventListener("click", ({ target }) => {
        const label = this.found[[...this.list.children].indexOf(target.closest("li"))];
        if (label && !this.input.matches(":disabled") && hasLoaded(box.closest(".cui-card"))) this.pick(label, false);
      });
      this.filter();
    }

    // Enter takes the best match, but never a mere likeness.
    filter() {
      const typed = this.input.value;
      const matches = matching(this.labels, typed);
      this.found = matches.length ? matches : alike(this.labels, typed);
      this.count.textContent = matches.length
        ? {{ say("Labels: {count} of {size}") | tojson }}.replace("{count}", matches.length).replace("{size}", this.labels.length)
        : this.found.length ? {{ say("No label matches. Did you mean one of these?") | tojson }} : {{ say("No label matches. Try fewer letters.") | tojson }};
      this.input.setAttribute("aria-expanded", this.found.length > 0);
      this.list.replaceChildren();
      this.list.scrollTop = 0;
      this.draw();
      this.point(matches.length && folded(typed) ? 0 : -1);
    }

    draw() {
      const start = this.list.children.length;
      this.found.slice(start, start + BATCH).forEach(({ text, note }, at) => {
        const row = make("li", { id: this.list.id + "-" + (start + at), dir: "auto" });
        row.setAttribute("role", "option");
        row.setAttribute("aria-posinset", start + at + 1);
        row.setAttribute("aria-setsize", this.found.length);
        row.append(make("b", { textContent: text }), " ", make("small", { textContent: note }));
        this.list.append(row);
      });
    }

    point(at) {
      this.at = at;
      if (at >= this.list.children.length) this.draw();
      const { list } = this;
      const row = list.children[at];
      list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
      if (!row) return this.input.removeAttribute("aria-activedescendant");
      row.setAttribute("aria-selected", "true");
      this.input.setAttribute("aria-activedescendant", row.id);
      list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
    }

    show(label) {
      this.chosen.hidden = !label;
      this.radio.value = label?.id ?? "";
      this.chosen.querySelector("b").textContent = label?.text ?? "";
      this.chosen.querySelector("small").textContent = label?.note ?? "";
    }

    pick(label, byKey) {
      this.show(label);
      this.point(this.found.indexOf(label));
      this.input.select();
      if (!byKey) this.radio.focus(); // which puts a phone's keyboard away
      answer(this.box.closest(".cui-question, .cui-card"), this.radio, true, byKey);
    }

    // A phone's keyboard would cover the item, so it opens only on a tap.
    focus() {
      if (matchMedia("(hover: hover)").matches) this.input.focus({ preventScroll: true });
    }

    press(event) {
      const { key, target } = event;
      const step = { ArrowDown: 1, ArrowUp: -1 }[key];
      if (event.ctrlKey || event.metaKey || event.altKey || this.input.matches(":disabled")) return false;
      if (event.isComposing || event.keyCode === 229) return true; // the keys that choose a Chinese word, say
      if (target !== this.input) {
        if (!/^\S$/u.test(key) || target.closest?.("textarea, [contenteditable], input:not([type=radio], [type=submit])")) return false;
        this.input.focus(); // so the key lands there
        this.input.select();
      } else if (step) {
        event.preventDefault();
        this.point(Math.min(Math.max(this.at + step, 0), this.found.length - 1));
      } else if (key === "Enter") {
        event.preventDefault();
        if (event.repeat || !isReady(this.box)) return true;
        if (this.found[this.at]) this.pick(this.found[this.at], true);
        else if (folded(this.input.value)) tip(this.box, {{ say("Please choose an answer.") | tojson }});
        else confirm(this.box.closest(".cui-question, .cui-card"), null);
      } else if (key === "Backspace" && !this.touched && !event.repeat) {
        if (this.box.matches(".cui-question ~ *")) return false;
        this.box.closest(".cui").querySelector(".cui-last:not([hidden]) button")?.click();
      }
      return true;
    }
  }

  const unsearched = api;
  api = {
    ...unsearched,
    attach(card) {
      for (const box of all(card, ".cui-search:has(.cui-labels)")) searches.set(box, new Search(box));
      unsearched.attach(card);
    },
    press: (part, event) => searchIn(part)?.press(event) || unsearched.press(part, event),
    restore(part, earlier) {
      searchIn(part)?.show(searchIn(part).labels.find(({ id }) => id === earlier));
      unsearched.restore(part, earlier);
    },
    focus(card) {
      unsearched.focus(card);
      searchIn(card)?.focus();
    },
  };
  const focusSearch = (question) => searchIn(question)?.focus();
