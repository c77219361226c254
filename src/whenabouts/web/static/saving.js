// Lists that the server keeps. Only single changes are sent, so that no tab writes over another's, and each can be undone.
import { guarded, inTurn, request, send } from "./api.js";
import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";
import { reporting, toast } from "./toast.js";

// `read` turns a reply into the list that the state holds.
export function savedList(name, read) {
  const fetchList = async () => {
    const list = await request(name).then(read).catch((error) => ({ ...state[name], error: error.message }));
    update({ [name]: list });
  };
  const load = () => inTurn(fetchList);

  const change = (path, body, done, afterUndo) =>
    inTurn(async () => {
      const response = await send(path, body).catch(async (error) => {
        await fetchList(); // it may have been changed from elsewhere
        throw error;
      });
      const token = response.headers.get("Whenabouts-Undo");
      const undos = token && done ? [...state.undos, { token, done, fetchList, afterUndo }] : state.undos;
      update({ [name]: await read(response), undos });
      if (done) toast(done, { canUndo: Boolean(token) });
    });

  watch("revision", load);
  addEventListener("focus", load); // another tab may have changed it
  return (...given) => guarded(change(...given));
}

const undo = () =>
  inTurn(async () => {
    if (!state.undos.length) return toast("There is nothing to undo.");
    const { token, done, fetchList, afterUndo } = state.undos.at(-1);
    update({ undos: state.undos.slice(0, -1) });
    await send(`undo/${token}`, {});
    await fetchList();
    afterUndo?.();
    toast(`Undone: ${done}`);
  });

$("undo").onclick = $("toast-undo").onclick = reporting(undo);
watch("undos", () => ($("undo").ariaDisabled = String(!state.undos.length)));
