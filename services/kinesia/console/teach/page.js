// Teach: gather examples, train on them, and judge the model.

import { address } from "../core/address.js";
import { get, list } from "../core/api.js";
import { h } from "../ui/dom.js";
import { createExamples } from "./examples.js";
import { createModels } from "./models.js";
import { createTraining } from "./training.js";

export async function render(signal) {
  const [datasets, recipes, running, models] = await Promise.all([
    list("/v1/datasets", signal),
    list("/v1/recipes", signal),
    get("/v1/jobs?kind=training&state=running&limit=1", signal),
    createModels(signal),
  ]);
  const training = createTraining(recipes, models.reveal, signal);
  const job = address.get("job") ?? running.items[0]?.id;
  if (job) training.watch(job);
  const examples = createExamples(datasets, training.use, signal);
  return [examples, training.element, h("div.columns.models", models.elements)];
}
