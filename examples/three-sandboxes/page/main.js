async function show(request) {
  const notes = await (await fetch("/api/notes", request)).json();
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  document.querySelector("ul").replaceChildren(...notes.map(item));
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  show({ method: "POST", body: JSON.stringify({ text: event.target.text.value }) });
  event.target.reset();
});

show();
