// A link to a passage may name one of the expert's annotations there, as `?annotation=ID`.
import { showMessage } from "./dom.js";
import { isAnnotation } from "./reading.js";

export function openLinkedAnnotation(editor) {
  const id = new URLSearchParams(location.search).get("annotation");
  if (!id) return;
  const annotation = editor.find(id);
  if (!isAnnotation(annotation)) {
    showMessage("The link was to an annotation that has been removed, or is not yours.");
    return;
  }
  editor.activate(annotation);
  editor.highlights.scrollTo("active", "center");
}
