// The report on the period in the filters. It is the page that `whenabouts report` writes.
import { view } from "./address.js";
import { request, url } from "./api.js";
import { $, line } from "./dom.js";
import { filters } from "./filters.js";
import { keepLoaded } from "./loading.js";
import { state, watch } from "./state.js";

const frame = $("report");

keepLoaded(
  "report",
  () => (view() === "report" ? { subject: filters(), details: [state.revision] } : null),
  async (parameters) => {
    const address = url("report", parameters);
    await new Promise((loaded) => {
      frame.onload = loaded;
      frame.contentWindow.location.replace(address); // setting `src` would add a step for Back
    });
    if (frame.contentDocument?.contentType === "text/html") return { moments: [], address };
    await request("report", parameters); // a frame is not told why it failed
    throw new Error("The report could not be shown.");
  },
);

function fit() {
  if (!frame.hidden) frame.style.height = `${frame.contentDocument?.documentElement.offsetHeight ?? 0}px`;
}

watch("report", () => {
  const { address, isLoading, error } = state.report;
  line("report-note", error ?? (isLoading && "Writing the report…"));
  frame.hidden = $("save-report").hidden = !address;
  if (address) $("save-report").href = address;
  fit();
});
addEventListener("resize", fit);
