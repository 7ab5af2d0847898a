// Teach: gather examples, train on them, and judge the model.

import { list } from "../core/api.js";
import { h } from "../ui/dom.js";
import { createExamples } from "./examples.js";
import { createModels } from "./models.js";
import { createTraining } from "./training.js";

export async function render(signal) {
  const [datasets, recipes, models] = await Promise.all([
    list("/v1/datasets", signal),
    list("/v1/recipes", signal),
    createModels(signal),
  ]);
  const training = await createTraining(recipes, models, signal);
  const examples = createExamples(datasets, training.use, signal);
  return [examples, training.element, h("div.columns.models", models.elements)];
}
