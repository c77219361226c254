// Takes back this tab's changes, the last first. One that fails stays the last, so that pressing again never undoes another.
import { guarded, inTurn } from "./api.js";
import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";
import { reporting, toast } from "./toast.js";

// A step has `done` and `takeBack`, and on the server `reload`. One with a `visit` is of ends that last only while their moment is on the stage.
export const remember = (step) => update({ undos: [...state.undos, step] });
const forget = (isDone) => update({ undos: state.undos.filter((step) => !isDone(step)) });

async function takeBack(step) {
  try {
    await step.takeBack();
  } catch (error) {
    step.mayBeDone ||= error.isUnanswered;
    if (!(step.mayBeDone && error.status === 404)) throw error;
    await step.reload(); // only the reply was lost
  }
}

async function undo() {
  const last = state.undos.at(-1);
  if (!last) return toast("There is nothing to undo.");
  const steps = last.gesture ? state.undos.filter(({ gesture }) => gesture === last.gesture) : [last];
  try {
    for (const step of steps.toReversed()) {
      await takeBack(step);
      forget((one) => one === step);
    }
    toast(`Undone: ${last.done}`);
  } catch (error) {
    const skip = [404, 409].includes(error.status) ? () => forget((one) => steps.includes(one)) : null;
    toast(`Not undone: ${last.done} ${error.message}`, { isError: true, skip });
  }
}

for (const id of ["undo", "stage-undo", "toast-undo"]) $(id).onclick = reporting(() => guarded(inTurn(undo)));
watch("undos", () => ($("undo").ariaDisabled = $("stage-undo").ariaDisabled = String(!state.undos.length)));
watch("selected", () => {
  const isOver = ({ visit }) => visit && visit !== state.selected?.visit;
  if (state.undos.some(isOver)) forget(isOver);
});
