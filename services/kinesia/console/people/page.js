// People: enrolling, and the list of those who did.

import { h } from "../ui/dom.js";
import { createEnrolment } from "./enrolment.js";
import { createRoll } from "./roll.js";

export async function render(signal) {
  const roll = await createRoll(signal);
  return h("div.columns.people", createEnrolment(roll.welcome, signal), roll.element);
}
