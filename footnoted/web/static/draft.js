// What a form holds until it has been sent. It outlives a look at another screen, and a reload.
const LONGEST_STORED = 1_000_000; // Characters. The browser would refuse to store many more.
const drafts = new Map();

/** It is saved as a whole, so that a question never comes back without the choice of its sources. */
export class Draft {
  #key;
  #values = {};
  #controls = new Map();

  /** For a screen that is being built. A draft that is made without a name is not stored. */
  static of(name) {
    if (!drafts.has(name)) {
      const draft = new Draft();
      draft.#key = `footnoted-${name}`;
      draft.#values = JSON.parse(sessionStorage.getItem(draft.#key)) ?? {};
      drafts.set(name, draft);
    }
    drafts.get(name).#controls.clear();
    return drafts.get(name);
  }

  get(name) {
    return this.#values[name];
  }

  set(name, value) {
    this.#values[name] = value;
    this.save();
  }

  /** Give `control` its value from the draft, and the draft whatever is entered there. */
  keep(name, control, value = this.get(name)) {
    if (value !== undefined) control.value = value;
    this.#controls.set(name, control);
    for (const type of ["input", "change"]) control.addEventListener(type, () => this.save());
    return control;
  }

  save() {
    for (const [name, control] of this.#controls) this.#values[name] = control.value;
    const short = (_, value) => (value?.length > LONGEST_STORED ? undefined : value);
    if (this.#key) sessionStorage.setItem(this.#key, JSON.stringify(this.#values, short));
  }

  replace(values) {
    this.#controls.clear();
    this.#values = values;
    this.save();
  }

  forget() {
    this.replace({});
  }
}
