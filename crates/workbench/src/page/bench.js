// Ties the page's parts together, and reads the figure again when its files change.
/* global Converter, Dials, Faults, Library, Stage */
/* global askFor, attempt, guardSliders, note, part, pause */

/** @typedef {Anatomy & {figure?: number | null, watch: number, isGone?: boolean, findings: Finding[], clips: string[]}} Reading */

const TABS = ["figures", "pose", "faults", "convert"];
/** The server is asked this often whether a file has changed. */
const WATCH_MILLISECONDS = 150;

class Bench {
  constructor() {
    this.stage = new Stage((vertex) => this.dials.choose(this.dials.body.owners[vertex]));
    this.dials = new Dials(() => {
      this.converter.outdate("The dials have");
      this.stage.turn(this.dials.turned);
    });
    this.library = new Library((entry) => attempt(() => this.open(entry)));
    this.faults = new Faults();
    this.converter = new Converter(() => ({ file: this.file, shapes: this.dials.shapes() }));
    /** The server's numbers for the file that is open, and for the files that it watches. */
    this.file = -1;
    this.watch = 0;
    /** Counts readings, so that one that was overtaken is dropped. */
    this.readings = 0;
    /** The model's own. @type {string[]} */
    this.clips = [];
    /** The tab that a broken save took the user from. */
    this.interrupted = "";
    /** Whether the last reading gave no figure. */
    this.isBroken = false;
    for (const tab of TABS) part(`to-${tab}`).addEventListener("click", () => this.turnTo(tab));
    part("library-pose").addEventListener("input", () => attempt(() => this.applyPose()));
    part("reset-view").addEventListener("click", () => {
      this.stage.resetView();
      this.stage.draw();
    });
    // A figure that never could be read has not named all the files that might mend it.
    window.addEventListener("focus", () => {
      if (this.file >= 0 && this.isBroken) attempt(() => this.read());
    });
    guardSliders();
    this.turnTo("figures");
  }

  /** @param {string} tab @returns {void} */
  turnTo(tab) {
    document.body.dataset.tab = tab;
    this.interrupted = "";
    for (const each of TABS) part(`to-${each}`).ariaCurrent = String(each === tab);
    part("shape-choice").hidden = Object.keys(this.dials.shapes()).length === 0;
  }

  /** @returns {Promise<void>} */
  async start() {
    /** @type {{first: Entry | null, folders: string[]}} */
    const { first, folders } = await askFor("start");
    await Promise.all([first && this.open(first), this.library.load(folders)]);
    this.converter.offer(this.clips, this.library.motions);
  }

  /** @param {Entry} entry @returns {Promise<void>} */
  async open({ file, name }) {
    Object.assign(this, { file, watch: 0, clips: [] });
    document.title = part("title").textContent = name;
    part("library-pose").value = part("find-dial").value = "";
    this.dials.turned.clear();
    this.dials.load({ parts: [], dials: [], owners: [], height: 1 });
    this.faults.show([]);
    this.converter.clear();
    this.converter.offer([], this.library.motions);
    this.stage.empty();
    for (const tab of TABS) part(`to-${tab}`).disabled = false;
    this.turnTo("pose");
    note("repaired", "");
    note("status", "Reading…");
    await this.read();
  }

  /** A pose takes the place of the turns that were made by hand. @returns {Promise<void>} */
  async applyPose() {
    this.dials.turned = new Map(Object.entries(this.dials.shapes()));
    await this.read();
    if (this.stage.model) this.stage.camera.follow(this.stage.model.about.clips[0].bounds);
    this.stage.draw();
  }

  /** @returns {Promise<void>} */
  async read() {
    const [turn, watch, pose] = [++this.readings, this.watch || null, part("library-pose").value];
    [this.watch, this.isBroken] = [0, true];
    /** @type {Reading} */
    const reading = await askFor("open", {
      file: this.file,
      pose: pose ? Number(pose) : null,
      watch,
    });
    if (turn !== this.readings) return;
    this.watch = reading.watch;
    const show = reading.figure && (await this.stage.fetch(reading.figure, this.dials.turned));
    if (turn !== this.readings) return;
    this.faults.show(reading.findings);
    if (!show) return this.showBroken(Boolean(reading.isGone));
    if (this.interrupted && part("repaired").hidden) this.turnTo(this.interrupted);
    note("status", "");
    this.isBroken = false;
    show();
    this.clips = reading.clips;
    this.dials.load(reading);
    this.converter.offer(this.clips, this.library.motions);
  }

  /** @param {boolean} isGone @returns {void} */
  showBroken(isGone) {
    const kept = this.stage.model ? " This is the last good figure." : "";
    note("status", (isGone ? "Its file is gone." : "It cannot be read as it is now.") + kept);
    const tab = document.body.dataset.tab ?? "";
    if (isGone || tab === "faults" || tab === "figures") return;
    this.turnTo("faults");
    this.interrupted = tab;
  }

  /** It ends when the server does. @returns {Promise<void>} */
  async keepWatch() {
    for (;;) {
      await pause(WATCH_MILLISECONDS);
      const watch = this.watch;
      if (!watch || !(await askFor(`changed/${watch}`)) || watch !== this.watch) continue;
      this.converter.outdate("The figure has");
      await attempt(() => this.read());
    }
  }
}

/** @returns {Promise<Bench>} */
async function startBench() {
  const bench = new Bench();
  await attempt(() => bench.start());
  bench.keepWatch().catch((error) => note("problem", error.message));
  return bench;
}

// `sinew` resolves to the page's state, for scripts and the console.
Object.assign(window, { sinew: startBench().catch((error) => note("problem", error.message)) });
