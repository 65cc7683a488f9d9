// wordDiff returns the edits from a to b as [tag, text] pairs, where tag is
// "del", "ins" or "", and the share of the text that the two have in common.
function wordDiff(a, b) {
  const split = (s) => s.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+|\s+|[^]/gu) ?? [];
  const x = split(a), y = split(b), edits = [];
  const add = (tag, text) => {
    if (edits.at(-1)?.[0] === tag) edits.at(-1)[1] += text;
    else if (text) edits.push([tag, text]);
  };

  let head = 0, tail = 0;
  const shorter = Math.min(x.length, y.length);
  while (head < shorter && x[head] === y[head]) head++;
  while (tail < shorter - head && x.at(-1 - tail) === y.at(-1 - tail)) tail++;
  const p = x.slice(head, x.length - tail), q = y.slice(head, y.length - tail);
  add("", x.slice(0, head).join(""));

  // The table of longest common subsequences is quadratic, so past this size
  // the middle is shown as replaced whole.
  const largest = 9e6, width = q.length + 1;
  let i = 0, j = 0, removed = "", added = "";
  const flush = () => {
    add("del", removed);
    add("ins", added);
    removed = added = "";
  };
  if (p.length * q.length <= largest) {
    const common = new Uint16Array((p.length + 1) * width);
    for (let i = p.length - 1; i >= 0; i--) {
      for (let j = q.length - 1; j >= 0; j--) {
        const at = i * width + j;
        common[at] = p[i] === q[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
      }
    }
    while (i < p.length && j < q.length) {
      if (p[i] !== q[j]) {
        if (common[(i + 1) * width + j] >= common[i * width + j + 1]) removed += p[i++];
        else added += q[j++];
      } else if (p[i] === " " && removed && added && p[i + 1] !== q[j + 1]) {
        // A space between two changes would cut one phrase into confetti.
        removed += p[i++];
        added += q[j++];
      } else {
        flush();
        add("", p[i++]);
        j++;
      }
    }
  }
  removed += p.slice(i).join("");
  added += q.slice(j).join("");
  flush();
  add("", x.slice(x.length - tail).join(""));

  const kept = edits.reduce((sum, [tag, text]) => sum + (tag ? 0 : text.length), 0);
  return { edits, alike: (2 * kept) / (a.length + b.length || 1) };
}
