// Lists that the server keeps. Only single changes are sent, so that no tab writes over another's, and each can be undone.
import { guarded, inTurn, request, send } from "./api.js";
import { state, update, watch } from "./state.js";
import { toast } from "./toast.js";
import { remember } from "./undo.js";

// `read` turns a reply into the list that the state holds. `onOwn` is given each list that comes of this tab's own doing.
export function savedList(name, route, read, onOwn = () => {}, parameters = {}) {
  const show = (list, isOwn) => {
    if (isOwn) onOwn(list);
    update({ [name]: list });
  };
  const fetchList = (isOwn) => request(route, parameters).then(read).then((list) => show(list, isOwn), (error) => show({ ...state[name], error: error.message }));
  const load = () => inTurn(() => fetchList(false));

  async function takeBack(token) {
    await send(`undo/${token}`, {});
    await fetchList(true);
  }

  // `plan` is called once the changes before it are saved. It gives the change, or nothing if there is none to make.
  // Changes of one `gesture` are undone together.
  async function change(plan) {
    const { path = route, body, done, gesture, then } = plan() || {};
    if (!body) return;
    const response = await send(path, body, undefined, parameters).catch(async (error) => {
      await fetchList(error.status === 409); // it was changed from elsewhere, and now the user is told
      throw error;
    });
    const token = response.headers.get("Whenabouts-Undo");
    if (token && done) remember({ done, gesture, takeBack: () => takeBack(token), reload: () => fetchList(true) });
    show(await read(response), true);
    then?.();
    if (done) toast(done, { canUndo: Boolean(token) });
  }

  let shownView;
  watch("revision comebacks", load);
  watch("address", () => {
    if (state.revision && shownView !== state.address.view && state.address.view === route) load();
    shownView = state.address.view;
  });
  addEventListener("focus", load); // another tab may have changed it

  return {
    change: (plan) => guarded(inTurn(() => change(plan))),
    // For a download, which must have what is still being saved, and what another device has changed.
    async bringUpToDate() {
      await load();
      if (state[name].error) throw new Error(state[name].error);
    },
  };
}
