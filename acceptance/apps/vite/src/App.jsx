import { useState } from "react";
import { charge } from "./till.js";

export default function App() {
  const [cups, setCups] = useState(0);
  return (
    <main>
      <h1>Edition 0</h1>
      <button type="button" onClick={() => setCups(cups + 1)}>
        Cups: {cups}
      </button>
      <button type="button" onClick={() => charge(cups)}>
        Pay
      </button>
    </main>
  );
}
