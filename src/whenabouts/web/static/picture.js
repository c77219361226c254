// Search by pictures that are dropped, pasted or chosen.
import { post } from "./api.js";
import { $ } from "./dom.js";
import { lookFor } from "./examples.js";
import { reporting } from "./toast.js";

const LONGEST_SIDE = 1024; // a photograph is larger than a request may be

async function sent(file) {
  const picture = await createImageBitmap(file).catch(() => {
    const advice = file.type.startsWith("video/") ? "To add a video, put it in the served folder." : "Use a JPEG, PNG or WebP file.";
    throw new Error(`${file.name} is not a picture that this browser can read. ${advice}`);
  });
  const scale = Math.min(LONGEST_SIDE / Math.max(picture.width, picture.height), 1);
  const canvas = new OffscreenCanvas(Math.ceil(scale * picture.width), Math.ceil(scale * picture.height));
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return (await post("pictures", await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 }))).id;
}

function take(event, files) {
  if (!files.length) return;
  event.preventDefault();
  reporting(async () => lookFor(...(await Promise.all([...files].map(sent)))))();
}

const showDropZone = (isOn) => document.body.classList.toggle("dropping", isOn);

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  showDropZone(true);
});
addEventListener("dragleave", (event) => event.relatedTarget || showDropZone(false));
addEventListener("drop", (event) => {
  showDropZone(false);
  take(event, event.dataTransfer.files);
});
// Text that is copied from a document comes with a picture of itself.
addEventListener("paste", (event) => event.clipboardData.types.includes("text/plain") || take(event, event.clipboardData.files));
$("by-picture").onclick = () => $("picture-file").click();
$("picture-file").onchange = (event) => {
  take(event, [...event.target.files]);
  event.target.value = "";
};
