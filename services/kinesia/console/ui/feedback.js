// What tells the user how things stand: problems, progress and empty places.

import { percent, words } from "../core/format.js";
import { askForKey, currentKey } from "../core/key.js";
import { Problem } from "../core/problem.js";
import { button, iconButton } from "./controls.js";
import { announce, fill, h, set } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_SECONDS = 5;

/** `tone` is good, warn or bad. */
export const notice = (tone, ...contents) =>
  h(
    `div.notice.${tone}`,
    icon(tone === "good" ? "check" : "alert"),
    h("div.stack.tight", contents),
  );

export function problemNotice(error) {
  const lacksScope = error.status === 403 && currentKey();
  const cure = lacksScope && h("p", button("Use another key", { onclick: () => askForKey() }));
  return set(notice("bad", error.message, cure), { role: "alert" });
}

/** Runs `work`, and shows in `place` any problem that it ends with. */
export async function showingProblems(place, work) {
  fill(place);
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    fill(place, problemNotice(error));
  }
}

/** A passing word of success, or a problem that stays until it is dismissed or replaced. */
export function toast(news) {
  const element = news instanceof Error ? problemNotice(news) : notice("good", news);
  element.append(iconButton("close", "Dismiss", () => element.remove()));
  fill(document.querySelector(".toasts"), element);
  if (!(news instanceof Error)) setTimeout(() => element.remove(), TOAST_SECONDS * 1000);
}

export const spinner = (label) => h("div.spinner", { role: "status", "aria-label": label });

export const empty = (symbol, text) => h("div.empty", icon(symbol), h("p", text));

export function progressBar() {
  const [stage, share] = [h("span", { role: "status" }), h("span.hint")];
  const bar = h("progress", { "aria-label": "Progress" });
  return {
    element: h("div.progress", h("div.row.apart", stage, share), bar),
    /** Without a `fraction` it only shows that something is going on. */
    show(text, fraction) {
      announce(stage, words(text));
      fill(share, fraction == null ? "" : percent(fraction));
      set(bar, { value: fraction });
    },
  };
}
