const $ = (id) => document.getElementById(id);

// Gives the desk's reply, which has an `error` if nothing was saved.
async function post(address, body) {
  try {
    const headers = { "X-XSRFToken": xsrf };
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    if (response.ok || response.status === 409) return await response.json();
    return { error: `The desk answers ${response.status}. Open its address in another tab, and then try again here.` };
  } catch {
    return { error: "The desk does not answer. Start it again, and then try again here." };
  }
}

async function changeMarker(change) {
  const { error } = await post("./marker", change);
  error ? alert(error) : location.reload();
}

$("marker").addEventListener("input", () => ($("marker").querySelector("button").hidden = false));
$("marker").addEventListener("submit", (event) => {
  event.preventDefault();
  changeMarker({ name: event.target.elements.marker.value });
});
$("hides-names").addEventListener("change", ({ target }) => changeMarker({ hides_names: target.checked }));
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key !== "/" || isTyping || !$("look-up")) return;
  event.preventDefault();
  $("look-up").focus();
});
