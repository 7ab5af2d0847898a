// The API key, which is kept for this tab only.

import { field, input } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

let asking = null;

export const currentKey = () => sessionStorage.getItem("key");

export const authorization = () =>
  currentKey() ? { Authorization: `Bearer ${currentKey()}` } : {};

/** Whether a key was given. Callers who ask at the same time share one dialog. */
export function askForKey(wasRefused = false) {
  asking ??= prompt(wasRefused).finally(() => {
    asking = null;
  });
  return asking;
}

function prompt(wasRefused) {
  const key = input({ type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  return ask({
    title: "Enter a key",
    contents: [
      wasRefused
        ? h("p.notice.bad", "The service does not know that key. It may have been revoked.")
        : h("p", "This service answers only those who have one of its keys."),
      field(
        "Key",
        key,
        "Shown when the service starts, or set as KINESIA_API_KEY. This tab keeps it.",
      ),
    ],
    action: "Use this key",
    submit() {
      sessionStorage.setItem("key", key.value.trim());
      dispatchEvent(new Event("keychange"));
    },
  });
}
