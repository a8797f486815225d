// Keep the views in step with the model, at most once a frame.

const JOB_MILLISECONDS = 2.5; // what each long job may take of a frame

const table = new TruthTable();
const surface = new Surface(table);
const updateDiagram = makeDiagram();
const updateControls = makeControls();
const changes = new Set();
const jobs = new Map(); // unfinished generators; a change replaces those that it outdates
let surfaceKey = null;
let isBusy = false;

function frame() {
  model.now.run(model.parameters);
  if (changes.has("inputs")) table.follow();
  if (changes.has("weights")) jobs.set(table, table.check());
  if (changes.has("weights") || surfaceKey !== surface.key()) jobs.set(surface, surface.compute());
  surfaceKey = surface.key();
  for (const [owner, job] of jobs) {
    const end = performance.now() + JOB_MILLISECONDS;
    do if (job.next().done) jobs.delete(owner);
    while (jobs.has(owner) && performance.now() < end);
  }
  if (changes.size) {
    updateDiagram(table.verdicts(model.now));
    updateControls();
  }
  table.update();
  surface.draw();
  changes.clear();
  setBusy(jobs.size > 0);
}

/** Screen readers wait with the verdict until the page is no longer busy. */
function setBusy(busy) {
  isBusy = busy;
  set(byId("verdict"), "aria-busy", busy);
  if (busy) requestAnimationFrame(frame);
}

model.onChange = (what) => {
  changes.add(what);
  if (!isBusy) setBusy(true);
};

byId("reset").onclick = () => model.reset();
byId("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([model.file()], { type: "application/json" }));
  html("a", { href, download: data.file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
data.row.forEach((value, input) => model.setInput(input, value));
model.reset();
