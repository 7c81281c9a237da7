// Runs before the first paint, so that a chosen theme never flashes the other one.
try {
  document.documentElement.dataset.theme = localStorage.getItem("cubby.theme") ?? "system";
} catch {
  // Storage is off, so the system's theme holds.
}
