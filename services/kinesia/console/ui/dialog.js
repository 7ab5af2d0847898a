import { Problem } from "../core/problem.js";
import { button, form } from "./controls.js";
import { fill, h } from "./dom.js";

/** A modal form, which stays open if `submit` fails. Resolves to whether it was submitted. */
export function ask({ title, contents, action, look = "primary", submit }) {
  const trouble = h("div", { role: "alert" });
  const finish = async () => {
    try {
      await submit();
      dialog.close("submitted");
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      fill(trouble, h("p.notice.bad", error.message));
    }
  };
  const cancel = button("Cancel", { onclick: () => dialog.close() });
  const dialog = h(
    "dialog",
    { "aria-label": title },
    form(
      finish,
      h("h2", title),
      contents,
      trouble,
      h("div.row.end", cancel, button(action, { look })),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "submitted");
    };
  });
}

/** Asks before something that cannot be undone. */
export const confirmLoss = (title, warning, action, submit) =>
  ask({ title, contents: h("p", warning), action, look: "danger", submit });
