// The switch for keys that are single letters. One choice holds for annotating and for settling disputes.
import { stored } from "./shelf.js";

const OFF = "nosograph:letters-off";

export const wantsLetters = () => !stored(() => localStorage.getItem(OFF));
export const rememberLetters = (wanted) => stored(() => localStorage.setItem(OFF, wanted ? "" : "yes"));
