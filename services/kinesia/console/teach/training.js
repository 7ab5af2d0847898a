// The second step: starting a training, and watching it.

import { address } from "../core/address.js";
import { call, path } from "../core/api.js";
import { followJob } from "../core/jobs.js";
import { oneAtATime } from "../core/tasks.js";
import { button, card, field, form, input, options, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { empty, notice, progressBar, showingProblems } from "../ui/feedback.js";
import { curves } from "./charts.js";
import { recipeOptions } from "./recipe.js";

/** `onModel` hears the id of each model that is made. */
export function createTraining(recipes, onModel, pageSignal) {
  const nextJob = oneAtATime(pageSignal);
  const name = input({
    required: true,
    maxLength: 64,
    placeholder: "my-model",
    autocapitalize: "off",
  });
  const recipe = select([], { onchange: showRecipe });
  const [details, state] = [h("div.stack"), h("div.stack")];
  const charts = h("div", empty("curve", "The curves are drawn here while it learns."));
  const trainer = button("Train", { look: "primary" });
  let dataset;
  let settings;

  function showRecipe() {
    const chosen = recipes.find((each) => each.name === recipe.value);
    settings = recipeOptions(chosen.options);
    fill(details, h("p.hint", chosen.description.split("\n\n")[0]), settings.element);
  }

  const start = () =>
    showingProblems(state, async () => {
      const json = {
        dataset: dataset.id,
        name: name.value.trim(),
        recipe: recipe.value,
        options: settings.values(),
      };
      watch((await call("POST", "/v1/trainings", { json })).id);
    });

  const watch = (id) =>
    showingProblems(state, async () => {
      const progress = progressBar();
      const cancel = button("Cancel", { onclick: () => call("POST", path`/v1/jobs/${id}/cancel`) });
      const draw = ({ epochs }) => fill(charts, curves(epochs));
      address.set("job", id);
      fill(state, h("div.row.running", progress.element, cancel));
      const { result } = await followJob(id, progress, nextJob(), draw);
      address.set("job", null);
      if (!result) return fill(state, notice("warn", "The training was cancelled."));
      const model = `${result.model}@${result.version}`;
      fill(state, notice("good", `${model} is ready. Its report is below.`));
      fill(charts, curves(result.report.learning_curves));
      return onModel(model);
    });

  const setup = form(
    start,
    h("div.fields", field("Name of the model", name), field("Recipe", recipe)),
    details,
    h("div.row", trainer),
  );
  return {
    element: card(
      [h("span.step", "2"), "Train"],
      null,
      h("div.training", setup, h("div.stack", state, charts)),
    ),
    watch,
    use(kind, chosen) {
      dataset = chosen;
      trainer.disabled = !dataset;
      const fitting = recipes.filter((each) => each.kind === kind);
      if (fitting.some((each) => each.name === recipe.value)) return;
      const text = ({ name, available, extra }) =>
        available || !extra ? name : `${name} (needs kinesia[${extra}])`;
      fill(recipe, options(fitting.map((each) => [each.name, text(each)])));
      showRecipe();
    },
  };
}
