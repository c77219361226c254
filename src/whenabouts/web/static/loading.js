// Keeps a list in the state in step with the address.
import { state, update, watch } from "./state.js";

// `wanted` gives null, or { subject, details }. With a new subject the old list goes at once, and its reply is ignored.
// With new details it stays until the new one is there.
// A list has what it was `asked` for, and the `revision` that it is right for. One that failed is loaded again when it may succeed.
// Gives a function for a form to submit through, which loads the list again if it asks for the same subject.
export function keepLoaded(name, wanted, load, dependsOn = "") {
  let [subject, details, underWay] = ["null", undefined, null];

  async function run() {
    if (!state.revision) return; // the videos are not known yet
    const asked = wanted();
    const isNew = JSON.stringify(asked?.subject ?? null) !== subject;
    if (!isNew && (underWay || JSON.stringify(asked?.details) === details)) return;
    [subject, details] = [JSON.stringify(asked?.subject ?? null), JSON.stringify(asked?.details)];
    const turn = (underWay = asked && {});
    if (isNew) update({ [name]: { moments: [], isLoading: Boolean(asked) } });
    if (!asked) return;
    const { revision } = state;
    const list = await load(asked.subject, asked.details).then((found) => ({ ...found, revision }), (error) => ({ moments: [], error: error.message }));
    if (turn !== underWay) return;
    underWay = null;
    update({ [name]: { ...list, asked: subject } });
    run();
  }

  function again() {
    details = undefined;
    run();
  }

  watch(`address revision ${dependsOn}`, run);
  watch("comebacks", () => state[name].error && again());
  return (changeAddress) => {
    const before = JSON.stringify(wanted()?.subject);
    changeAddress();
    if (before !== JSON.stringify(wanted()?.subject)) return;
    if (state[name].error) subject = "null";
    again();
  };
}
