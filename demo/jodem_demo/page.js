// What only the browser can do: store the chat, scroll, and make the download.
window.jodem = {
  // A tab keeps its own chat over a reload, and a new tab opens with the latest one.
  stores: ["sessionStorage", "localStorage"],

  load() {
    try {
      return this.stores.map((store) => window[store].getItem("jodem-chat")).find(Boolean) ?? "";
    } catch {
      return ""; // Storage is switched off, which `save` reports.
    }
  },

  save(chat) {
    if (!chat) return;
    let isSaved = true;
    try {
      for (const store of this.stores) window[store].setItem("jodem-chat", chat);
    } catch {
      isSaved = false;
    }
    document.getElementById("unsaved").hidden = isSaved;
  },

  reveal() {
    const log = document.querySelector("#chat .log");
    log?.scrollTo(0, log.scrollHeight);
  },
};

// A system line that is still in its box closes the dialogue.
document.addEventListener("click", ({ target }) => {
  const link = target.closest?.("#download a[data-log]");
  if (!link) return;
  const log = JSON.parse(link.dataset.log);
  const box = document.querySelector("#system input");
  if (box?.offsetParent && box.value.trim()) {
    const earlier = log.turns.at(-1).speaker === "system" ? log.turns.pop().utterance : "";
    log.turns.push({ speaker: "system", utterance: `${earlier} ${box.value.trim()}`.trim() });
  }
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([`${JSON.stringify(log)}\n`]));
});
