// A practice passage: the same page, whose changes go nowhere.
import { assemble } from "./assembly.js";
import { byId } from "./dom.js";
import { Trouble, post } from "./server.js";
import { tell } from "./toolbar.js";

class Nowhere extends EventTarget {
  waiting() {
    return [];
  }

  add(changes) {
    this.dispatchEvent(new CustomEvent("added", { detail: changes }));
  }
}

const { bench } = assemble(new Nowhere());

byId("check").onclick = async () => {
  try {
    byId("feedback").innerHTML = await post(bench.setup.urls.feedback, bench.work.annotations(), { form: "text" });
    byId("feedback").scrollIntoView({ block: "nearest" });
    byId("onward").classList.add("primary");
    byId("check").classList.remove("primary");
    tell("");
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    tell("Checking needs the server, which can't be reached.");
  }
};
