// The files of cases. A text holds only a reference to one, as package media writes it.
// An image is only ever put in an img element, where SVG runs no script and loads
// nothing. Any other file can be saved, and is never opened by the page.

const reference = /\[([a-z]+\/[a-z+]+) (\d+) bytes sha256:([0-9a-f]{64})\]/g;

// mediaFiles holds what is known of each file, by its hash: see mediaEntry in media.go.
const mediaFiles = new Map();

function mediaFile(hash) {
  const data = !mediaFiles.has(hash) && document.querySelector(`[data-media="${CSS.escape(hash)}"]`);
  if (data) {
    const { base64, ...file } = JSON.parse(data.textContent);
    if (base64 != null) file.url = `data:${file.image ? file.type : "application/octet-stream"};base64,${base64}`;
    mediaFiles.set(hash, file);
  }
  return mediaFiles.get(hash);
}

function formatSize(bytes) {
  if (bytes < 1000) return plural(bytes, "byte");
  return bytes < 1e6 ? +(bytes / 1e3).toPrecision(3) + " KB" : +(bytes / 1e6).toPrecision(3) + " MB";
}

function shortReferences(text) {
  return text.replace(reference, (_, type, size, hash) => `[${type}, ${formatSize(+size)}, ${hash.slice(0, 7)}]`);
}

function mediaView(hash) {
  const file = mediaFile(hash), short = hash.slice(0, 7);
  if (!file?.url) {
    return el("p.legend", null, `The file ${short} is not shown: ${file?.why ?? "the report does not hold it"}.`);
  }
  const caption = `${file.type}, ${formatSize(file.size)}, ${short}`;
  const extension = file.image ? file.type.match(/\/([a-z]+)/)[1] : file.type === "application/pdf" ? "pdf" : "bin";
  return el("figure.media", null,
    !!file.image && el("img", { src: file.url, alt: caption }),
    el("figcaption", null, caption + " ", el("a", { href: file.url, download: `${short}.${extension}` }, "Save")));
}

// textWithMedia shows a text, and under it each file that it refers to.
function textWithMedia(text) {
  const hashes = [...new Set(Array.from(text.matchAll(reference), (match) => match[3]))];
  if (!hashes.length) return el("pre", null, text);
  const onlyFiles = /^["\s]*$/.test(text.replace(reference, ""));
  return el("div.stack", null,
    !onlyFiles && el("pre", null, shortReferences(text)), el("div.files", null, hashes.map(mediaView)));
}

// unreferencedMedia shows the files of a trial whose references were lost, as when a text is shortened.
function unreferencedMedia(row, trial) {
  const texts = [row.input, row.expected, row.accepted, trial.expected, trial.actual].join();
  const shown = new Set(Array.from(texts.matchAll(reference), (match) => match[3]));
  const rest = trial.media?.filter((hash) => !shown.has(hash)) ?? [];
  return rest.length > 0 && el("div.files", null, rest.map(mediaView));
}
