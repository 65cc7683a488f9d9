// The list of saved runs. The two that are ticked may be on different pages of it.

function prepareList() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  }
  const bar = document.querySelector(".picked");
  if (!bar) return;
  const boxes = [...document.querySelectorAll(".saved input")], [button, hint] = bar.children;
  let picked = JSON.parse(sessionStorage.getItem("picked") ?? "[]");
  const show = () => {
    sessionStorage.setItem("picked", JSON.stringify(picked));
    for (const box of boxes) box.checked = picked.some(({ id }) => id === box.value);
    button.disabled = picked.length < 2;
    hint.textContent = ["Tick two runs to compare them.", "Tick one more.", "The later is judged against the earlier."]
      .at(picked.length);
  };
  for (const box of boxes) {
    box.onchange = () => {
      picked = picked.filter(({ id }) => id !== box.value);
      if (box.checked) picked = [...picked.slice(-1), { id: box.value, when: +box.dataset.when }];
      show();
    };
  }
  button.classList.add("primary");
  button.onclick = () => {
    const [before, after] = picked.toSorted((a, b) => a.when - b.when || (a.id < b.id ? -1 : 1));
    picked = [];
    show();
    location.href = "/diff?" + new URLSearchParams({ old: before.id, new: after.id });
  };
  show();
}
