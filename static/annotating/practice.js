// A practice passage: the same editor, whose changes are not saved.
import { byId, showMessage } from "./dom.js";
import { startEditor } from "./main.js";
import { RequestError, post, whyNeedsServer } from "./server.js";

/** Reports each change to the page, and sends none. */
class PracticeOutbox extends EventTarget {
  waiting() {
    return [];
  }

  add(changes) {
    this.dispatchEvent(new CustomEvent("added", { detail: changes }));
  }
}

const { setup, reading } = startEditor(new PracticeOutbox());

byId("check").onclick = async () => {
  try {
    byId("feedback").innerHTML = await post(setup.urls.feedback, reading.annotations(), { format: "text" });
    byId("feedback").scrollIntoView({ block: "nearest" });
    byId("continue").classList.add("primary");
    byId("check").classList.remove("primary");
    showMessage("");
    byId("sign-in-again").hidden = true;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    showMessage(whyNeedsServer("Checking", error));
    byId("sign-in-again").hidden = error.kind === "unreachable";
  }
};
