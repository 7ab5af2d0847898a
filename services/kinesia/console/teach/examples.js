// The first step: choosing a dataset, and adding to it. A new one is made by its first examples.

import { address } from "../core/address.js";
import { call, discard, path } from "../core/api.js";
import { count, date } from "../core/format.js";
import { Problem } from "../core/problem.js";
import { oneAtATime } from "../core/tasks.js";
import {
  card,
  field,
  iconButton,
  input,
  meter,
  options,
  segments,
  select,
} from "../ui/controls.js";
import { confirmLoss } from "../ui/dialog.js";
import { fill, h, set } from "../ui/dom.js";
import { empty, progressBar, showingProblems } from "../ui/feedback.js";
import { dropZone, fileButton } from "../ui/files.js";
import { KINDS } from "./kinds.js";
import { createRecorder } from "./recorder.js";
import { rejections } from "./report.js";
import { zipOf } from "./zip.js";

const ADVICE = "Give about 15 for each label, in several takes.";

const isZip = (file) => /^[^/]*\.zip$/i.test(file.name);

const isData = (file) => /\.(csv|gz|jsonl?|log|mat|tsv|txt)$/i.test(file.name);

/** Folders, zips and data files hold their own labels, which a typed one must not replace. */
const needLabel = (files) =>
  !(files.every(isData) || files.some((file) => isZip(file) || file.name.includes("/")));

/** `onChange` hears of the kind and the dataset, which is missing until it has examples. */
export function createExamples(datasets, onChange, signal) {
  const nextKind = oneAtATime(signal);
  let dataset = datasets.find(({ id }) => id === address.get("dataset"));
  let kind = dataset?.kind ?? "hands";
  let uploads = Promise.resolve();
  const [label, person] = [
    input({ maxLength: 100 }),
    input({ maxLength: 100, placeholder: "Optional" }),
  ];
  const [kinds, sources, summary, trouble] = [
    h("div"),
    h("div.sources"),
    h("div.stack", { "aria-live": "polite" }),
    h("div"),
  ];
  const chooser = select([], {
    "aria-label": "Dataset",
    onchange: () => choose(datasets.find(({ id }) => id === chooser.value)),
  });
  const remover = iconButton("trash", "Delete this dataset", remove);

  function choose(chosen, chosenKind = chosen?.kind ?? kind) {
    [dataset, kind] = [chosen, chosenKind];
    const { files, records, shows, label: placeholder } = KINDS[kind];
    const onFiles = (given) => add(given, records && needLabel(given) ? typedNames() : {});
    const zone = dropZone(
      files,
      onFiles,
      fileButton("Choose a folder", { symbol: "folder" }, { webkitdirectory: true }, onFiles),
      fileButton("Choose files", { symbol: "photo" }, { multiple: true }, onFiles),
    );
    const names = h(
      "div.fields",
      field("Label", set(label, { placeholder })),
      field("Who is shown", person),
    );
    const kindSignal = nextKind();
    const recorder = records && createRecorder({ records, shows }, typedNames, add, kindSignal);
    fill(sources, recorder, h("div.stack", records && names, zone, trouble, summary));
    fill(trouble);
    for (const radio of kinds.querySelectorAll("input")) radio.checked = radio.value === kind;
    refresh();
  }

  function refresh() {
    fill(
      chooser,
      options([["", "New dataset"], ...datasets.map((each) => [each.id, nameOf(each)])]),
    );
    chooser.value = dataset?.id ?? "";
    remover.hidden = !dataset;
    fill(
      summary,
      dataset
        ? contentsOf(dataset)
        : empty("teach", `No examples yet. ${KINDS[kind].records ? ADVICE : ""}`),
    );
    if (!signal.aborted) address.set("dataset", dataset?.id);
    onChange(kind, dataset);
  }

  function typedNames() {
    if (label.value.trim()) return { label: label.value, person: person.value };
    label.focus();
    throw new Problem("Type a label first: the name of what these examples show.");
  }

  /** One upload at a time, or two could each make a new dataset. */
  function add(files, names) {
    const send = () => showingProblems(trouble, () => upload(files, names));
    uploads = uploads.then(send, send);
    return uploads;
  }

  async function upload(files, names) {
    const progress = progressBar();
    const [target, targetKind] = [dataset, kind];
    fill(trouble, progress.element);
    progress.show(`Uploading ${count(files.length, "file")}`);
    const loose = files.filter((file) => !isZip(file));
    const file = [...files.filter(isZip), ...(loose.length ? [await zipOf(loose)] : [])];
    const { id } = target ?? (await call("POST", "/v1/datasets", { form: { kind: targetKind } }));
    let grown;
    try {
      grown = await call("POST", path`/v1/datasets/${id}/items`, {
        form: { file, ...names },
      });
    } finally {
      if (!(grown || target)) discard(path`/v1/datasets/${id}`);
    }
    datasets = [grown, ...datasets.filter((each) => each.id !== id)];
    if (dataset === target && kind === targetKind) dataset = grown;
    fill(trouble);
    refresh();
  }

  function remove() {
    const warning = `Its ${count(dataset.examples, "example")} will be lost. Models that learnt from it stay.`;
    return confirmLoss("Delete this dataset?", warning, "Delete", async () => {
      await call("DELETE", path`/v1/datasets/${dataset.id}`);
      datasets = datasets.filter((each) => each !== dataset);
      choose(undefined);
    });
  }

  const titles = Object.entries(KINDS).map(([name, { title }]) => [name, title]);
  fill(
    kinds,
    segments("What to teach", titles, kind, (chosen) => choose(undefined, chosen)),
  );
  choose(dataset);
  return card([h("span.step", "1"), "Examples"], [chooser, remover], kinds, sources);
}

function nameOf({ kind, labels, created }) {
  const named = labels.length > 3 ? [...labels.slice(0, 3), "…"] : labels;
  return [KINDS[kind].title, named.join(", "), date(created)].filter(Boolean).join(" · ");
}

function contentsOf({ counts, examples, rejected, rejected_count }) {
  const most = Math.max(...Object.values(counts));
  const row = ([label, number]) => h("div", h("dt", label), h("dd", meter(number / most), number));
  return [
    h("h3", count(examples, "example")),
    h("dl.counts", Object.entries(counts).map(row)),
    rejections(rejected, rejected_count),
  ];
}
